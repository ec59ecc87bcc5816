import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ontology_admin import starter_ontology
from surveys.demo import add_sample_survey
from surveys.importing import uploads
from surveys.models import Question, Survey
from surveys.questionnaires import save_question, save_survey
from tests.support.jobs import run_jobs


@pytest.fixture
def survey(db):
    return save_survey(Survey(title="Park visitors", is_open=True))


@pytest.fixture
def ask(survey):
    def ask(title, kind="single", options=(), **fields):
        return save_question(Question(survey=survey, title=title, kind=kind, options=list(options), **fields))

    return ask


@pytest.fixture
def as_upload():
    def as_upload(rows, name="export.csv"):
        csv.writer(text := io.StringIO()).writerows(rows)
        return SimpleUploadedFile(name, text.getvalue().encode())

    return as_upload


@pytest.fixture
def import_rows(survey, as_upload):
    def import_rows(rows, corrections=None):
        file = uploads.preview_upload(survey, as_upload(rows))
        uploads.confirm_upload(file, corrections or {})
        run_jobs("surveys.import")
        file.refresh_from_db()
        return file

    return import_rows


@pytest.fixture
def starter(db):
    starter_ontology.install()


@pytest.fixture
def sample(starter):
    """The demo's survey, segmented."""
    sample = add_sample_survey()
    run_jobs("surveys.refresh", "surveys.compare")
    return sample
