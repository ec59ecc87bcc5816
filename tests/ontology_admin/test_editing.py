import threading

import pytest
from django.db import connection

from common.errors import ConflictError, InputError
from ontology_admin.editing import move_concepts, relate_concepts, update_concept, version_of
from ontology_admin.engine.records import Term
from ontology_admin.linked_data import find_by_slug
from ontology_admin.models import Change, Edge
from ontology_admin.tree import depth_and_weight
from tests.ontology_admin.state import assert_closure_is_true, edges, labels_of


def test_a_renamed_concept_keeps_its_other_names_and_its_old_addresses(food, editor):
    rice = food["Rice"]
    for name in ("Grain", "Khao", "Grain"):
        change = update_concept(editor, rice.pk, {"name": name})
    assert (str(change), change.user) == ("Renamed “Khao” to “Grain”", editor)
    assert {("preferred", "en", "Grain"), ("preferred", "th", "ข้าว")} < labels_of(rice)
    assert {find_by_slug(slug).slug for slug in ("rice", "khao", "grain")} == {"grain"}


def test_a_new_concept_does_not_take_an_address_that_redirects(food, make):
    update_concept(None, food["Rice"].pk, {"name": "Grain"})
    assert make("Rice").slug == "rice-2"


def test_namesakes_need_different_parents(make):
    fruit = make("Fruit")
    make("Apple", fruit), make("Apple", make("Firms"))
    with pytest.raises(ConflictError, match="“Apple” already exists"):
        make("APPLE", fruit)


def test_a_move_carries_the_whole_branch_and_leaves_only_the_named_parent(food, make):
    crops, exports = make("Crops"), make("Exports")
    move_concepts(None, [food["Rice"].pk], exports.pk, [])
    move_concepts(None, [food["Rice"].pk], crops.pk, [food["Food"].pk])
    above = food["Jasmine rice"].ancestor_links.values_list("ancestor__name", flat=True)
    assert set(above) == {"Jasmine rice", "Rice", "Crops", "Exports"}
    assert_closure_is_true()


def test_a_cycle_is_refused_with_its_path(food):
    with pytest.raises(InputError, match="Food → Jasmine rice → Rice → Food"):
        move_concepts(None, [food["Food"].pk], food["Jasmine rice"].pk)
    with pytest.raises(InputError, match="Rice → Rice"):
        move_concepts(None, [food["Rice"].pk], food["Rice"].pk)


def test_two_editors_who_race_cannot_close_a_cycle(transactional_db, make):
    def move(start, child, parent, refusals):
        start.wait()
        try:
            move_concepts(None, [child.pk], parent.pk)
        except InputError as error:
            refusals.append(str(error))
        finally:
            connection.close()

    for turn in range(5):
        a, b, start, refusals = make(f"A{turn}"), make(f"B{turn}"), threading.Barrier(2), []
        threads = [threading.Thread(target=move, args=(start, *pair, refusals)) for pair in ((a, b), (b, a))]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
        assert len(refusals) == 1 and "cycle" in refusals[0]
    assert Edge.objects.count() == 5
    assert_closure_is_true()


def test_a_save_does_not_overwrite_a_newer_one(food):
    seen = version_of(food["Rice"].pk)
    update_concept(None, food["Rice"].pk, {"name": "Grain"}, seen)
    with pytest.raises(ConflictError):
        update_concept(None, food["Rice"].pk, {"name": "Khao"}, seen)


def test_an_edit_that_changes_nothing_is_not_in_the_history(food):
    assert move_concepts(None, [food["Rice"].pk], food["Food"].pk) is None
    assert Change.objects.count() == 1 and len(edges()) == 3


def test_relations_hold_both_ways(food):
    relate_concepts(None, food["Curry"].pk, food["Rice"].pk, False)
    relate_concepts(None, food["Food"].pk, food["Rice"].pk, True)
    assert [relation.other for relation in food["Rice"].relations.all()] == [food["Food"]]


@pytest.mark.parametrize(
    ("details", "message"),
    [
        ({"labels": [Term("alternative", "", "x")]}, "needs a name"),
        ({"labels": [Term("preferred", "Thai language", "x")]}, "not a language code"),
        ({"definitions": {"en": "x" * 20_001}}, "at most 20000 characters"),
        ({"parents": [10**9]}, "merged or deleted"),
    ],
)
def test_bad_details_are_refused(food, details, message):
    with pytest.raises(InputError, match=message):
        update_concept(None, food["Rice"].pk, details)


def test_the_panel_and_the_tagger_agree_on_onto_weight(make):
    food = make("Food")
    rice = make("Rice", food)
    jasmine = make("Jasmine rice", make("Long grain", rice), food)
    assert [depth_and_weight(concept) for concept in (rice, jasmine)] == [(1, 0.5), (3, 1.0)]
