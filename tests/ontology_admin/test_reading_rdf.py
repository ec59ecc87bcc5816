import pytest

from common.errors import InputError
from ontology_admin.engine.reading import read_vocabulary
from ontology_admin.engine.records import Term
from tests.ontology_admin.files import FOOD, OWL_TURTLE, OWL_XML, PREFIXES, rdf_xml, write


@pytest.fixture
def read(tmp_path):
    def by_name(content, name="terms.ttl"):
        return {record.name: record for record in read_vocabulary(write(tmp_path, name, content)).records.values()}

    return by_name


def test_skos_gives_labels_links_and_flags(read):
    found = read(FOOD)
    rice = found["Rice"]
    assert set(rice.labels) == {
        ("preferred", "en", "Rice"),
        ("preferred", "th", "ข้าว"),
        ("alternative", "en", "paddy"),
        ("hidden", "en", "ryce"),
    }
    assert (rice.parents, rice.related) == (["http://example.org/food"], ["http://example.org/curry"])
    assert rice.definitions == {"en": "A grain."}
    assert found["Food"].is_domain and found["Jasmine rice"].is_barred and found["Curry"].is_retired
    assert not (rice.is_domain or rice.is_barred or rice.is_retired)


def test_skos_xl_labels_are_read_through_their_nodes(read):
    found = read(
        PREFIXES
        + ':a a skos:Concept ; xl:prefLabel [ xl:literalForm "Tea"@en-GB ] ; xl:altLabel :l . :l xl:literalForm "cha" .'
    )
    assert found["Tea"].labels == [("preferred", "en-gb", "Tea"), ("alternative", "", "cha")]


@pytest.mark.parametrize("content", [OWL_XML, OWL_TURTLE], ids=["OWL/XML", "Turtle"])
def test_owl_classes_and_individuals_become_one_hierarchy(read, content):
    found = read(content, "places.owl")
    names = {record.uri: name for name, record in found.items()}
    assert {name: [names[uri] for uri in record.parents] for name, record in found.items()} == {
        "Place": [],
        "Temple": ["Place"],
        "Royal Temple": ["Temple"],
        "Wat Phra Kaew": ["Royal Temple"],
    }
    assert Term("alternative", "", "Wat") in found["Temple"].labels
    assert Term("alternative", "", "Emerald Buddha") in found["Wat Phra Kaew"].labels
    assert Term("preferred", "th", "สถานที่") in found["Place"].labels


def test_rdfs_needs_no_declarations(read):
    assert read(PREFIXES + ":Cat rdfs:subClassOf :Animal .")["Cat"].parents == ["http://example.org/Animal"]


def test_a_thesaurus_own_classes_are_not_concepts(read):
    assert list(read(PREFIXES + ':Descriptor a owl:Class . :a a skos:Concept, :Descriptor ; skos:prefLabel "A" .')) == [
        "A"
    ]


def test_json_ld_may_carry_its_context_and_a_named_graph(read):
    document = """{"@context": {"skos": "http://www.w3.org/2004/02/skos/core#", "@language": "en"}, "@id": "urn:x:g",
        "@graph": [{"@id": "urn:x:a", "@type": "skos:Concept", "skos:prefLabel": "Tea"}]}"""
    assert read(document, "terms.json")["Tea"].labels == [("preferred", "en", "Tea")]


def test_xml_may_define_entities_and_use_any_encoding(read):
    content = rdf_xml("&b;", '<!DOCTYPE r [<!ENTITY a "Caf"><!ENTITY b "&a;é">]>')
    for encoding in ("iso-8859-1", "utf-16"):
        assert list(read(content.replace("?>", f' encoding="{encoding}"?>').encode(encoding), "a.rdf")) == ["Café"]


def test_a_label_with_an_impossible_language_is_kept_without_it(read):
    assert read(PREFIXES + ':a a skos:Concept ; skos:prefLabel "Tea"@en-a .')["Tea"].labels == [
        ("preferred", "", "Tea")
    ]


def test_concepts_that_are_classes_too_keep_their_subclass_links(read):
    found = read(PREFIXES + ":A a skos:Concept, owl:Class . :B a skos:Concept, owl:Class ; rdfs:subClassOf :A .")
    assert found["B"].parents == ["http://example.org/A"]


def test_older_rdf_xml_may_leave_out_the_rdf_prefix(read):
    assert read(rdf_xml("Tea").replace("rdf:about", "about"), "a.rdf")["Tea"].uri == "http://example.org/a"


def test_a_space_in_an_iri_is_escaped(read):
    assert read(PREFIXES + "<http://example.org/Green tea> a skos:Concept .")["Green tea"].uri.endswith("/Green%20tea")


def test_what_is_left_out_is_reported(tmp_path):
    content = (
        FOOD + ':group a skos:Collection ; skos:prefLabel "Group" . [] a skos:Concept ; skos:prefLabel "Nameless" .'
    )
    assert set(read_vocabulary(write(tmp_path, "a.ttl", content)).skipped) == {
        ("Group", "The file does not declare it as a concept."),
        ("Nameless", "It has no URI."),
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ttl", PREFIXES + ":a a\n", r"a.ttl, line \d: this is not valid Turtle"),
        ("a.rdf", rdf_xml("<b>"), "a.rdf, line 3: this is not well-formed XML"),
        ("a.jsonld", '{"a":\n}', "a.jsonld, line 2: this is not valid JSON"),
        ("a.owl", OWL_XML.replace(":Temple", "no:Temple"), "a.owl, line 5: this SubClassOf"),
        ("a.ttl", "", "no concepts"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_concepts_may_be_typed_with_a_subclass_of_skos_concept(read):
    kinds = ":Crop a owl:Class ; rdfs:subClassOf skos:Concept . :Grain rdfs:subClassOf :Crop . :Gone a :Crop ."
    found = read(f'{FOOD} {kinds} :rye a :Grain ; skos:prefLabel "Rye" ; skos:broader :food .')
    assert found["Rye"].parents == ["http://example.org/food"]
    assert not {"Crop", "Gone"} & found.keys()


def test_a_parent_whose_uri_is_written_as_text_is_still_a_parent(read):
    found = read(f'{FOOD} :rye a skos:Concept ; skos:prefLabel "Rye" ; skos:broader "http://example.org/food" .')
    assert found["Rye"].parents == ["http://example.org/food"]


@pytest.mark.parametrize("content", ["Prefix(:=<http://example.org/>)\nOntology()", "Prefix: : <http://example.org/>"])
def test_the_owl_syntaxes_that_are_not_read_are_named(read, content):
    with pytest.raises(InputError, match="functional or Manchester"):
        read(content, "terms.owl")
