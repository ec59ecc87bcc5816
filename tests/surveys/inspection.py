"""Reading back what a survey stores."""

from pathlib import Path

import orjson
from django.conf import settings
from django.db import connection

from surveys.respondents import AnswerDecoder
from surveys.segmenting.runs import Settings, request_run
from tests.support.jobs import run_jobs


def list_answers(survey):
    """Each respondent's answers as the API gives them, in order of arrival."""
    decoder = AnswerDecoder(survey.questions.all())
    stored = survey.respondents.order_by("pk").values_list("answers", flat=True)
    return orjson.loads(orjson.dumps(list(map(decoder.decode_answers, stored))))


def compute_cut(survey, **settings):
    run = request_run(survey, Settings(**settings))
    run_jobs("surveys.run")
    run.refresh_from_db()
    assert run.shown, run.error
    return run.shown


def get_overall_figures(cut, question):
    """The figures for everyone by row label, which is "" for a mean."""
    (compared,) = [entry for entry in cut.profile["questions"] if entry["key"] == question.key]
    return {row["label"]: round(row["overall"], 6) for row in compared["rows"]}


def find_text_locations(text):
    """The tables and stored files that contain `text`, which must be ASCII, in any letter case."""
    locations = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            if text.lower() in str(cursor.fetchall()).lower():
                locations.add(table)
    files = (path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file())
    return locations | {"stored file" for path in files if text.lower().encode() in path.read_bytes().lower()}
