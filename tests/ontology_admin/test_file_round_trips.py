import random

import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import InputError
from ontology_admin.engine.reading import read_vocabulary
from ontology_admin.engine.records import FLAGS, Record, Term, clean_label, tidy_labels
from ontology_admin.engine.writing import write_vocabulary
from tests.ontology_admin.files import FOOD, OWL_TURTLE, OWL_XML, rdf_xml, write

texts = st.text('aZ ข้าว=+@-|;,\\"<>&#🎬é', min_size=1, max_size=8).map(clean_label).filter(bool)
languages = st.sampled_from(["", "en", "th", "en-gb"])


@st.composite
def vocabularies(draw):
    records = []
    for number in range(draw(st.integers(1, 4))):
        earlier = st.lists(st.sampled_from([r.uri for r in records]), unique=True) if records else st.just([])
        others = draw(
            st.lists(
                st.builds(Term, st.sampled_from(["preferred", "alternative", "hidden"]), languages, texts), max_size=4
            )
        )
        labels = tidy_labels([Term("preferred", draw(languages), draw(texts)), *others])
        definitions = draw(st.dictionaries(languages, texts, max_size=2))
        flags = {flag: draw(st.booleans()) for flag in FLAGS}
        records.append(
            Record(
                f"http://example.org/Thing{'x' * number}", labels, definitions, draw(earlier), draw(earlier), **flags
            )
        )
    return records


def facts(records):
    return {
        r.uri: (set(r.labels), r.definitions, set(r.parents), set(r.related), [getattr(r, flag) for flag in FLAGS])
        for r in records
    }


@pytest.mark.parametrize("kind", ["ttl", "rdf", "jsonld", "nt", "csv", "xlsx", "owl as ttl", "owl as owl"])
@settings(derandomize=True, deadline=None, max_examples=20)
@given(records=vocabularies())
def test_what_is_written_reads_back_the_same(tmp_path_factory, kind, records):
    extension = kind.split()[-1]
    path = write(
        tmp_path_factory.getbasetemp(), f"out.{extension}", write_vocabulary(records, extension, owl=" " in kind)
    )
    assert facts(read_vocabulary(path).records.values()) == facts(records)


def test_another_library_reads_the_same_graph_from_every_syntax(tmp_path):
    records = list(read_vocabulary(write(tmp_path, "a.ttl", FOOD)).records.values())
    syntaxes = {"ttl": "turtle", "rdf": "xml", "jsonld": "json-ld", "nt": "nt"}
    graphs = [set(rdflib.Graph().parse(data=write_vocabulary(records, e), format=f)) for e, f in syntaxes.items()]
    assert len(graphs[0]) > 20
    assert all(graph == graphs[0] for graph in graphs)


def test_damaged_files_are_read_or_clearly_refused(tmp_path):
    records = list(read_vocabulary(write(tmp_path, "a.ttl", FOOD)).records.values())
    samples = {f"a.{extension}": write_vocabulary(records, extension) for extension in ("ttl", "jsonld", "csv")}
    samples |= {"a.rdf": rdf_xml("A").encode(), "a.owl": OWL_XML.encode(), "b.ttl": OWL_TURTLE.encode()}
    samples |= {"a.txt": b"1 - A\n2 - A > B\n3 - A > B > C\n", "b.csv": b"id,parent,name\n1,,A\n2,1,B\n"}
    chance, refused = random.Random(4), 0
    for name, sample in list(samples.items()) * 100:
        content = bytearray(sample)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.choice([0, 1, 12])] = bytes(
                chance.choices(b'<>"@:,\n\0\xff{[#1 ', k=chance.randint(0, 2))
            )
        try:
            write_vocabulary(list(read_vocabulary(write(tmp_path, name, bytes(content))).records.values())[:1], "csv")
        except InputError as error:
            assert str(error).startswith(name)
            refused += 1
    assert 100 < refused < 800
