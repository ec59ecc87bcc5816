import random

import pytest

from common.errors import ConflictError, InputError
from ontology_admin.changes.undo import UndoBlockedError, undo
from ontology_admin.concepts import find_concepts
from ontology_admin.editing import create_concept, flag_concepts, move_concepts, relate_concepts, update_concept
from ontology_admin.engine.records import Term
from ontology_admin.merging import delete_concepts, merge_concepts, preview_merge
from ontology_admin.models import Change, Concept
from ontology_admin.usage import registry
from posts.models import Post
from tagging.models import Assignment
from tests.ontology_admin.state import assert_closure_is_true, edges, labels_of, snapshot, tags_of


@pytest.fixture
def cinema(make, make_post):
    film, movie = (
        make("film"),
        make("movie", make("Arts"), labels=[Term("preferred", "th", "หนัง"), Term("preferred", "en", "movie")]),
    )
    make("Western", movie)
    return film, movie, make_post(tags=["film", "movie"]), make_post(tags=["movie"], domain=movie)


def test_a_merge_moves_posts_labels_children_and_the_address(cinema, client):
    film, movie, both, one = cinema
    merge_concepts(None, [film.pk, movie.pk], film.pk)
    assert tags_of(both) == tags_of(one) == ["film"]
    assert Post.objects.get(pk=one.pk).domain == film
    assert labels_of(film) == {("preferred", "en", "film"), ("alternative", "en", "movie"), ("preferred", "th", "หนัง")}
    assert edges() == {("film", "Arts"), ("Western", "film")}
    assert find_concepts([movie.uri]) == {movie.uri: film}
    response = client.get("/tags/movie/")
    assert (response.status_code, response["Location"]) == (301, "/tags/film/")


def test_a_preview_says_what_a_merge_touches_and_changes_nothing(cinema):
    film, movie, *_ = cinema
    before, impact = snapshot(), preview_merge([movie.pk], film.pk)
    assert {"what": "tags on posts", "count": 2} in impact["uses"]
    assert {item["name"]: item["fate"] for item in impact["differences"]} == {
        "movie": "deleted",
        "film": "changed",
        "Western": "changed",
    }
    assert snapshot() == before


def test_a_merge_can_be_undone_and_redone(cinema):
    film, movie, both, one = cinema
    before = snapshot()
    merge = merge_concepts(None, [movie.pk], film.pk)
    merged, undone = snapshot(), undo(merge.pk, None)
    assert (snapshot(), tags_of(both), tags_of(one)) == (before, ["film", "movie"], ["movie"])
    assert Post.objects.get(pk=one.pk).domain == movie
    assert str(undo(undone.pk, None)) == "Redid: Merged “movie” into “film”"
    assert (snapshot(), tags_of(both), tags_of(one)) == (merged, ["film"], ["film"])
    with pytest.raises(ConflictError, match="already been undone"):
        undo(merge.pk, None)


def test_a_persons_tag_outranks_an_automatic_one_in_a_merge(cinema):
    film, movie, both, _ = cinema
    both.assignments.filter(tag=film).update(source="auto", is_confirmed=False)
    merge_concepts(None, [movie.pk], film.pk)
    assert list(both.assignments.values_list("tag", "is_confirmed")) == [(film.pk, True)]


def test_an_undo_respects_what_happened_to_posts_meanwhile(cinema):
    _, movie, both, one = cinema
    deletion = delete_concepts(None, [movie.pk])
    assert edges() == {("Western", "Arts")}
    both.delete()
    one.refresh_from_db()
    one.status = "draft"
    one.save()
    undo(deletion.pk, None)
    assert list(Assignment.objects.values_list("content_object", "tag", "listed_at")) == [(one.pk, movie.pk, None)]


def test_merging_along_a_branch_makes_no_cycle(food):
    merge_concepts(None, [food["Food"].pk], food["Jasmine rice"].pk)
    assert edges() == {("Jasmine rice", "Rice"), ("Curry", "Jasmine rice")}
    assert_closure_is_true()


def test_a_blocked_undo_names_just_the_changes_in_its_way(food, make):
    rice, crops, grains = food["Rice"].pk, make("Crops"), make("Grains")
    first = move_concepts(None, [rice], crops.pk)
    second = move_concepts(None, [rice], grains.pk)
    update_concept(None, rice, {"name": "Khao"})
    with pytest.raises(UndoBlockedError, match=f"#{second.pk} Moved “Rice” under “Grains”") as caught:
        undo(first.pk, None)
    assert caught.value.blockers == [second]
    undo(second.pk, None), undo(first.pk, None)
    assert ("Khao", "Food") in edges()


def test_an_undo_that_would_close_a_cycle_names_the_later_move(food):
    lift = move_concepts(None, [food["Rice"].pk], None)
    move = move_concepts(None, [food["Food"].pk], food["Jasmine rice"].pk)
    with pytest.raises(UndoBlockedError) as caught:
        undo(lift.pk, None)
    assert caught.value.blockers == [move]


def test_every_table_that_points_at_a_concept_takes_part_in_merges():
    outside = (
        link.field for link in Concept._meta.get_fields(include_hidden=True) if link.one_to_many or link.one_to_one
    )
    names = {f"{f.model._meta.label_lower}.{f.name}" for f in outside if f.model._meta.app_label != "ontology_admin"}
    assert names - registry.usages.keys() == set()


def random_step(chance):
    ids = list(Concept.objects.order_by("pk").values_list("pk", flat=True))
    word, changes = chance.choice("abcdefgh"), list(Change.objects.order_by("pk").values_list("pk", flat=True))
    a, b, c = chance.choices(ids or [0], k=3)
    steps = [
        lambda: create_concept(
            None, {"name": word, "parents": chance.sample(ids, min(len(ids), chance.randint(0, 2)))}
        ),
        lambda: update_concept(None, a, {"name": word}),
        lambda: update_concept(
            None, a, {"labels": [Term("preferred", chance.choice(["en", "th"]), word)], "definitions": {"en": word}}
        ),
        lambda: move_concepts(None, [a], b),
        lambda: move_concepts(None, [a, c], b, []),
        lambda: move_concepts(None, [a], b, []),
        lambda: move_concepts(None, [a], None, [b]),
        lambda: relate_concepts(None, a, b, True),
        lambda: flag_concepts(None, [a], "is_domain", chance.random() < 0.5),
        lambda: merge_concepts(None, [a], b),
        lambda: merge_concepts(None, [a, c], b),
        lambda: delete_concepts(None, [a]),
        *[lambda: changes and undo(chance.choice(changes[-8:]), None)] * 4,
    ]
    try:
        chance.choice(steps)()
    except UndoBlockedError as error:
        assert error.blockers
    except InputError:
        pass


@pytest.mark.parametrize("seed", range(12))
def test_any_run_of_changes_keeps_the_closure_true_and_can_be_wholly_undone(make_post, seed):
    chance = random.Random(seed)
    for _ in range(6):
        make_post(tags=chance.sample("abcdefghijkl", 4))

    def everything():
        return snapshot(), set(Assignment.objects.values_list("content_object", "tag__uri", "source", "is_confirmed"))

    before = everything()
    for _ in range(40):
        random_step(chance)
        assert_closure_is_true()
    assert Change.objects.count() > 10
    # A change that was undone is taken back by undoing the end of its chain of undos.
    for pk in list(Change.objects.order_by("-pk").values_list("pk", flat=True)):
        change = Change.objects.get(pk=pk)
        while change.is_undone:
            change = change.undone_by
        undo(change.pk, None)
        assert_closure_is_true()
    assert everything() == before
