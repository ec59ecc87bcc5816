import pytest

from ontology_admin.editing import create_concept


def test_sparql_gives_a_formula_as_text_in_csv_and_exactly_in_json(api_for, client_for, editor):
    create_concept(editor, {"name": "=1+1"})
    api, query = api_for(editor), {"query": "SELECT ?name (-1 AS ?n) { ?c skos:prefLabel ?name }"}
    table = api.get("/api/v1/sparql/", query, HTTP_ACCEPT="text/csv").content
    assert table == b"name,n\r\n'=1+1,-1\r\n"
    assert client_for(editor).get("/studio/sparql/", query | {"download": 1}).content == b"\xef\xbb\xbf" + table
    assert b'"=1+1"' in api.get("/api/v1/sparql/", query).content


def test_sparql_escapes_a_quoted_cell_at_its_start_only(api_for, reader):
    query = r"""SELECT ('=A("b",=c)\n=d' AS ?a) (?none AS ?b) ("e,=f" AS ?c) ("@g" AS ?d) {}"""
    table = api_for(reader).get("/api/v1/sparql/", {"query": query}, HTTP_ACCEPT="text/csv").text
    assert table == """a,b,c,d\r\n"'=A(""b"",=c)\n=d",,"e,=f",'@g\r\n"""


@pytest.mark.parametrize("times", [1, 100])
def test_sparql_gives_a_long_cell_whole(api_for, reader, times):
    query = f'SELECT (REPLACE("{"x" * times}", "x", "{"y" * 10_000}") AS ?long) {{}}'
    table = api_for(reader).get("/api/v1/sparql/", {"query": query}, HTTP_ACCEPT="text/csv").text
    assert table.split() == ["long", "y" * 10_000 * times]
