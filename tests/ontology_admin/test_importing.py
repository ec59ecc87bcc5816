import io

import pytest
from django.core.management import CommandError, call_command

from common.errors import InputError
from ontology_admin import starter_ontology
from ontology_admin.changes.undo import undo
from ontology_admin.concepts import resolve_tags
from ontology_admin.editing import move_concepts, update_concept
from ontology_admin.engine.records import MAX_DEPTH, Term
from ontology_admin.merging import merge_concepts
from ontology_admin.models import Change, Concept
from tests.ontology_admin.files import FOOD, PREFIXES, write
from tests.ontology_admin.state import assert_closure_is_true, edges, labels_of, snapshot

FOOD_EDGES = {("Rice", "Food"), ("Jasmine rice", "Rice"), ("Curry", "Food")}


def chain(length):
    return PREFIXES + "".join(f":c{n} a skos:Concept ; skos:broader :c{n - 1} ." for n in range(length))


def test_it_stores_labels_links_and_flags(food):
    assert edges() == FOOD_EDGES
    assert (food["Rice"].name_th, food["Rice"].slug) == ("ข้าว", "rice")
    assert food["Food"].is_domain and food["Curry"].is_retired and food["Jasmine rice"].is_barred
    assert food["Curry"].relations.get().other == food["Rice"]
    assert_closure_is_true()


def test_a_second_import_changes_nothing(food, load):
    before = snapshot()
    report, change = load(FOOD)
    assert (report["added"], report["changed"], report["unchanged"], change) == (0, 0, 4, None)
    assert snapshot() == before


def test_a_dry_run_reports_and_writes_nothing(load):
    report, _ = load(FOOD + ":rice skos:broader :lost .", dry_run=True)
    assert report["added"] == 4
    assert report["skipped"][0]["examples"] == ["Rice → http://example.org/lost"]
    assert not Concept.objects.exists() and not Change.objects.exists()


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_cycle_is_named_and_nothing_comes_in(food, load, dry_run):
    before = snapshot()
    with pytest.raises(InputError, match=r"terms.ttl: .*cycle.*(A → B → A|B → A → B)"):
        load(PREFIXES + ":A a skos:Concept ; skos:broader :B . :B a skos:Concept ; skos:broader :A .", dry_run=dry_run)
    with pytest.raises(InputError, match="Food → Jasmine rice → Rice → Food"):
        load(PREFIXES + ':food a skos:Concept ; skos:prefLabel "Food"@en ; skos:broader :jasmine .', dry_run=dry_run)
    assert snapshot() == before


def test_depth_is_limited(load):
    with pytest.raises(InputError, match=f"limit of {MAX_DEPTH} levels"):
        load(chain(5000))
    assert load(chain(MAX_DEPTH + 1)).report["added"] == MAX_DEPTH + 1


def test_a_new_version_renames_and_moves_but_keeps_what_editors_added(food, load, make):
    jasmine = food["Jasmine rice"].pk
    update_concept(
        None, jasmine, {"labels": [Term("preferred", "en", "Jasmine rice"), Term("alternative", "th", "หอมมะลิ")]}
    )
    move_concepts(None, [jasmine], make("Exports").pk, [])
    report, _ = load(
        FOOD.replace("broader :rice", "broader :food")
        .replace('"Jasmine rice"', '"Hom mali"')
        .replace("; owl:deprecated true", "")
    )
    assert {("Hom mali", "Food"), ("Hom mali", "Exports")} == {edge for edge in edges() if edge[0] == "Hom mali"}
    assert labels_of(jasmine) == {("preferred", "en", "Hom mali"), ("alternative", "th", "หอมมะลิ")}
    assert Concept.objects.get(name="Curry").is_retired
    assert report["differences"] == [
        {
            "name": "Hom mali",
            "fate": "changed",
            "gains": ["parent: Food", "name (en): Hom mali"],
            "losses": ["parent: Rice", "name (en): Jasmine rice"],
        }
    ]
    assert_closure_is_true()


def test_a_merged_concept_does_not_come_back(food, load):
    merge_concepts(None, [food["Rice"].pk], food["Curry"].pk)
    report, change = load(FOOD)
    assert change is None
    assert report["skipped"] == [{"why": "It was merged into “Curry”.", "count": 1, "examples": ["Rice"]}]


