import pytest

from ontology_admin.changes.undo import undo
from ontology_admin.editing import create_concept, flag_concepts, typed_label, update_concept
from ontology_admin.merging import delete_concepts, merge_concepts
from ontology_admin.usage import registry
from tagging.documents import Content
from tagging.explaining import ask
from tagging.learning.examples import Tags, tags_of
from tests.support.jobs import run_jobs
from tests.tagging.support import edit, import_posts, suggested, tags

pytestmark = pytest.mark.usefixtures("concepts")


def test_a_new_concept_is_suggested_before_any_job_has_run(editor):
    run_jobs()
    durian, _ = create_concept(editor, {"name": "Durian"})
    assert [s.concept for s in ask(Content(title="Durian season"), Tags()).suggestions][:1] == [durian.pk]


def test_a_new_synonym_retags_saved_posts_and_leaves_imported_ones(make_post, editor, concepts):
    post, (imported,) = make_post("Oolong"), import_posts("Oolong")
    run_jobs()
    assert not tags(post)
    labels = [typed_label("Tea"), typed_label("oolong", "alternative")]
    update_concept(editor, concepts["tea"].pk, {"labels": labels})
    run_jobs()
    assert (tags(post), tags(imported)) == ({"Tea?"}, set())


def test_a_barred_concept_leaves_suggestions_and_automatic_tags_but_not_peoples(make_post, editor, concepts):
    guessed, chosen = make_post("Tea"), make_post("Tea", tags=["Tea"])
    run_jobs()
    flag_concepts(editor, [concepts["tea"].pk], "is_barred", True)
    assert "Tea" not in suggested(guessed)
    run_jobs()
    assert (tags(guessed), tags(chosen)) == (set(), {"Tea"})
    flag_concepts(editor, [concepts["tea"].pk], "is_barred", False)
    run_jobs()
    assert tags(guessed) == {"Tea?"}


def test_a_merge_keeps_the_confirmed_tag_and_carries_rejections(make_post, editor, concepts):
    both, refused = make_post("Coffee", tags=["Tea"]), edit(make_post("Coffee"), {"remove": ["Tea"]})
    run_jobs()
    assert registry.post_counts([concepts["coffee"].pk]) == {concepts["coffee"].pk: 2}
    merge_concepts(editor, [concepts["tea"].pk], concepts["coffee"].pk)
    run_jobs()
    assert (tags(both), tags(refused)) == ({"Coffee"}, set())


def test_a_persons_tag_outranks_a_merged_rejection_which_an_undo_gives_back(make_post, editor, concepts):
    tea, coffee = concepts["tea"].pk, concepts["coffee"].pk
    post = edit(make_post(tags=["Coffee"]), {"remove": ["Tea"]})
    change = merge_concepts(editor, [tea], coffee)
    assert tags_of([post.pk])[post.pk] == Tags(confirmed={coffee})
    undo(change.pk, editor)
    assert tags_of([post.pk])[post.pk] == Tags(confirmed={coffee}, rejected={tea})


def test_an_undo_does_not_list_a_post_that_was_unpublished_meanwhile(make_post, editor, concepts):
    post = make_post(tags=["Tea"])
    change = delete_concepts(editor, [concepts["tea"].pk])
    edit(post, status="draft")
    undo(change.pk, editor)
    assert post.assignments.values_list("tag__name", "listed_at").get() == ("Tea", None)
