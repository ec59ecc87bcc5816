"""The editor without its scripts."""

import pytest

from ontology_admin import tree
from ontology_admin.concepts import resolve_tags
from ontology_admin.editing import version_of
from ontology_admin.health.checks import CHECKS
from ontology_admin.models import Candidate, Change
from tests.ontology_admin.state import edges, labels_of, tags_of
from tests.support.jobs import run_jobs

BASE = "/studio/ontology/"
MARKUP = '<img src=x>"'


@pytest.fixture
def browser(client_for, editor):
    return client_for(editor)


def test_an_empty_site_offers_the_starter_ontology(browser):
    assert "No concepts yet" in browser.get(BASE).text
    assert "Imported the starter ontology" in browser.post(f"{BASE}files/", {"starter": ""}, follow=True).text


def test_a_concepts_page_opens_the_tree_down_to_it_with_post_counts(food, browser, make_post):
    make_post(tags=["Jasmine rice"]), make_post(tags=["Jasmine rice"], status="draft")
    assert "Jasmine rice" not in browser.get(BASE).context["tree"]
    assert 'Jasmine rice</a> <span class="count">2' in browser.get(f"{BASE}{food['Jasmine rice'].pk}/").text


def test_a_long_level_is_paged_and_still_shows_the_current_concept(browser, monkeypatch):
    monkeypatch.setattr(tree, "LEVEL_SIZE", 2)
    last = resolve_tags(["ant", "Bee", "cat", "dog"])["dog"]
    first = browser.get(f"{BASE}{last.pk}/").text
    assert [f">{name}</a>" in first for name in ("ant", "Bee", "cat", "dog", "Show more…")] == [
        True,
        True,
        False,
        True,
        True,
    ]
    assert ">cat</a>" in browser.get(BASE, {"start": 2}).text


def test_names_stay_text_on_every_page(browser, make, make_post):
    concept = make(MARKUP, make("Top"))
    make_post(tags=[MARKUP + "s"])
    browser.get(f"{BASE}inbox/"), run_jobs()
    pages = [
        f"{concept.pk}/",
        "?q=img",
        "inbox/",
        "health/",
        "history/",
        f"history/{Change.objects.last().pk}/",
        "files/",
    ]
    pages += [f"health/{name}/" for name in CHECKS] + [
        f"do/{name}/?concepts={concept.pk}" for name in ("rename", "delete", "move")
    ]
    responses = [browser.get(BASE + page) for page in pages]
    responses.append(browser.post(f"{BASE}do/retire/", {"concepts": concept.pk}, follow=True))
    responses.append(browser.get("/studio/sparql/", {"query": "SELECT * { ?s ?p ?o }"}))
    assert {(response.status_code, MARKUP in response.text) for response in responses} == {(200, False)}


def test_the_details_form_saves_each_language_and_keeps_typing_when_refused(food, browser):
    rice = food["Rice"]
    form = {
        "language": ["en", "FR"],
        "name": ["Grain", "Riz"],
        "synonyms": ["paddy\r\n\r\nkhao", ""],
        "slug": "rice",
        "is_barred": "on",
    }
    refused = browser.post(f"{BASE}{rice.pk}/", form | {"version": 0})
    assert "Someone has changed" in refused.text and 'value="Riz"' in refused.text
    browser.post(f"{BASE}{rice.pk}/", form | {"version": version_of(rice.pk)})
    rice.refresh_from_db()
    assert labels_of(rice) == {
        ("preferred", "en", "Grain"),
        ("preferred", "fr", "Riz"),
        ("alternative", "en", "paddy"),
        ("alternative", "en", "khao"),
    }
    assert (rice.slug, rice.is_barred) == ("grain", True)


def test_a_typed_name_chooses_the_target_and_the_history_undoes_it(food, browser):
    before = edges()
    browser.post(f"{BASE}do/move/", {"concepts": food["Jasmine rice"].pk, "target_name": "curry"})
    assert ("Jasmine rice", "Curry") in edges()
    first, move = Change.objects.order_by("pk")
    assert "first undo these later changes" in browser.get(f"{BASE}history/{first.pk}/").text
    assert browser.post(f"{BASE}history/{move.pk}/", {"next": "//example.org/"})["Location"] == f"{BASE}history/"
    assert edges() == before


