import pytest

from common.errors import InputError
from ontology_admin.engine.reading import read_vocabulary
from tests.ontology_admin.files import write

TREE = {("Food", None), ("Rice, wild", "Food"), ("Black", "Rice, wild"), ("Tea", "Food")}
LAYOUTS = {
    "names.csv": 'name,parent\nFood,\n"Rice, wild",food\nBlack,"Rice, wild"\nTea,Food\n',
    "implied.csv": "My tags;\n;\nTag;Broader\nRice, wild;Food\nBlack;Rice, wild\n;\nTea;Food\n",
    "ids.tsv": "Unique ID\tParent ID\tName\n3\t2\tBlack\n1\t0\tFood\n2\t1\tRice, wild\n4\t1\tTea\n",
    "slugs.tsv": "name\tslug\tparent\nFood\tf\t\nRice, wild\tr\tf\nBlack\tb\tr\nTea\tt\tf\n",
    "floats.csv": 'id,parent,name\n1,,Food\n2,1.0,"Rice, wild"\n3,2.0,Black\n4,1.0,Tea\n',
    "commas.txt": 'name,parent\n"Rice, wild",Food\nBlack,"Rice, wild"\nTea,Food\n',
    "paths.txt": "Food > Rice, wild > Black\nFood > Tea\n",
    "numbered.txt": "# Version 1\n1 - Food\n2 - Food > Rice, wild\n3 - Food > Rice, wild > Black\n4 - Food > Tea\n",
    "column.csv": 'Path,Notes\n"Food > Rice, wild > Black",\nFood > Tea,hot\n',
    "levels.tsv": "Level 1\tLevel 2\tLevel 3\nFood\tRice, wild\tBlack\nFood\tTea\t\n",
    "categories.tsv": "Category\tSubcategory\tTag\nFood\tRice, wild\tBlack\nFood\tTea\t\n",
    "indented.txt": "Food\n\tRice, wild\n\t\tBlack\n\tTea\n",
    "spaces.txt": "Food\n  Rice, wild\n\n    Black\n  Tea\n",
    "bullets.txt": "- Food\r\n    - Rice, wild\r\n        * Black\r\n     - Tea\r\n",
    "synonym.tsv": "name\tparent\tsynonyms\nFood\t\tgrub\nRice, wild\tGrub\tpaddy\nBlack\tpaddy\t\nTea\tFood\t\n",
    "synonym_path.tsv": "path\tsynonyms\nFood\tgrub\ngrub > Rice, wild > Black\t\nFood > Tea\t\n",
    "titled.tsv": "My tags\n\nPath\nFood > Rice, wild > Black\nFood > Tea\n",
    "headerless.tsv": "Food\tRice, wild\tBlack\nFood\tTea\t\n",
    "fenced.txt": "```text\nFood > Rice, wild > Black\nFood > Tea\n```\n",
    "utf16.txt": "Food\n  Rice, wild\n    Black\n  Tea\n".encode("utf-16"),
    "thai.tsv": "ชื่อ\tหมวดหมู่หลัก\nRice, wild\tFood\nBlack\tRice, wild\nTea\tFood\n",
}


def edges(path):
    records = read_vocabulary(path).records
    return {(r.name, records[uri].name if uri else None) for r in records.values() for uri in r.parents or [None]}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_tree(tmp_path, name):
    assert edges(write(tmp_path, name, LAYOUTS[name])) == TREE


def test_one_name_on_two_paths_is_two_concepts(tmp_path):
    assert len(read_vocabulary(write(tmp_path, "a.txt", "Fruit > Apple\nFirms > Apple\n")).records) == 4


def test_one_name_on_two_rows_is_one_concept_with_two_parents(tmp_path):
    records = read_vocabulary(write(tmp_path, "a.csv", "name,parent\nTomato,Fruit\nTomato,Salad\n")).records
    assert [(record.name, len(record.parents)) for record in records.values()] == [
        ("Tomato", 2),
        ("Fruit", 0),
        ("Salad", 0),
    ]


def test_headings_may_name_a_language(tmp_path):
    path = write(tmp_path, "a.csv", "Label (en),Thai name,synonyms_en,Domain\nRice,ข้าว,paddy | grain,Yes\n")
    (record,) = read_vocabulary(path).records.values()
    assert record.labels == [
        ("preferred", "en", "Rice"),
        ("preferred", "th", "ข้าว"),
        ("alternative", "en", "paddy"),
        ("alternative", "en", "grain"),
    ]
    assert record.is_domain


def test_two_sheets_that_number_their_rows_alike_do_not_share_concepts(tmp_path):
    food, cars = (read_vocabulary(write(tmp_path, "a.csv", f"id,name\n1,{name}\n")) for name in ("Food", "Cars"))
    assert not food.records.keys() & cars.records.keys()


def test_unknown_columns_nameless_rows_and_lost_parents_are_reported(tmp_path):
    path = write(tmp_path, "a.csv", "id,name,parent,colour\n1,Tea,77,green\n2,,1,red\n")
    assert [skip.what for skip in read_vocabulary(path).skipped] == ["Column “colour”", "Row 3", "Tea → 77"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,parent\nA,B\nB,A\n", "row 2: a cycle: A → B → A"),
        ("id,name\n1,A\n1,B\n", "row 3: row 2 already uses “1”"),
        ("id,name,parent\n1,A,\n2,A,\n3,B,A\n", "row 4: several rows are named “A”"),
        ("name,retired\nA,perhaps\n", "row 2: write yes or no under “retired”"),
        ("broader,description\nDrinks,Hot\nDrinks,Cold\n", r"row 1: the header \(broader, description\) has no column"),
        (
            "My tags\nThing,parent\nTea,Drinks\nTea,Herbs\n",
            "row 2: the header .* has no column for the concepts' names",
        ),
        ("synonyms\nchai\n", "has no column for the concepts' names"),
        ("Oberbegriff,Begriff\nGetränk,Tee\nGetränk,Saft\n", "the columns are not recognised"),
        ("name,parent,synonyms\nA,,x\nB,,x\nC,x,\n", "row 4: “x” is a synonym in several rows"),
        ("colour,size\nred,4\nblue,5\n", "the columns are not recognised"),
    ],
)
def test_an_ambiguous_sheet_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_vocabulary(write(tmp_path, "a.csv", content))


def test_titles_comments_stray_cells_and_second_definitions_are_reported(tmp_path):
    content = "Drinks list\nname,definition,barred\n# check\nTea,Leaves,,hot\nTea,A drink,yes\n"
    vocabulary = read_vocabulary(write(tmp_path, "a.csv", content))
    assert {skip.what for skip in vocabulary.skipped} == {
        "Row 1: Drinks list",
        "Row 3: # check",
        "Row 4: hot",
        "Row 5: A drink",
    }
    assert [(r.definitions, r.is_barred) for r in vocabulary.records.values()] == [({"": "Leaves"}, True)]
