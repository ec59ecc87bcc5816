from datetime import timedelta

import pytest
import rdflib
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from ontology_admin import uploads
from ontology_admin.concepts import resolve_tags
from ontology_admin.models import ImportRun
from ontology_admin.querying import EXAMPLES
from tests.ontology_admin.files import FOOD
from tests.ontology_admin.state import edges
from tests.support.jobs import run_jobs

CONCEPTS, ONTOLOGY, SPARQL = "/api/v1/concepts/", "/api/v1/ontology/", "/api/v1/sparql/"
SKOS = rdflib.namespace.SKOS


@pytest.fixture
def api(api_for, editor):
    return api_for(editor)


def names(response):
    return [concept["name"] for concept in response.json()["results"]]


def test_anyone_can_list_filter_and_search_concepts(food, api_for, django_assert_max_num_queries):
    stranger = api_for(None)
    with django_assert_max_num_queries(10):
        assert len(names(stranger.get(CONCEPTS))) == 4
    assert names(stranger.get(CONCEPTS, {"search": "ric"})) == ["Rice", "Jasmine rice"]
    assert (
        names(stranger.get(CONCEPTS, {"search": "ข้า"}))
        == names(stranger.get(CONCEPTS, {"uri": food["Rice"].uri}))
        == ["Rice"]
    )
    assert names(stranger.get(CONCEPTS, {"top": True})) == names(stranger.get(CONCEPTS, {"domain": True})) == ["Food"]
    assert set(names(stranger.get(CONCEPTS, {"parent": food["Food"].pk}))) == {"Rice", "Curry"}
    assert set(names(stranger.get(CONCEPTS, {"ancestor": food["Rice"].pk}))) == {"Rice", "Jasmine rice"}


def test_only_editors_change_the_ontology(food, api_for, author):
    assert api_for(author).patch(f"{CONCEPTS}{food['Rice'].pk}/", {"name": "x"}).status_code == 403
    assert api_for(author).get(f"{ONTOLOGY}changes/").status_code == 403
    assert api_for(None).post(CONCEPTS, {"name": "x"}).status_code == 401


def test_a_concept_is_created_edited_and_deleted(food, api):
    labels = [{"text": "Tea", "language": "en"}, {"text": "ชา"}, {"text": "cha", "kind": "alternative"}]
    tea = api.post(CONCEPTS, {"labels": labels, "parents": [food["Food"].pk]}).json()
    assert (tea["name"], tea["depth"], tea["onto_weight"], tea["domains"]) == ("Tea", 1, 1.0, [food["Food"].pk])
    assert {"kind": "preferred", "language": "th", "text": "ชา"} in tea["labels"]
    address = f"{CONCEPTS}{tea['id']}/"
    edited = api.patch(address, {"definitions": {"en": "A drink."}, "version": tea["version"]}).json()
    assert (edited["definitions"], edited["labels"]) == ({"en": "A drink."}, tea["labels"])
    assert api.patch(address, {"name": "Chai", "version": tea["version"]}).status_code == 409
    assert (api.delete(address).status_code, api.get(address).status_code) == (204, 404)


def test_bulk_changes_are_previewed_made_and_undone(food, api):
    rice, curry, before = food["Rice"].pk, food["Curry"].pk, edges()
    preview = api.post(f"{CONCEPTS}merge/", {"concepts": [rice], "into": curry, "dry_run": True}).json()
    assert (preview["change"], preview["impact"]["concepts"]) == (None, 3)
    move = api.post(f"{CONCEPTS}move/", {"concepts": [rice], "to": curry}).json()["change"]
    merge = api.post(f"{CONCEPTS}merge/", {"concepts": [rice], "into": curry}).json()["change"]
    blocked = api.post(f"{ONTOLOGY}changes/{move['id']}/undo/")
    assert blocked.status_code == 409 and merge["summary"] in blocked.json()["detail"]
    for change in (merge, move):
        assert api.post(f"{ONTOLOGY}changes/{change['id']}/undo/").status_code == 200
    assert edges() == before
    history = api.get(f"{ONTOLOGY}changes/", {"concept": curry}).json()["results"]
    assert [(change["user"], change["is_undone"]) for change in history[1:]] == [
        ("editor", False),
        ("editor", True),
        ("editor", True),
        (None, False),
    ]
    assert api.get(f"{ONTOLOGY}changes/{move['id']}/").json()["differences"][0]["gains"] == ["parent: Curry"]


def test_a_file_is_previewed_then_imported_once(api):
    run = api.post(
        f"{ONTOLOGY}imports/", {"file": SimpleUploadedFile("food.ttl", FOOD.encode())}, format="multipart"
    ).json()
    address = f"{ONTOLOGY}imports/{run['id']}/"
    assert api.post(f"{address}confirm/").status_code == 409
    run_jobs()
    assert api.get(address).json()["report"]["added"] == 4 and not edges()
    assert [api.post(f"{address}confirm/").status_code for _ in range(2)] == [202, 409]
    run_jobs()
    assert api.get(address).json()["state"] == "done" and len(edges()) == 3


def test_a_bad_upload_fails_with_its_cause(api):
    run = api.post(
        f"{ONTOLOGY}imports/", {"file": SimpleUploadedFile("a.csv", b"name,parent\nA,B\nB,A")}, format="multipart"
    ).json()
    run_jobs()
    assert api.get(f"{ONTOLOGY}imports/{run['id']}/").json()["error"] == "a.csv, row 2: a cycle: A → B → A."


