import pytest

from surveys.erasing.deletion import delete_respondent
from surveys.importing import uploads
from surveys.meanings import choose_meaning
from surveys.models import Cut, Question, Survey, WordChoice
from surveys.question_editing import EditIntent
from surveys.questionnaires import save_question, save_survey
from surveys.respondents import search_respondents
from surveys.segmenting import computing
from surveys.segmenting.runs import rename_segment
from tests.support.jobs import run_jobs
from tests.surveys.inspection import compute_cut, find_text_locations, list_answers

WRITE_IN = "My neighbour drove me from the clinic"
HEADER = ["Timestamp", "Came by", "Saw"]
ROWS = [
    [f"2026-05-01 10:{minute:02}:00", ["Bus", "Car"][minute % 2], ["Birds", "Dunes;Birds", "Dunes"][minute % 3]]
    for minute in range(30)
]
WRITE_IN_ROW = ["2026-05-02 09:00:00", WRITE_IN, "Birds;a stranded porpoise"]


@pytest.fixture
def survey(db):
    return save_survey(Survey(title="Park visitors"))


@pytest.fixture
def read_public_form(survey, client_for, api_for):
    def read_public_form():
        Survey.objects.update(is_open=True)
        return (
            client_for(None).get(survey.form_path).text + api_for(None).get(f"/api/v1/survey-forms/{survey.code}/").text
        )

    return read_public_form


