import pytest

from common.errors import ConflictError
from surveys.erasing.deletion import delete_respondent
from surveys.importing import storing, uploads
from surveys.importing.undoing import undo_import
from surveys.segmenting.runs import pin
from tests.support.jobs import run_jobs
from tests.surveys.inspection import compute_cut, find_text_locations, list_answers

HEADER = ["Timestamp", "Age", "Came by"]


def build_rows(day, options=("Bus", "Car")):
    return [[f"2026-05-{day:02} 10:{minute:02}:00", 20 + minute * 3, options[minute % 2]] for minute in range(12)]


@pytest.mark.parametrize("is_stored_between", [False, True])
def test_two_previews_with_one_header_share_their_questions(survey, as_upload, is_stored_between):
    for file in [uploads.preview_upload(survey, as_upload([HEADER, *build_rows(day)])) for day in (1, 2)]:
        uploads.confirm_upload(file, {})
        if is_stored_between:
            run_jobs("surveys.import")
    run_jobs("surveys.import")
    assert [question.title for question in survey.questions.all()] == HEADER
    assert [len(answers) for answers in list_answers(survey)] == [3] * 24


def test_undo_removes_only_what_the_file_added(
    survey, ask, import_rows, api_for, analyst, django_capture_on_commit_callbacks
):
    by = ask("Came by", "single", ["Bus", "Car"])
    import_rows([HEADER, *build_rows(1)])
    before = list_answers(survey)
    with django_capture_on_commit_callbacks(execute=True):
        wrong = import_rows([[*HEADER, "Pet"], *([*row, "axolotl"] for row in build_rows(2, ("Bus", "Zeppelin")))])
    pin(survey, cut := compute_cut(survey, segments=2))
    api, path = api_for(analyst), f"/api/v1/surveys/{survey.pk}/imports/{wrong.pk}/"
    assert api.options(f"{path}undo/").status_code == 200
    assert [api.post(f"{path}undo/").status_code for _ in range(2)] == [204, 409]
    run_jobs("surveys.forget", "surveys.refresh")
    cut.refresh_from_db()
    assert (api.get(path).json()["state"], list_answers(survey), cut.profile["respondents"]) == ("undone", before, 12)
    assert (survey.questions.count(), survey.questions.get(pk=by.pk).options) == (3, ["Bus", "Car"])
    assert find_text_locations("zeppelin") | find_text_locations("axolotl") == set()


def test_an_undone_file_can_be_imported_again_without_its_deleted_respondents(survey, import_rows):
    file = import_rows([HEADER, *build_rows(1)])
    delete_respondent(survey.respondents.first())
    undo_import(file)
    assert (survey.respondents.count(), survey.questions.count()) == (0, 0)
    assert import_rows([HEADER, *build_rows(1)]).added == 11


def test_a_preview_outlasts_the_undoing_of_the_import_that_made_its_questions(survey, import_rows, as_upload):
    first = import_rows([HEADER, *build_rows(1)])
    second = uploads.preview_upload(survey, as_upload([HEADER, *build_rows(2)]))
    undo_import(first)
    uploads.confirm_upload(second, {})
    run_jobs("surveys.import")
    assert (survey.respondents.count(), survey.questions.count()) == (12, 3)


def test_imports_that_share_rows_are_undone_last_first_and_updates_are_restored(survey, import_rows):
    header = ["Response ID", "By", "Rate"]
    first = import_rows([header, ["R_12345678", "Bus", ""]])
    before = list_answers(survey)
    second = import_rows([header, ["R_12345678", "Tram", "Good"], ["R_87654321", "Car", "Poor"]])
    with pytest.raises(ConflictError, match="Undo that import first"):
        undo_import(first)
    undo_import(second)
    assert list_answers(survey) == before
    undo_import(first)
    assert (survey.respondents.count(), survey.questions.count()) == (0, 0)


def test_an_import_can_be_undone_while_it_runs(survey, as_upload, monkeypatch):
    file, insert = uploads.preview_upload(survey, as_upload([HEADER, *build_rows(1)])), storing.insert
    monkeypatch.setattr(storing, "CHUNK_ROWS", 5)
    monkeypatch.setattr(storing, "insert", lambda *rows: (insert(*rows), undo_import(file)))
    uploads.confirm_upload(file, {})
    run_jobs("surveys.import")
    assert (survey.respondents.count(), survey.questions.count(), survey.imports.get().state) == (0, 0, "undone")
