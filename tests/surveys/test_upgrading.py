"""Rows as release 0.3.0 stored them, through the migrations."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from surveys.models import Survey
from surveys.question_editing import EditIntent
from surveys.questionnaires import save_question
from tests.surveys.inspection import compute_cut, find_text_locations, get_overall_figures, list_answers

WRITE_IN, LEFTOVER = "My neighbour drove me", "Ambulance from the clinic"


@pytest.fixture
def released_models(transactional_db):
    """Rebuild the app's tables at its first migration. The data migration has no reverse."""
    with connection.schema_editor() as editor:
        for table in connection.introspection.table_names():
            if table.startswith("surveys_"):
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    MigrationRecorder(connection).migration_qs.filter(app="surveys").delete()
    state = MigrationExecutor(connection).migrate([("surveys", "0001_initial")])
    yield state.apps.all_models["surveys"]
    migrate_to_latest()


def migrate_to_latest():
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes("surveys"))


def test_an_upgrade_keeps_answers_and_takes_write_ins_off_the_form(released_models, client_for, api_for):
    old = released_models["survey"].objects.create(title="Arrivals", is_open=True)
    file = old.imports.create(name="a.csv", state="done", rows=23, added=23, question_count=3)
    old.erased.create(file=file, fingerprint=1)
    by = old.questions.create(title="By", heading="by", options=["Bus", "Car", WRITE_IN, LEFTOVER])
    own = old.questions.create(title="With", heading="with", options=["Dog", "Alone", "Family", "Choir"])
    rating = old.questions.create(
        title="Rating", kind="scale", options=["Poor", "Good", "Excellent", "Don't know"], former_options=["Excelent"]
    )
    keys = [str(question.pk) for question in (by, own, rating)]
    expected = [{keys[1]: "Alone", keys[2]: text} for text in ("Excelent", "Poor", "Don't know")]
    for answers in expected:
        old.respondents.create(answers=answers)
    for way, company in [*[("Bus", "Family"), ("Car", "Alone")] * 10, (WRITE_IN, "Dog"), ("BUS", "Family")]:
        expected.append({keys[0]: way, keys[1]: company})
        old.respondents.create(answers=expected[-1], file=file)
    old.settings = {"filters": [{"question": by.pk, "answers": ["Bus", WRITE_IN, LEFTOVER]}]}
    old.save()

    migrate_to_latest()

    survey = Survey.objects.get()
    assert list_answers(survey) == expected
    form = api_for(None).get(f"/api/v1/survey-forms/{survey.code}/").json()
    assert [question["options"] for question in form["questions"]] == [["Bus", "Car"], own.options, rating.options]
    assert "neighbour" not in client_for(None).get(survey.form_path).text
    assert find_text_locations(LEFTOVER) == set()
    by, _own, rating = survey.questions.all()
    by.options = ["Coach", "Car"]
    save_question(by, EditIntent("correction"))
    assert compute_cut(survey, **survey.settings).profile["respondents"] == 12
    assert get_overall_figures(compute_cut(survey, segments=1), rating) == {"": 2}