def test_an_oversized_upload_is_refused_before_it_is_stored(api, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_FILE_BYTES", 2**20)
    files = (SimpleUploadedFile("a.ttl", b" " * size) for size in (2**20, 2**23))
    assert [api.post(f"{ONTOLOGY}imports/", {"file": f}, format="multipart").status_code for f in files] == [202, 400]
    stored = ImportRun.objects.get().stored_as
    ImportRun.objects.update(created_at=timezone.now() - timedelta(days=8))
    uploads.forget_old()
    assert not default_storage.exists(stored) and not ImportRun.objects.exists()


def test_an_export_has_one_concept_with_both_names(food, api):
    graph = rdflib.Graph().parse(data=api.get(f"{ONTOLOGY}export/", HTTP_ACCEPT="text/turtle").content, format="turtle")
    assert {(str(name), name.language) for name in graph.objects(rdflib.URIRef(food["Rice"].uri), SKOS.prefLabel)} == {
        ("Rice", "en"),
        ("ข้าว", "th"),
    }


def test_the_inbox_and_health_checks_are_in_the_api(food, api):
    resolve_tags(["wild rice", "Foods"])
    assert api.get(f"{ONTOLOGY}inbox/").json()["results"][0]["is_pending"]
    run_jobs()
    (finding,) = api.get(f"{ONTOLOGY}health/duplicates/findings/").json()["results"]
    assert api.post(f"{ONTOLOGY}health/duplicates/fix/", {"findings": {finding["key"]: ""}}).json()["change"]
    (entry,) = api.get(f"{ONTOLOGY}inbox/").json()["results"]
    assert (
        api.post(f"{ONTOLOGY}inbox/decide/", {"decisions": [{"entry": entry["id"], "action": "accept"}]}).json()["done"]
        == 1
    )
    assert ("wild rice", "Rice") in edges()
    assert {check["name"]: check["findings"] for check in api.get(f"{ONTOLOGY}health/").json()}["unplaced"] == 0


@pytest.mark.parametrize(("media_type", "syntax"), [("text/turtle", "turtle"), ("application/ld+json", "json-ld")])
def test_a_concepts_address_answers_in_rdf(food, client, media_type, syntax):
    assert client.get("/tags/rice/", HTTP_ACCEPT="text/html,*/*;q=0.8")["Content-Type"].startswith("text/html")
    response = client.get("/tags/rice/", HTTP_ACCEPT=f"{media_type}, text/html;q=0.5")
    assert response["Content-Type"].startswith(media_type) and "Accept" in response["Vary"]
    graph = rdflib.Graph().parse(data=response.content, format=syntax)
    assert str(graph.value(rdflib.URIRef(food["Rice"].uri), SKOS.narrower)) == food["Jasmine rice"].uri


def test_sparql_follows_the_protocol(food, api_for, reader):
    api, query = api_for(reader), "SELECT ?depth { <http://example.org/jasmine> tagvine:depth ?depth }"
    answers = [
        api.get(SPARQL, {"query": query}),
        api.post(SPARQL, query, content_type="application/sparql-query"),
        api.post(SPARQL, f"query={query}", content_type="application/x-www-form-urlencoded"),
    ]
    assert [answer.json()["results"]["bindings"][0]["depth"]["value"] for answer in answers] == ["2"] * 3
    assert api.get(SPARQL, {"query": query}, HTTP_ACCEPT="text/csv").content == b"depth\r\n2\r\n"
    assert api.get(SPARQL, {"query": "DESCRIBE <http://example.org/rice>"})["Content-Type"].startswith("text/turtle")
    for refused in (
        {},
        {"query": "nonsense"},
        {"update": "CLEAR ALL"},
        {"query": query, "default-graph-uri": "urn:x:g"},
    ):
        assert api.get(SPARQL, refused).status_code == 400
    assert api_for(None).get(SPARQL, {"query": query}).status_code == 401


def test_every_example_query_finds_something(food, client_for, reader):
    for _title, query in EXAMPLES:
        page = client_for(reader).get("/studio/sparql/", {"query": query}).context
        assert page.get("rows") or "example.org" in page["text"]


def test_the_example_queries_list_every_concept(api, load):
    rice = api.post(CONCEPTS, {"name": "Rice"}).json()
    assert rice["labels"] == [{"kind": "preferred", "language": "en", "text": "Rice"}]
    api.patch(f"{CONCEPTS}{rice['id']}/", {"labels": [*rice["labels"], {"text": "ข้าว"}]})
    api.post(CONCEPTS, {"name": "ส้มตำ", "is_domain": True})
    load("name,label@th,label@fr\nTea,ชา,\nแกง,,\n,,Pain\n", "untagged.csv")

    def get_rows(index, *variables):
        bindings = api.get(SPARQL, {"query": EXAMPLES[index][1]}).json()["results"]["bindings"]
        return sorted(tuple(row.get(name, {}).get("value", "") for name in variables) for row in bindings)

    assert get_rows(0, "name") == get_rows(1, "name") == [("Pain",), ("Rice",), ("Tea",), ("ส้มตำ",), ("แกง",)]
    assert get_rows(2, "concepts") == [("0",)]
    assert get_rows(3, "english", "thai") == [("", ""), ("", "ส้มตำ"), ("", "แกง"), ("Rice", "ข้าว"), ("Tea", "ชา")]
