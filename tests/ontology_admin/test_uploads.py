"""Encodings and sheets through the command, the API and the page, and the check of an import against its preview."""

import io

import pytest
import xlsxwriter
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from ontology_admin.changes.undo import undo
from ontology_admin.editing import update_concept
from ontology_admin.models import Concept
from tests.ontology_admin.files import FOOD, PREFIXES, rdf_xml, write
from tests.support.jobs import run_jobs

IMPORTS = "/api/v1/ontology/imports/"
FILES = {
    "a.csv": "name,parent\nЧай,\n",
    "a.txt": "Чай\n",
    "a.ttl": PREFIXES + ':a skos:prefLabel "Чай" .',
    "a.rdf": rdf_xml("Чай"),
    "a.jsonld": '{"@id": "urn:x:a", "http://www.w3.org/2004/02/skos/core#prefLabel": "Чай"}',
}


def get_names():
    return sorted(Concept.objects.values_list("name", flat=True))


def build_workbook():
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        for title, name in (("Drinks", "Tea"), ("Grains", "Rice")):
            book.add_worksheet(title).write_column(0, 0, ["name", name])
    return stream.getvalue()


def upload(api, name, content, **fields):
    return api.post(IMPORTS, {"file": SimpleUploadedFile(name, content), **fields}, format="multipart")


@pytest.mark.parametrize("name", FILES)
def test_the_command_requires_an_encoding_unless_the_file_is_unicode(db, tmp_path, name):
    path = write(tmp_path, name, FILES[name].encode("cp1251"))
    with pytest.raises(CommandError, match=r"(?s)line \d+ is not UTF-8.*--encoding windows-1251[^\n]*Чай"):
        call_command("import_ontology", path)
    call_command("import_ontology", path, "--encoding", "windows-1251")
    call_command("import_ontology", write(tmp_path, name, FILES[name].encode("utf-16")))
    assert get_names() == ["Чай"]


def test_an_xml_declaration_selects_the_encoding(load):
    load(rdf_xml("Чай").replace('"1.0"', '"1.0" encoding="KOI8-R"').encode("koi8-r"), "a.rdf")
    assert get_names() == ["Чай"]


def test_the_command_requires_a_sheet_and_reports_the_others(db, tmp_path):
    path = write(tmp_path, "a.xlsx", build_workbook())
    with pytest.raises(CommandError, match="--sheet Grains"):
        call_command("import_ontology", path)
    call_command("import_ontology", path, "--sheet", "Grains", stdout=(output := io.StringIO()))
    assert get_names() == ["Rice"] and "left out: “Drinks”" in output.getvalue()


@pytest.mark.parametrize(
    ("name", "option", "value", "expected"),
    [("a.csv", "encoding", "windows-1251", "Чай"), ("a.xlsx", "sheet", "Grains", "Rice")],
)
def test_the_api_returns_the_choices_and_accepts_one(api_for, editor, name, option, value, expected):
    api, content = api_for(editor), FILES[name].encode("cp1251") if name in FILES else build_workbook()
    response = upload(api, name, content)
    assert (response.status_code, response.json()["option"]) == (400, option)
    assert value in [choice["value"] for choice in response.json()["choices"]]
    assert upload(api, name, content, **{option: "unknown"}).status_code == 400
    url = f"{IMPORTS}{upload(api, name, content, **{option: value}).json()['id']}/"
    run_jobs()
    api.post(f"{url}confirm/")
    run_jobs()
    assert get_names() == [expected]


def test_the_page_keeps_the_upload_and_imports_only_the_previewed_sheet(client_for, editor):
    client = client_for(editor)
    url = client.post("/studio/ontology/files/", {"file": SimpleUploadedFile("a.xlsx", build_workbook())}).url

    def submit(**fields):
        client.post(url, fields)
        run_jobs("ontology.import")
        return client.get(url)

    run_jobs()
    assert "2 rows: name" in client.get(url).text
    stale_version = submit(sheet="Drinks").context["run"].report["version"]
    assert 'name="sheet" value="Grains"' in submit(reset="").text
    version = submit(sheet="Grains").context["run"].report["version"]
    assert "changed since your preview" in submit(version=stale_version).text and not get_names()
    assert "Imported." in submit(version=version).text and get_names() == ["Rice"]
    assert "left out: “Drinks”" in client.get(url, {"skipped": ""}).text


def test_an_import_is_previewed_again_after_an_edit_and_follows_undo_and_redo(food, api_for, editor):
    api = api_for(editor)
    url = f"{IMPORTS}{upload(api, 'a.ttl', f'{FOOD} :tea a skos:Concept .'.encode()).json()['id']}/"

    def confirm():
        assert api.post(f"{url}confirm/", {"version": api.get(url).json()["report"]["version"]}).status_code == 202
        run_jobs("ontology.import_small")
        return api.get(url).json()

    run_jobs("ontology.import_small")
    update_concept(None, food["Rice"].pk, {"name": "Khao"})
    run = confirm()
    assert (run["state"], run["report"]["changed"], "Khao" in get_names()) == ("previewed", 1, True)
    reversal = undo(confirm()["change"], None)
    assert api.get(url).json()["state"] == "undone"
    undo(reversal.pk, None)
    assert api.get(url).json()["state"] == "done"