def test_the_inbox_acts_on_ticked_rows(food, browser):
    resolve_tags(["tea", "milk", "misc"])
    browser.get(f"{BASE}inbox/")
    ticked = list(Candidate.objects.exclude(concept__name="misc").values_list("pk", flat=True))
    page = browser.post(f"{BASE}inbox/", {"do": "place", "entries": ticked, "target_name": "Food"}, follow=True)
    assert {("tea", "Food"), ("milk", "Food")} < edges()
    assert [entry["name"] for entry in page.context["entries"]] == ["misc"]
    last = page.context["entries"][0]["id"]
    browser.post(f"{BASE}inbox/", {"do": "place", "entries": last, "target_name": "Oddments"})
    assert ("misc", "Oddments") in edges()


def test_downloaded_results_open_in_a_spreadsheet_as_text(browser, make):
    make("=1+1")
    assert (
        "'=1+1" in browser.get("/studio/sparql/", {"query": "SELECT ?n { ?c skos:prefLabel ?n }", "download": ""}).text
    )


def agree(browser, question):
    """Send the preview's form as a browser would."""
    data = {"agreed": [question.context["impact"]["version"]]}
    for name, value in question.context["fields"]:
        data.setdefault(name, []).append(value)
    return browser.post(question.request["PATH_INFO"], data)


def test_a_merge_from_the_inbox_first_shows_what_it_touches(browser, make, make_post):
    post = make_post(tags=["tea", "chai"])
    browser.get(f"{BASE}inbox/")
    entries = list(Candidate.objects.values_list("pk", flat=True))
    make("Drinks")
    question = browser.post(f"{BASE}inbox/", {"do": "merge", "entries": entries, "target_name": "Drinks"})
    assert "tags on posts (<b>2</b>)" in question.text and "Drinks" in question.text
    assert tags_of(post) == ["chai", "tea"]
    agree(browser, question)
    assert tags_of(post) == ["Drinks"]


def test_the_inbox_refuses_to_merge_into_a_name_that_no_concept_has(browser, make_post):
    post = make_post(tags=["tea"])
    browser.get(f"{BASE}inbox/")
    form = {"do": "merge", "entries": Candidate.objects.get().pk, "target_name": "Drnks"}
    assert "There is no concept named “Drnks”" in browser.post(f"{BASE}inbox/", form, follow=True).text
    assert tags_of(post) == ["tea"]


def test_the_inbox_merges_only_what_its_preview_showed(food, browser, make_post):
    post = make_post(tags=["khao"])
    browser.get(f"{BASE}inbox/")

    def propose(name):
        best = {"action": "merge", "concept": food[name].pk, "score": 0.95, "reason": "spelling"}
        Candidate.objects.update(proposals=[best], score=0.95)

    propose("Rice")
    question = browser.post(f"{BASE}inbox/", {"sure": browser.get(f"{BASE}inbox/").context["sure"]})
    propose("Curry")
    make_post(tags=["khao"])
    question = agree(browser, question)
    assert "changed since your preview" in question.text and "tags on posts (<b>2</b>)" in question.text
    assert tags_of(post) == ["khao"]
    agree(browser, question)
    assert tags_of(post) == ["Rice"]


def test_a_merge_of_duplicates_first_shows_what_it_touches(browser, make_post):
    make_post(tags=["temple"])
    post = make_post(tags=["temples"])
    address = f"{BASE}health/duplicates/"
    question = browser.post(address, {"keys": browser.get(address).context["rows"][0][0]["key"]})
    assert "redirect from: /tags/temples/" in question.text
    assert tags_of(post) == ["temples"]
    agree(browser, question)
    assert tags_of(post) == ["temple"]


def test_the_inbox_groups_tags_by_their_proposed_parent(food, browser):
    wanted = {"a": ("Curry", 0.9), "b": ("Rice", 0.2), "c": ("Food", 0.5), "d": ("Rice", 0.4)}
    resolve_tags(["unseen", *wanted])
    browser.get(f"{BASE}inbox/")
    for name, (parent, score) in wanted.items():
        best = {"action": "place", "concept": food[parent].pk, "score": score, "reason": "name"}
        Candidate.objects.filter(concept__name=name).update(proposals=[best], score=score)
    groups = browser.get(f"{BASE}inbox/").context["groups"]
    assert [(parent and parent["label"], [row["name"] for row in rows]) for parent, rows in groups] == [
        ("Rice", ["d", "b"]),
        (None, ["a", "c", "unseen"]),
    ]
    assert [row["name"] for row in browser.get(f"{BASE}inbox/?q=SEE").context["entries"]] == ["unseen"]
