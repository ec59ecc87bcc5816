"""Files and queries that would make a careless server fetch something, or never finish."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import urlopen

import pytest

from common.errors import InputError
from ontology_admin.engine import reading
from ontology_admin.engine.reading import read_vocabulary
from ontology_admin.engine.sparql import MAX_QUERY_LENGTH, Limits, Sandbox
from tests.ontology_admin.files import FOOD, rdf_xml, write

DATA = "".join(f'<urn:x:{n}> <urn:x:name> "concept {n}" .\n' for n in range(300)).encode()


@pytest.fixture
def lure():
    """The address of a server of our own, which must get no request but the one that proves it listens."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(204)
            self.end_headers()

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}"
        yield address + "/lure"
        urlopen(address + "/proof").close()
        server.shutdown()
    assert requests == ["/proof"]


@pytest.fixture(scope="module")
def ask():
    sandbox = Sandbox(Limits(seconds=1, rows=300))
    yield lambda query: sandbox.query(query, 1, lambda: DATA)
    sandbox.close()


@pytest.mark.parametrize("name", ["a.ttl", "a.csv"])
def test_a_file_is_refused_by_its_unpacked_size(tmp_path, monkeypatch, name):
    content = (FOOD if name == "a.ttl" else "name\nRice").encode()
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 2**16)
    assert read_vocabulary(write(tmp_path, name, content.ljust(2**16, b"\n"))).records
    with pytest.raises(InputError, match="larger than the limit"):
        read_vocabulary(write(tmp_path, name + ".gz", gzip.compress(content.ljust(2**24, b"\n"))))


def test_the_number_of_concepts_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_CONCEPTS", 4)
    assert read_vocabulary(write(tmp_path, "a.ttl", FOOD)).records
    with pytest.raises(InputError, match="more concepts than the limit of 4"):
        read_vocabulary(write(tmp_path, "a.txt", "\n".join(f"tag {n}" for n in range(400))))


def test_nested_entities_are_refused(tmp_path):
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    with pytest.raises(InputError, match="nested XML entities"):
        read_vocabulary(write(tmp_path, "a.rdf", rdf_xml("&e9;", f'<!DOCTYPE r [<!ENTITY e0 "ha">{entities}]>')))


def test_external_entities_are_not_read(tmp_path, lure):
    for target in (lure, write(tmp_path, "secret.txt", "secret").as_uri()):
        with pytest.raises(InputError, match="other files or addresses are not read"):
            read_vocabulary(write(tmp_path, "a.rdf", rdf_xml("&x;", f'<!DOCTYPE r [<!ENTITY x SYSTEM "{target}">]>')))


def test_an_external_dtd_and_owl_imports_are_not_fetched(tmp_path, lure):
    assert read_vocabulary(write(tmp_path, "a.rdf", rdf_xml("A", f'<!DOCTYPE r SYSTEM "{lure}">'))).records
    skipped = read_vocabulary(write(tmp_path, "a.ttl", f"{FOOD} :o owl:imports <{lure}> .")).skipped
    assert [skip.what for skip in skipped] == [lure]


@pytest.mark.parametrize(
    "context", ['"%s"', '[{}, ["%s"]]', '{"@import": "%s"}', '{"a": {"@id": "urn:a", "@context": "%s"}}']
)
def test_a_remote_context_is_refused(tmp_path, lure, context):
    with pytest.raises(InputError, match="fetches nothing"):
        read_vocabulary(write(tmp_path, "a.jsonld", f'{{"@context": {context % lure}, "a": {{"@id": "urn:b"}}}}'))


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * { SERVICE <%s> { ?s ?p ?o } }", "SERVICE is not allowed"),
        ("ASK { FILTER EXISTS { service silent <%s> { ?s ?p ?o } } }", "SERVICE is not allowed"),
        ("SELECT * FROM <%s> { ?s ?p ?o }", "FROM is not allowed"),
        ("LOAD <%s>", "read-only"),
    ],
)
def test_a_query_cannot_fetch(ask, lure, query, message):
    with pytest.raises(InputError, match=message):
        ask(query % lure)


def test_a_mistake_in_a_query_is_pointed_out(ask):
    with pytest.raises(InputError, match=r"line 2, .*foaf:name.*A prefix is not declared"):
        ask("SELECT * {\n ?s foaf:name ?o }")


def test_a_query_may_mention_those_words_in_a_label(ask):
    assert json.loads(ask('ASK { ?s ?p "service from home" }').content)["boolean"] is False


def test_a_runaway_query_is_stopped_and_the_next_one_answered(ask):
    with pytest.raises(InputError, match="longer than the limit of 1 seconds"):
        ask("SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }")
    assert json.loads(ask("ASK { ?s ?p ?o }").content)["boolean"] is True


def test_rows_are_limited(ask):
    assert len(json.loads(ask("SELECT * { ?s ?p ?o }").content)["results"]["bindings"]) == 300
    for query in ("SELECT * { ?a ?b ?c . ?d ?e ?f }", "CONSTRUCT { ?a ?b ?f } { ?a ?b ?c . ?d ?e ?f }"):
        with pytest.raises(InputError, match="limit of 300 rows"):
            ask(query)


def test_memory_is_limited():
    sandbox = Sandbox(Limits(seconds=60, memory=150 * 2**20))
    with pytest.raises(InputError, match="more memory than the limit of 150 MB"):
        sandbox.query("SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i } ORDER BY ?c ?i", 1, lambda: DATA)


def test_the_length_of_a_query_is_limited(ask):
    assert ask("ASK {}".ljust(MAX_QUERY_LENGTH)).content
    with pytest.raises(InputError, match="longer than the limit"):
        ask("ASK {}".ljust(100 * MAX_QUERY_LENGTH))
