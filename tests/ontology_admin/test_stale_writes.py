"""Writes whose effect has changed since the editor saw the page or the dry run."""

import pytest

from ontology_admin.builder.deciding import Decision, decide
from ontology_admin.builder.inbox import collect_tags, entries_of
from ontology_admin.changes.undo import undo
from ontology_admin.concepts import resolve_tags
from ontology_admin.editing import update_concept
from ontology_admin.merging import delete_concepts
from ontology_admin.models import Candidate, Change
from tests.ontology_admin.state import edges, tags_of

BASE = "/studio/ontology/"


def create_entries(*names):
    resolve_tags(names)
    collect_tags()
    return [Candidate.objects.get(concept__name=name).pk for name in names]


def set_proposal(entry, parent):
    proposal = {"action": "place", "concept": parent.pk, "score": 0.9, "reason": "name"}
    Candidate.objects.filter(pk=entry).update(proposals=[proposal], score=0.9)


def test_the_api_requires_a_version_to_undo_a_concept_that_a_post_has_gained(make, make_post, api_for, editor):
    make("Tea")
    api, url = api_for(editor), f"/api/v1/ontology/changes/{Change.objects.get().pk}/undo/"
    stale_version = api.post(url, {"dry_run": True}).json()["impact"]["version"]
    post = make_post(tags=["Tea"])
    assert api.post(url, {"version": stale_version}).status_code == 409
    response = api.post(url)
    assert (response.status_code, tags_of(post)) == (409, ["Tea"])
    assert response.json()["impact"]["uses"] == [{"what": "tags on posts", "count": 1}]
    assert api.post(url, {"version": response.json()["impact"]["version"]}).status_code == 200
    assert tags_of(post) == []


@pytest.mark.parametrize("is_history_page", [True, False])
def test_the_undo_button_warns_without_scripts(make, make_post, client_for, editor, is_history_page):
    make("Tea")
    client, url = client_for(editor), f"{BASE}history/{Change.objects.get().pk}/"
    fields = {"agreed": client.get(url).context["impact"]["version"]} if is_history_page else {}
    post = make_post(tags=["Tea"])
    response = client.post(url, fields)
    assert "tags on posts (<b>1</b>)" in response.text and tags_of(post) == ["Tea"]
    client.post(url, {"agreed": response.context["impact"]["version"]})
    assert tags_of(post) == []


def test_a_redo_needs_no_confirmation_until_another_post_has_the_concept(make, make_post, api_for, editor):
    def request_undo(pk):
        return api_for(editor).post(f"/api/v1/ontology/changes/{pk}/undo/")

    tea = make("Tea")
    make_post(tags=["Tea"])
    redo = request_undo(undo(delete_concepts(None, [tea.pk]).pk, None).pk).json()["change"]
    reversal = request_undo(redo["id"]).json()["change"]
    make_post(tags=["Tea"])
    assert request_undo(reversal["id"]).status_code == 409


@pytest.mark.parametrize("action", ["delete", "merge"])
def test_a_deletion_or_merge_is_checked_against_its_preview(make, make_post, client_for, api_for, editor, action):
    tea, drinks, client = make("Tea"), make("Drinks"), client_for(editor)
    fields, url = {"concepts": tea.pk, "target": drinks.pk}, f"{BASE}do/{action}/"
    version = client.get(url, fields).context["impact"]["version"]
    post = make_post(tags=["Tea"])
    body = {"concepts": [tea.pk], "into": drinks.pk, "version": version}
    assert api_for(editor).post(f"/api/v1/concepts/{action}/", body).status_code == 409
    response = client.post(url, fields | {"agreed": version})
    assert "changed since your preview" in response.text and tags_of(post) == ["Tea"]
    client.post(url, fields | {"agreed": response.context["impact"]["version"]})
    assert "Tea" not in tags_of(post)


def test_a_rename_does_not_overwrite_a_newer_name(make, client_for, editor):
    tea, client = make("Tea"), client_for(editor)
    version = client.get(f"{BASE}do/rename/", {"concepts": tea.pk}).context["version"]
    update_concept(None, tea.pk, {"name": "Chai"})
    assert client.post(f"{BASE}do/rename/", {"concepts": tea.pk, "name": "Cha", "version": version}).status_code == 409


def test_accepting_the_likely_proposals_accepts_those_that_were_shown(food, client_for, editor):
    client = client_for(editor)
    shown, dismissed, later = create_entries("khao", "misc", "tea")
    set_proposal(shown, food["Rice"]), set_proposal(dismissed, food["Rice"])
    choices = " ".join(client.get(f"{BASE}inbox/").context["sure"])
    set_proposal(shown, food["Curry"]), set_proposal(later, food["Food"])
    decide(None, [Decision(dismissed, "dismiss")])
    before = edges()
    assert "1 row was skipped" in client.post(f"{BASE}inbox/", {"sure": choices}, follow=True).text
    assert edges() - before == {("khao", "Rice")}


def test_a_proposal_that_was_not_shown_is_not_accepted(food, client_for, editor):
    (entry,) = create_entries("khao")
    set_proposal(entry, food["Curry"])
    assert "Choose a place" in client_for(editor).post(f"{BASE}inbox/", {"do": f"accept:{entry}"}, follow=True).text
    assert decide(None, [Decision(entry, "accept", food["Rice"].pk)]).left == ["khao"]


def test_undo_restores_the_state_of_inbox_entries(food):
    def get_waiting_names():
        return sorted(str(entry) for entry in entries_of("tags"))

    placed, kept = create_entries("khao", "misc")
    change = decide(None, [Decision(placed, "place", food["Rice"].pk), Decision(kept, "place")]).change
    reversal = undo(change.pk, None)
    assert get_waiting_names() == ["khao", "misc"]
    undo(reversal.pk, None)
    undo(delete_concepts(None, [Candidate.objects.get(pk=kept).concept_id]).pk, None)
    collect_tags()
    assert get_waiting_names() == []
