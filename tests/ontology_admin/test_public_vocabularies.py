"""Published vocabularies, against counts that were made independently."""

import json
from collections import Counter

import pytest

from ontology_admin.engine.hierarchy import depths
from ontology_admin.exporting import export_ontology, load_records
from ontology_admin.importing import import_file
from ontology_admin.models import Concept, Label
from tests.ontology_admin.files import write

FILES = [
    "eu-sdg-annex1-skosxl.ttl",
    "google-product-taxonomy.txt",
    "iab-content-3.1.tsv",
    "iptc-mediatopic.ttl.gz",
    "mekong-th-en-narrower-only.ttl",
    "physh.jsonld.gz",
    "pizza.owl",
    "stw.ttl.gz",
    "travel.owl",
    "yso-archaeology.rdf",
]
EMPTY_LABELS = {"iptc-mediatopic.ttl.gz": 7}  # counted there, and reported as skipped here


@pytest.mark.parametrize("name", FILES)
def test_it_imports_as_expected_and_survives_a_round_trip(db, test_data, tmp_path, name):
    folder = test_data / "data/vocabularies"
    expected = json.loads((folder / "expected.json").read_text())["files"][name]
    import_file(folder / name)
    records = {record.uri: record for record in load_records(Concept.objects.all())}
    individuals = expected.get("individuals", 0)
    assert len(records) == expected["concepts"] + individuals
    edges = expected["broader_edges"] + expected.get("extra_edges_from_intersections", 0) + individuals
    assert sum(len(record.parents) for record in records.values()) == edges
    assert sum(record.is_retired for record in records.values()) == expected.get("retired", 0)
    kinds = Counter(Label.objects.values_list("kind", flat=True))
    if expected["rule"] == "owl":  # Names that come from IRIs have no language.
        assert Counter(Label.objects.exclude(language="").values_list("language", flat=True)) == expected["languages"]
    else:
        assert kinds["preferred"] == expected["pref_labels"] - EMPTY_LABELS.get(name, 0)
        assert (kinds["alternative"], kinds["hidden"]) == (expected["alt_labels"], expected.get("hidden_labels", 0))
        assert max(depths({uri: record.parents for uri, record in records.items()}).values()) == expected["max_depth"]
    for fact in expected["spot_facts"]:
        (record,) = (r for uri, r in records.items() if uri == fact["id"] or uri.endswith(f":{fact['id']}"))
        names = [record.name, *sorted(records[parent].name for parent in record.parents)]
        assert [n.replace(" ", "") for n in names] == [n.replace(" ", "") for n in (fact["label"], *fact["parents"])]
    assert import_file(folder / name).change is None
    exported = write(tmp_path, "out.ttl", export_ontology("ttl"))
    Concept.objects.all().delete()
    import_file(exported)
    assert {record.uri: record for record in load_records(Concept.objects.all())} == records
