import csv
import io
from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from surveys.engine.waves import exported_row
from surveys.erasing.deletion import delete_respondent
from surveys.exporting import export_response
from surveys.importing import uploads
from surveys.models import Respondent, Survey
from surveys.questionnaires import save_survey
from tests.support.jobs import run_jobs
from tests.surveys.inspection import list_answers


@pytest.fixture(autouse=True)
def answered(survey, ask, import_rows, settings):
    """Three respondents from the form, and two from a file."""
    settings.TIME_ZONE = "Asia/Bangkok"
    segment, note = ask("Segment", options=["Bus", "Car"]), ask("Note", "text")
    for days, words in enumerate(["=1+1", "- quiet", "'Tis fine"]):
        when = timezone.now().replace(microsecond=0) - timedelta(days=days)
        Respondent.objects.create(survey=survey, answers={segment.key: "Bus", note.key: words}, answered_at=when)
    import_rows([["Segment", "Note"], ["Car", "Far"], ["Car", "Near"]])


def exported(survey, extension="csv"):
    return b"".join(export_response(survey, None, extension).streaming_content)


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def bring(survey, content, extension="csv"):
    file = uploads.preview_upload(survey, SimpleUploadedFile(f"park.{extension}", content))
    uploads.confirm_upload(file, {})
    run_jobs("surveys.import")
    file.refresh_from_db()
    return file


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_an_export_adds_nothing_to_its_own_survey(survey, ask, extension):
    ask("Note", "text")  # two questions may share a title
    before = exported(survey)
    file = bring(survey, exported(survey, extension), extension)
    assert (file.added, file.repeated, exported(survey)) == (0, 5, before)
    assert file.notes == ["Rows that came from this survey are left as they are: 5."]


@pytest.mark.parametrize("day", ["03/02/2026", "2/3/2026"])
def test_one_days_export_is_known_however_a_spreadsheet_wrote_the_day(survey, day):
    survey.respondents.update(answered_at=datetime(2026, 2, 3, 5, tzinfo=UTC))
    content = exported(survey)
    assert content.count(b"2026-02-03") == 5
    assert bring(survey, content.replace(b"2026-02-03", day.encode())).added == 0


def test_an_export_brings_back_nobody_who_was_deleted_since(survey):
    content = exported(survey)
    for respondent in list(survey.respondents.all()):
        delete_respondent(respondent)
    assert bring(survey, content).added == 0


def test_rows_typed_below_an_export_are_added_once(survey, import_rows):
    header, *rows = rows_of(exported(survey))
    saved = [header, *([number, time[:-3], *rest] for number, time, *rest in rows), ["", "", "Car", "New", "", ""]]
    assert [import_rows(saved).added for _ in range(2)] == [1, 0]
    assert survey.questions.count() == 2


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_an_export_fills_another_survey_with_the_same_answers_and_times(survey, extension):
    copy = save_survey(Survey(title="Copy"))
    assert bring(copy, exported(survey, extension), extension).added == 5
    assert [row[1:] for row in rows_of(exported(copy))] == [row[1:] for row in rows_of(exported(survey))]
    note = copy.questions.get(title="Note").key
    assert [answers[note] for answers in list_answers(copy)[:3]] == ["=1+1", "- quiet", "'Tis fine"]


def test_the_columns_may_have_been_moved(survey, import_rows):
    assert import_rows([[*row[2:4], *row[:2], *row[4:]] for row in rows_of(exported(survey))]).added == 0


def test_other_segments_do_not_make_a_row_new(survey):
    copy, content = save_survey(Survey(title="Copy")), exported(survey)
    bring(copy, content)
    assert bring(copy, content.replace(b",,\r\n", b",1,Drivers\r\n")).added == 0


def test_the_same_numbers_from_another_site_are_other_people(survey, import_rows):
    header, *rows = rows_of(exported(survey))
    assert import_rows([header, *([row[0], "2020-05-01 10:00:00", *row[2:]] for row in rows)]).added == 5


@pytest.mark.parametrize("zone_name", ["America/New_York", "Asia/Kathmandu", "UTC"])
def test_a_time_zone_change_adds_no_row_and_restores_no_deleted_respondent(survey, settings, zone_name):
    content = exported(survey)
    delete_respondent(survey.respondents.earliest("pk"))
    settings.TIME_ZONE = zone_name
    delete_respondent(survey.respondents.latest("pk"))
    assert bring(survey, content).added == 0
    for respondent in list(survey.respondents.all()):
        delete_respondent(respondent)
    assert bring(survey, content).added == 0


def test_a_deletion_hashed_in_local_time_is_recognised_after_a_time_zone_change(survey, settings):
    content = exported(survey)
    number, time, *_ = rows_of(content)[1]
    survey.respondents.filter(pk=number).delete()
    survey.erased.create(source=exported_row(number, time))
    settings.TIME_ZONE = "Europe/Prague"
    assert bring(survey, content).added == 0


def test_another_sites_row_that_matches_in_another_time_zone_by_chance_is_added(survey, import_rows):
    survey.respondents.update(answered_at=datetime(2026, 2, 13, 5, tzinfo=UTC))
    header, *rows = rows_of(exported(survey))
    foreign_rows = [[row[0], f"2026-02-13 13:0{minute}:00", *row[2:]] for minute, row in enumerate(rows)]
    assert import_rows([header, *foreign_rows]).added == 5