def test_a_spreadsheet_places_the_tags_that_the_site_already_has(food, load):
    tags = resolve_tags(["noodles", "Apple"])
    sheet = "name,parent\nNoodles,food\nApple,Firms\nRice,Firms\n"
    load(sheet, "a.csv")
    assert edges() == FOOD_EDGES | {("Noodles", "Food"), ("Apple", "Firms"), ("Rice", "Firms")}
    assert Concept.objects.get(name="Noodles").pk == tags["noodles"].pk
    assert Concept.objects.filter(name="Rice").count() == 2  # The grain has another parent, so it is not the firm.
    assert load(sheet, "renamed.csv").change is None


def test_an_import_can_be_undone(food, load):
    before = snapshot()
    undo(load(FOOD + ':tea a skos:Concept ; skos:broader :food . :rice skos:altLabel "khao" .').change.pk, None)
    assert snapshot() == before
    assert_closure_is_true()


@pytest.mark.parametrize("arguments", [["a.ttl"], ["a.jsonld.gz"], ["a.owl", "--owl"], ["a.csv"]])
def test_an_export_imports_into_an_empty_site_the_same(food, tmp_path, arguments):
    resolve_tags(["layoffs"])
    before = snapshot()
    call_command("export_ontology", tmp_path / arguments[0], *arguments[1:])
    Concept.objects.all().delete()
    call_command("import_ontology", tmp_path / arguments[0], stdout=(output := io.StringIO()))
    assert snapshot() == before
    assert output.getvalue() == "5 concepts: 5 added, 0 changed, 0 unchanged, 0 skipped.\n"


def test_the_commands_name_what_is_wrong(db, tmp_path):
    with pytest.raises(CommandError, match=r"a\.ttl, line 1"):
        call_command("import_ontology", write(tmp_path, "a.ttl", "nonsense"))
    with pytest.raises(CommandError, match=r"cannot write “\.pdf”"):
        call_command("export_ontology", tmp_path / "a.pdf")


def test_the_starter_ontology_installs_whole(db):
    report, _ = starter_ontology.install()
    assert report["added"] >= 400 and not report["skipped"]
    assert Concept.objects.filter(is_domain=True).count() == 5


@pytest.mark.parametrize(
    "content",
    ["name,parent\nBlack rice,Paddy\n", "name,parent\nBlack rice,ryce\n", "path\nFood > paddy > Black rice\n"],
)
def test_a_sheet_names_a_parent_by_its_synonym_on_the_site(food, load, content):
    labels = labels_of(food["Rice"])
    assert load(content, "a.csv").report["added"] == 1
    assert (edges(), labels_of(food["Rice"])) == (FOOD_EDGES | {("Black rice", "Rice")}, labels)
    assert load(content, "a.csv").change is None


def test_a_parent_that_fits_several_concepts_is_rejected(make, load):
    make("Apple", make("Fruit")), make("Apple", make("Firms"))
    with pytest.raises(InputError, match="“Apple” fits several"):
        load("name,parent\nGala,Apple\n", "a.csv")
    load("Fruit > Apple > Gala\n", "a.txt")
    assert Concept.objects.filter(name="Apple").count() == 2


def test_untagged_text_replaces_text_that_was_typed_on_the_site(make, load):
    tea = make("Tea", definitions={"en": "Leaves."})
    load(f"uri,name,synonyms,definition\n{tea.uri},Chai,cha,A drink.\n", "a.csv")
    assert labels_of(tea) == {("preferred", "en", "Chai"), ("alternative", "en", "cha")}
    assert list(tea.definitions.values_list("language", "text")) == [("en", "A drink.")]


def test_the_command_lists_everything_that_it_skips(db, tmp_path):
    concepts = "".join(f":c{n} a skos:Concept ; skos:broader :lost{n} ." for n in range(30))
    extra = ':c0 skos:notation "1" ; skos:definition "Kept" ; skos:scopeNote "Dropped" ; rdfs:subClassOf :c1 .'
    call_command(
        "import_ontology", write(tmp_path, "a.ttl", PREFIXES + concepts + extra), stdout=(output := io.StringIO())
    )
    expected = [
        *(f"lost{n}" for n in range(30)),
        "core#notation",
        "c0: Dropped",
        "c0 → http://example.org/c1",
        "33 skipped",
    ]
    assert [text for text in expected if text not in output.getvalue()] == []
