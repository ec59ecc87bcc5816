import pytest

from common.tables import read_rows
from surveys import exporting
from surveys.models import Respondent, Survey
from surveys.segmenting.runs import current_cut, rename_segment
from tests.support.jobs import run_jobs


def addresses(survey):
    cut, respondent, question = current_cut(survey), survey.respondents.first(), survey.questions.first()
    pages = ["", "questions/", "sharing/", "qr.png", "imports/", "respondents/", "words/", "runs/", "runs/new/"]
    pages += [f"questions/{question.pk}/", f"respondents/{respondent.pk}/", f"cuts/{cut.pk}/", f"cuts/{cut.pk}/report/"]
    pages += ["respondents.csv", f"cuts/{cut.pk}/respondents.xlsx"]
    api = ["", "questions/", "respondents/", "imports/", "words/", "runs/", "export/", "qr/", f"cuts/{cut.pk}/"]
    return [f"/studio/surveys/{survey.pk}/{page}" for page in pages] + [
        f"/api/v1/surveys/{survey.pk}/{path}" for path in api
    ]


def test_only_analysts_and_admins_see_answers(sample, client_for, reader, editor, analyst, admin):
    for user, statuses in ((None, {302, 401}), (reader, {403}), (editor, {403}), (analyst, {200}), (admin, {200})):
        client = client_for(user)
        assert {client.get(address).status_code for address in addresses(sample)} == statuses


def test_opening_the_dashboard_reads_only_the_typical_respondents(
    sample, client_for, analyst, django_assert_max_num_queries
):
    client = client_for(analyst)
    with django_assert_max_num_queries(14) as queries:
        client.get(sample.get_absolute_url())
    (query,) = [query["sql"] for query in queries if "surveys_respondent" in query["sql"]]
    assert " IN (" in query


@pytest.mark.parametrize(("extension", "formula"), [("csv", "'=1+1"), ("xlsx", "=1+1")])
def test_an_export_has_each_respondents_segment_and_no_formula(
    client_for, analyst, survey, import_rows, tmp_path, extension, formula
):
    import_rows([["Why", "Nights"], *[["=1+1", "12.5"], ["=1+1", "14"], ["เดินป่า", "-20"]] * 6])
    run_jobs("surveys.refresh")
    rename_segment(current_cut(survey), 1, "<b>Sums</b>")
    Respondent.objects.create(survey=survey, answers={})
    response = client_for(analyst).get(f"/studio/surveys/{survey.pk}/respondents.{extension}")
    (tmp_path / "export").write_bytes(response.getvalue())
    rows = read_rows(tmp_path / "export")
    assert rows[0] == ["respondent", "answered at", "Why", "Nights", "segment number", "segment"]
    assert (rows[1][2:], rows[3][2:4], rows[-1][2:]) == (
        [formula, "12.5", "1", "<b>Sums</b>"],
        ["เดินป่า", "-20"],
        [""] * 4,
    )
    assert "<b>Sums" not in client_for(analyst).get(survey.get_absolute_url()).text


def test_a_survey_too_large_for_xlsx_is_sent_to_csv(client_for, analyst, survey, import_rows, monkeypatch):
    monkeypatch.setattr(exporting, "MAX_XLSX_CELLS", 10)
    client, address = client_for(analyst), f"/studio/surveys/{survey.pk}/respondents"
    import_rows([["Why"], ["birds"], ["dunes"]])
    assert client.get(f"{address}.xlsx").status_code == 200
    Respondent.objects.create(survey=survey, answers={})
    assert "Export CSV instead" in client.get(f"{address}.xlsx").text
    assert client.get(f"{address}.csv").status_code == 200


def test_a_respondent_is_found_by_any_answer_and_deleted(client_for, analyst, survey, ask, import_rows):
    Respondent.objects.create(survey=survey, answers={ask("Name", "text").key: "สมชาย"})
    import_rows([["Name"], ["สมชาย"], ["Ann"]])
    client, listing = client_for(analyst), f"/studio/surveys/{survey.pk}/respondents/"
    found = list(client.get(listing, {"q": "สมชาย"}).context["page"])
    assert len(found) == 2
    client.post(f"{listing}{found[0].pk}/")
    assert survey.respondents.count() == 2


def test_the_api_covers_a_survey_from_its_questions_to_its_deletion(api_for, analyst, as_upload):
    api = api_for(analyst)
    base = f"/api/v1/surveys/{api.post('/api/v1/surveys/', {'title': 'Park'}).json()['id']}/"
    by = api.post(f"{base}questions/", {"title": "By", "kind": "single", "options": ["Bus", "Car"]}).json()
    api.post(f"{base}questions/", {"title": "Age", "kind": "number", "position": 0})
    assert [question["title"] for question in api.get(f"{base}questions/").json()] == ["Age", "By"]
    assert api.post(f"{base}respondents/", {"answers": {by["id"]: "Bus"}}).status_code == 201
    rows = [["By", "Age", "Pet"], *[["Bus", "20", "cat"], ["Car", "60", "dog"]] * 9]
    upload = api.post(f"{base}imports/", {"file": as_upload(rows)}, format="multipart").json()
    api.post(f"{base}imports/{upload['id']}/confirm/", {"corrections": [{"column": 2, "kind": "skip"}]})
    run_jobs("surveys.import")
    assert api.get(f"{base}imports/{upload['id']}/").json()["added"] == 18
    assert api.post(f"{base}runs/", {"weights": {"0": 1}}).status_code == 400
    run = api.post(
        f"{base}runs/", {"since": "2020-01-01", "filters": [{"question": by["id"], "answers": ["bus", "car"]}]}
    ).json()
    run_jobs("surveys.run")
    assert api.get(f"{base}runs/{run['id']}/").json()["state"] == "done"
    cut = api.post(f"{base}runs/{run['id']}/cut/", {"segments": 2}).json()
    assert [(segment["size"], segment["name"]) for segment in cut["segments"]] == [
        (10, "Bus · Age: low"),
        (9, "Car · Age: high"),
    ]
    api.post(f"{base}cuts/{cut['id']}/rename/", {"number": 2, "name": "Drivers"})
    api.post(f"{base}cuts/{cut['id']}/pin/")
    assert api.get(base).json()["pinned"] == cut["id"]
    assert api.get(f"{base}export/", HTTP_ACCEPT="text/csv").getvalue().count(b"Drivers") == 9
    assert api.delete(base).status_code == 204
    assert not Survey.objects.exists()
