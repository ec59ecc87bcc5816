"""What an undo in the ontology or the back catalogue restores of the tagger's output."""

import pytest

from ontology_admin.changes.undo import undo
from ontology_admin.editing import flag_concepts
from ontology_admin.merging import delete_concepts, merge_concepts
from ontology_admin.models import Change
from tagging import catalogue
from tagging.models import Assignment, Suggestion
from tests.support.jobs import run_jobs
from tests.tagging.support import edit, import_posts, suggested, tags, teach
from tests.tagging.test_back_catalogue import applied, state_of_site

pytestmark = pytest.mark.usefixtures("concepts")
CHANGES = {
    "merge": lambda source, target: merge_concepts(None, [source], target),
    "delete": lambda source, target: delete_concepts(None, [source]),
    "retire": lambda source, target: flag_concepts(None, [source], "is_retired", True),
}


@pytest.mark.parametrize("runs_jobs", [False, True])
@pytest.mark.parametrize("action", CHANGES)
def test_an_undo_restores_suggestions_and_automatic_tags(editor, concepts, make_post, action, runs_jobs):
    import_posts("Noon", "Coffee", text="Some tea.")
    import_posts("Tea", text="Some coffee.")
    run_jobs()
    applied(editor)
    edit(make_post("Coffee"), {"remove": ["Tea"]})
    edit(make_post("Tea"), {"remove": ["Coffee"]})
    make_post("Noon", "Some tea.", tags=["Coffee"])
    run_jobs()
    assignments, _domains, suggestions = state_of_site()
    assert Suggestion.objects.filter(concept=concepts["tea"]).count() >= 4

    change = CHANGES[action](concepts["tea"].pk, concepts["coffee"].pk)
    if runs_jobs:
        run_jobs()
    undo(change.pk, editor)
    assert state_of_site()[0] == assignments
    assert set(state_of_site()[2]) >= set(suggestions)


def test_learned_suggestions_follow_a_merge_and_survive_retagging_after_its_undo(concepts, make_post):
    teach(make_post)
    run_jobs()
    post = make_post("Morning", "arabica beans grind crema")
    run_jobs()
    before = tags(post), suggested(post)
    assert "Coffee" in before[1]
    change = merge_concepts(None, [concepts["coffee"].pk], concepts["tea"].pk)
    assert "Tea" in suggested(post)
    run_jobs()
    assert "Tea" in suggested(post)
    undo(change.pk, None)
    run_jobs()
    assert (tags(post), suggested(post)) == before


def test_an_undo_does_not_restore_an_automatic_tag_that_a_person_has_removed(concepts, make_post):
    post = make_post("Tea")
    run_jobs("tagging.tag")
    change = merge_concepts(None, [concepts["tea"].pk], concepts["coffee"].pk)
    post.tags.remove("Coffee")
    undo(change.pk, None)
    assert tags(post) == set()


def test_a_receipt_without_snapshots_is_restored(concepts, make_post):
    post = make_post(tags=["Tea"])
    change = merge_concepts(None, [concepts["tea"].pk], concepts["coffee"].pk)
    moved = [[post.assignments.get().pk, concepts["tea"].pk, concepts["coffee"].pk]]
    Change.objects.filter(pk=change.pk).update(receipts={"tagging.assignment.tag": {"moved": moved, "removed": []}})
    undo(change.pk, None)
    assert tags(post) == {"Tea"}


def test_undoing_a_deletion_does_not_restore_the_tags_of_an_undone_run(editor, concepts):
    (post,) = import_posts("Tea", text="A mango.")
    run = applied(editor)
    change = delete_concepts(None, [concepts["tea"].pk])
    catalogue.undo(run)
    run_jobs()
    undo(change.pk, None)
    assert (tags(post), "Tea" in suggested(post)) == (set(), False)


def test_undoing_a_run_keeps_what_a_later_run_or_save_produced(editor):
    retagged, saved = import_posts("Tea", "Beach", text="A mango.")
    first = applied(editor)
    Assignment.objects.filter(content_object=retagged).delete()
    applied(editor)
    edit(saved, text="Another mango.")
    catalogue.undo(first)
    run_jobs("tagging.catalogue")
    assert (tags(retagged), "Mango" in suggested(saved)) == ({"Tea?"}, True)
