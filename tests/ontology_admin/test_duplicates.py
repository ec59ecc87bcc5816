import pytest

from common.errors import InputError
from ontology_admin.concepts import find_unique_concept, invent_concept
from ontology_admin.duplicates import DuplicateNameError
from ontology_admin.editing import move_concepts, typed_label, update_concept
from ontology_admin.merging import delete_concepts
from ontology_admin.models import Concept


def test_renaming_to_a_siblings_name_offers_a_merge(make, api_for, client_for, editor):
    drinks = make("Drinks")
    coffee, tea = make("Coffee", drinks), make("Tea", drinks)
    page = client_for(editor).post("/studio/ontology/do/rename/", {"concepts": coffee.pk, "name": "TEA"})
    assert (page.status_code, page.context["name"], page.context["target"]) == (409, "merge", tea)
    api = api_for(editor)
    response = api.patch(f"/api/v1/concepts/{coffee.pk}/", {"name": "Tea"})
    assert (response.status_code, Concept.objects.filter(name="Tea").count()) == (409, 1)
    assert api.post("/api/v1/concepts/merge/", response.json()["merge"]).json()["change"]["action"] == "merge"


def test_a_translation_or_a_move_makes_no_duplicate(food, make):
    with pytest.raises(DuplicateNameError, match="already exists"):
        update_concept(None, food["Curry"].pk, {"labels": [typed_label("Curry"), typed_label("ขา\u0e49ว")]})
    namesake = make("Rice", make("People"))
    with pytest.raises(DuplicateNameError):
        move_concepts(None, [namesake.pk], food["Food"].pk)
    with pytest.raises(InputError, match="Several concepts are named “rice”"):
        find_unique_concept("rice")
    assert find_unique_concept(namesake.uri) == namesake


def test_existing_duplicates_and_other_languages_do_not_block_edits(make):
    first, second = invent_concept("Gift"), invent_concept("Gift")
    assert update_concept(None, first.pk, {"name": "GIFT", "definitions": {"en": "A present."}})
    assert update_concept(
        None, make("Poison").pk, {"labels": [typed_label("Poison"), typed_label("Gift", language="de")]}
    )
    assert move_concepts(None, [first.pk, second.pk], make("Shopping").pk)


def test_an_undo_that_restores_a_namesake_offers_a_merge(make, make_post, client_for, editor):
    tea = make("Tea")
    deletion = delete_concepts(None, [tea.pk])
    invented = make_post(tags=["tea"]).tags.get()
    page = client_for(editor).post(f"/studio/ontology/history/{deletion.pk}/", follow=True)
    assert f"do/merge/?concepts={invented.pk}&amp;target={tea.pk}" in page.text