def test_a_write_in_never_reaches_the_form_and_is_erased_with_its_author(
    survey, import_rows, read_public_form, client_for, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        import_rows([HEADER, *ROWS, WRITE_IN_ROW])
    by = survey.questions.get(title="Came by")
    public = read_public_form()
    assert [text in public for text in ("Bus", "Dunes", "neighbour", "porpoise")] == [True, True, False, False]
    assert client_for(None).post(survey.form_path, {by.key: WRITE_IN}).status_code == 200
    assert list_answers(survey)[-1][by.key] == WRITE_IN
    compute_cut(survey, segments=2)
    assert find_text_locations("porpoise") == {"surveys_question", "surveys_cut"}
    delete_respondent(survey.respondents.latest("pk"))
    assert find_text_locations("neighbour") | find_text_locations("porpoise") == set()
    with django_capture_on_commit_callbacks(execute=True):
        assert import_rows([HEADER, *ROWS, WRITE_IN_ROW]).added == 0
    assert find_text_locations("neighbour") == set()


def test_a_write_in_does_not_join_the_analysts_question_or_a_scale(survey, ask, import_rows, read_public_form):
    ask("Came by", "single", ["Bus", "Car", "Ferry"])
    ages = [*["18-29", "30-44", "45-60"] * 10, "61 and recently widowed"]
    import_rows([[*HEADER, "Age"], *([*row, age] for row, age in zip([*ROWS, WRITE_IN_ROW], ages, strict=True))])
    assert survey.questions.get(title="Age").kind == "scale"
    assert [text in read_public_form() for text in ("Ferry", "neighbour", "widowed")] == [True, False, False]


def test_an_open_ended_column_read_as_a_choice_stays_off_the_form(survey, import_rows, read_public_form, client_for):
    towns = [*["Leeds"] * 6, *["York"] * 6, "Hull", "Ely", "Rye", "Bath"]
    import_rows([["Town"], *([town] for town in towns)], {0: {"kind": "single"}})
    assert "Leeds" not in read_public_form()
    assert "Leeds" not in client_for(None).post(survey.form_path, {survey.questions.get().key: "x"}).text


def test_the_header_decides_where_it_names_boxes_or_marks_a_column_as_typed(survey, import_rows):
    header = [["Respondent ID", "Saw", "", "Home town"], ["", "Birds", "Seals", "Open-Ended Response"]]
    rows = [[1_000 + index, "Birds", "" if index else "Seals", ["Leeds", "York"][index % 2]] for index in range(20)]
    import_rows([*header, *rows], {2: {"kind": "single"}})
    assert [(question.options, question.is_asked) for question in survey.questions.all()[1:]] == [
        (["Birds", "Seals"], True),
        ([], False),
    ]


def test_the_analyst_can_list_or_merge_an_imported_answer(survey, import_rows, client_for, analyst):
    import_rows(
        [HEADER, *ROWS, ["2026-05-02 09:00:00", "Tram", "Birds"], ["2026-05-02 09:01:00", "my own car", "Birds"]]
    )
    by = survey.questions.get(title="Came by")
    ids = {option.text: option.id for option in by.get_options()}
    fields = {"title": by.title, "kind": "single", "options": "Bus\nCar", "is_asked": "on"}
    fields |= {f"unlisted-{ids['Tram']}": "list", f"unlisted-{ids['my own car']}": ids["Car"]}
    assert client_for(analyst).post(f"/studio/surveys/{survey.pk}/questions/{by.pk}/", fields).status_code == 302
    assert [answers[by.key] for answers in list_answers(survey)[-2:]] == ["Tram", "Car"]
    for respondent in survey.respondents.order_by("-pk")[:2]:
        delete_respondent(respondent)
    by.refresh_from_db()
    assert (by.options, by.unlisted_options) == (["Bus", "Car", "Tram"], [])


def test_a_draft_question_forgets_a_removed_option_and_never_reuses_its_id(ask):
    by = ask("By", "single", ["Bus", "Car", "Ferry"])
    for options in (["Bus", "Car"], ["Bus", "Car", "Tram"]):
        by.options = options
        save_question(by)
    assert [(option.id, option.text) for option in by.get_options()] == [(1, "Bus"), (2, "Car"), (4, "Tram")]


def test_a_text_that_someone_else_also_gave_stays(survey, ask, starter):
    why, other = ask("Why", "word"), save_survey(Survey(title="Other"))
    first, second = (survey.respondents.create(answers={why.key: text}) for text in ("Zorbing", "zorbing"))
    elsewhere = other.respondents.create(
        answers={save_question(Question(survey=other, title="Why", kind="word")).key: "zorbing"}
    )
    choose_meaning(survey, "zorbing", None)
    remaining = []
    for respondent in (first, second, elsewhere):
        delete_respondent(respondent)
        remaining.append(WordChoice.objects.count())
    assert remaining == [1, 1, 0]


def test_erasure_spares_unrelated_previews_and_names(survey, import_rows, as_upload, client_for, analyst):
    import_rows([HEADER, *ROWS, ["2026-05-02 09:00:00", "Beach", "Birds"]])
    rename_segment(cut := compute_cut(survey, segments=2), 1, "Beach families")
    unrelated = uploads.preview_upload(survey, as_upload([HEADER, *ROWS], "other.csv"))
    uploads.preview_upload(survey, as_upload([HEADER, ["2026-05-02 09:00:00", "Beach", "Birds"]], "again.csv"))
    path = f"/studio/surveys/{survey.pk}/respondents/{survey.respondents.latest('pk').pk}/"
    assert "“again.csv” held their answers" in client_for(analyst).post(path, follow=True).text
    assert list(survey.imports.filter(state="preview")) == [unrelated]
    assert Cut.objects.get(pk=cut.pk).names[0] == "Beach families"


def test_a_run_that_is_being_computed_stores_no_erased_or_corrected_text(survey, import_rows, monkeypatch):
    import_rows([HEADER, *ROWS, WRITE_IN_ROW])
    by, build_cut = survey.questions.get(title="Came by"), computing._cut

    def correct_option():
        by.options = ["Coach", "Car"]
        save_question(by, EditIntent("correction"))

    writes = [correct_option, lambda: delete_respondent(search_respondents(survey, "neighbour").get())]

    def build_cut_during_write(*arguments):
        cut = build_cut(*arguments)
        if writes:
            writes.pop()()
        return cut

    monkeypatch.setattr(computing, "_cut", build_cut_during_write)
    run_jobs("surveys.refresh")
    profile = str(Cut.objects.get().profile)
    assert [text in profile for text in ("Coach", "Bus", "neighbour")] == [True, False, False]
