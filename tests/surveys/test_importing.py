from datetime import date, timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from common.errors import ConflictError, InputError
from surveys import jobs, questionnaires
from surveys.erasing.deletion import delete_respondent
from surveys.importing import storing, uploads
from surveys.models import ImportedFile
from tests.support.jobs import run_jobs
from tests.surveys.inspection import list_answers

HEADER = ["Timestamp", "Age", "Came by"]
ROWS = [[f"5/{day}/2024 10:00:0{day % 10}", f"{20 + day}.0", ["Bus", "Car"][day % 2]] for day in range(1, 21)]


def titled(survey):
    titles = {question.key: question.title for question in survey.questions.all()}
    return [{titles[key]: answer for key, answer in answers.items()} for answers in list_answers(survey)]


def test_a_preview_stores_no_respondent_and_its_types_can_be_corrected(client_for, analyst, survey, as_upload):
    client = client_for(analyst)
    preview = client.post(f"/studio/surveys/{survey.pk}/imports/", {"file": as_upload([HEADER, *ROWS])}, follow=True)
    assert [column["kind"] for column in preview.context["file"].columns] == ["timestamp", "number", "single"]
    assert not survey.respondents.exists()
    client.post(preview.request["PATH_INFO"], {"kind0": "timestamp", "kind1": "skip", "kind2": "word"})
    run_jobs("surveys.import")
    assert [question.kind for question in survey.questions.all()] == ["timestamp", "word"]
    assert titled(survey)[0] == {"Timestamp": "2024-05-01 10:00:01", "Came by": "Car"}
    assert survey.respondents.earliest("pk").answered_at.date() == date(2024, 5, 1)


def test_a_later_wave_adds_only_its_new_rows_even_when_saved_another_way(survey, import_rows):
    import_rows([HEADER, *ROWS[:15]])
    again = [[by.upper(), age[:-2], time[:-3], ""] for time, age, by in ROWS[5:]]
    again[-1][-1] = "Yes"
    file = import_rows([["CAME BY", "age", "Timestamp", "Again?"], *again])
    assert (file.added, file.repeated, survey.respondents.count(), survey.questions.count()) == (5, 10, 20, 4)


def test_a_reworded_column_can_join_its_question(survey, import_rows):
    import_rows([HEADER, *ROWS[:15]])
    age = survey.questions.get(title="Age")
    file = import_rows([["Timestamp", "How old?", "Came by"], *ROWS], {1: {"question": age.pk}})
    assert (file.added, survey.questions.count(), titled(survey)[-1]["Age"]) == (5, 3, "40")


def test_a_response_finished_since_the_last_export_is_updated_but_row_numbers_are_no_identity(survey, import_rows):
    import_rows([["Response ID", "By", "Rate"], ["R_12345678", "Bus", ""]])
    import_rows([["Response ID", "By", "Rate"], ["R_12345678", "Bus", "Good"]])
    assert titled(survey) == [{"Response ID": "R_12345678", "By": "Bus", "Rate": "Good"}]
    assert [import_rows([["ID", "By"], ["1", by]]).added for by in ("Bus", "Car")] == [1, 1]


def test_a_deleted_respondent_does_not_come_back_and_the_file_is_gone(
    survey, import_rows, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        import_rows([HEADER, *ROWS])
    assert default_storage.listdir("surveys") == ([], [])
    delete_respondent(survey.respondents.earliest("pk"))
    assert (import_rows([HEADER, *ROWS]).added, survey.respondents.count()) == (0, 19)


@pytest.mark.parametrize("action", ["import", "discard", "delete_survey"])
def test_an_upload_is_deleted_after_a_storage_outage(
    survey, as_upload, monkeypatch, django_capture_on_commit_callbacks, action
):
    def raise_outage(name):
        raise ConnectionError(f"cannot delete {name}")

    file = uploads.preview_upload(survey, as_upload([HEADER, *ROWS]))
    with monkeypatch.context() as patch:
        patch.setattr(default_storage, "delete", raise_outage)
        with django_capture_on_commit_callbacks(execute=True):
            if action == "import":
                uploads.confirm_upload(file, {})
                run_jobs("surveys.import")
            elif action == "discard":
                uploads.discard_upload(file)
            else:
                questionnaires.delete_survey(survey)
    assert default_storage.exists(file.stored_as)
    run_jobs("storage.delete_file")
    assert default_storage.listdir("surveys") == ([], [])


def test_an_import_that_dies_halfway_ends_with_each_row_once(survey, as_upload, monkeypatch):
    calls, insert = iter([True, False, *[True] * 9]), storing.insert
    monkeypatch.setattr(storing, "CHUNK_ROWS", 6)
    monkeypatch.setattr(storing, "insert", lambda *rows: insert(*rows) if next(calls) else 1 / 0)
    uploads.confirm_upload(uploads.preview_upload(survey, as_upload([["By"], *[["Bus"], ["Car"]] * 10])), {})
    run_jobs("surveys.import", allow_failure=True)
    assert (survey.respondents.count(), survey.questions.count(), survey.imports.get().added) == (20, 1, 20)


def test_a_file_is_confirmed_once(survey, import_rows):
    with pytest.raises(ConflictError):
        uploads.confirm_upload(import_rows([HEADER, *ROWS]), {})


def test_a_forgotten_preview_is_discarded(survey, as_upload):
    old, new = (uploads.preview_upload(survey, as_upload([HEADER, *ROWS])) for _ in range(2))
    ImportedFile.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=8))
    jobs.discard_old_previews.enqueue()
    run_jobs("surveys.tidy")
    assert list(survey.imports.all()) == [new]


def test_a_bad_or_oversized_file_is_refused_by_name_and_nothing_is_kept(survey, as_upload, monkeypatch):
    with pytest.raises(InputError, match=r"wave\.csv: there are no answers"):
        uploads.preview_upload(survey, as_upload([HEADER], "wave.csv"))
    monkeypatch.setattr(questionnaires, "MAX_QUESTIONS", 2)
    with pytest.raises(InputError, match="at most 2 questions"):
        uploads.preview_upload(survey, as_upload([HEADER, *ROWS]))
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        uploads.preview_upload(survey, as_upload([HEADER, *ROWS]))
    assert not survey.imports.exists()
