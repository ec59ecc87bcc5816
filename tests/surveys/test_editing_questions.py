import csv
import io
import re

import pytest

from surveys import jobs
from surveys.answering import AnswerForm
from surveys.engine.clustering.skipping import skipped_sections
from surveys.engine.options.edits import is_typo_correction
from surveys.exporting import export_response
from surveys.importing import uploads
from surveys.models import Survey
from surveys.questionnaires import save_survey
from surveys.segmenting.study import Study
from tests.support.jobs import run_jobs
from tests.surveys.inspection import compute_cut, get_overall_figures, list_answers


@pytest.fixture
def send(survey):
    def send(answers, count=1, version=""):
        for _ in range(count):
            form = AnswerForm(survey, {question.key: value for question, value in answers.items()}, version)
            assert form.is_valid(), form.errors
            form.save()

    return send


@pytest.fixture
def edit(api_for, analyst, survey):
    api = api_for(analyst)

    def edit(question, status=200, **fields):
        response = api.patch(f"/api/v1/surveys/{survey.pk}/questions/{question.pk}/", fields)
        assert response.status_code == status, response.text
        return response.json()

    return edit


def read_export(survey):
    content = b"".join(export_response(survey, None, "csv").streaming_content)
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def read_version(page):
    return re.search(r'name="version" value="([^"]+)"', page.text)[1]


def test_correcting_a_typo_moves_no_figure_and_relabels_stored_cuts(survey, ask, send, edit, api_for, analyst):
    rating, by = ask("Rating", "scale", ["Poor", "Good", "Excelent"]), ask("By", "single", ["Trian", "Car"])
    send({rating: "Excelent", by: "Trian"}, 12)
    send({rating: "Poor", by: "Car"}, 8)
    cut = compute_cut(survey, segments=2)
    filtered = compute_cut(survey, segments=1, filters=[{"question": by.pk, "answers": ["Trian", "Car"]}])
    run_jobs("surveys.refresh")
    edit(rating, options=["Poor", "Good", "Excellent"])
    edit(by, options=["Train", "Car"])
    assert not jobs.refresh_survey.rows(survey.pk).filter(state="waiting").exists()
    cut.refresh_from_db()
    assert cut.names[0] == "Rating: high · Train"
    for one in (cut, compute_cut(survey, segments=2)):
        assert get_overall_figures(one, rating) == {"": 2.2}
        assert get_overall_figures(one, by) == {"Train": 0.6, "Car": 0.4}
    run = api_for(analyst).get(f"/api/v1/surveys/{survey.pk}/runs/{filtered.run_id}/").json()
    assert run["settings"]["filters"] == [{"question": by.pk, "answers": ["Train", "Car"]}]
    assert read_export(survey)[1][2:4] == ["Excellent", "Train"]


def test_a_file_with_the_old_wording_joins_the_corrected_question(survey, ask, send, edit, import_rows):
    by = ask("Came bye", "single", ["Trian", "Car"])
    send({by: "Trian"})
    edit(by, title="Came by", options=["Train", "Car"], change="correction")
    import_rows([["Came bye"], ["Trian"], ["Train"]])
    assert list_answers(survey) == [{by.key: "Train"}] * 3


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Trian", "Train", True),
        ("how did you come", "How did you come?", True),
        ("Very satisifed", "Very satisfied", True),
        ("รถไฟฟา", "รถไฟฟ้า", True),
        ("Likely", "Unlikely", False),
        ("Car", "Bar", False),
        ("Visits in 2025", "Visits in 2026", False),
        ("<18", ">18", False),
        ("Did you enjoy it?", "Did you not enjoy it?", False),
    ],
)
def test_only_a_small_slip_counts_as_a_typo(old, new, expected):
    assert is_typo_correction(old, new) is expected


def test_a_replaced_option_needs_a_choice_and_either_one_is_honored(survey, ask, send, edit):
    by = ask("By", "single", ["Bus", "Car"])
    send({by: "Bus"})
    refusal = edit(by, 400, options=["Coach", "Car"])
    assert (refusal["option"], [choice["value"] for choice in refusal["choices"]]) == ("change", ["correction", "new"])
    edit(by, options=["Coach", "Car"], change="correction")
    assert edit(by, options=["Ferry", "Car"], change="new")["unlisted_options"] == ["Coach"]
    assert list_answers(survey) == [{by.key: "Coach"}]
    assert edit(by, corrections={"Coach": "Car"})["unlisted_options"] == []
    assert list_answers(survey) == [{by.key: "Car"}]
    edit(by, 400, corrections={"Tram": "Car"})


def test_an_added_option_counts_only_among_those_who_were_offered_it(survey, ask, send, edit, import_rows):
    saw, by = ask("Saw", "multiple", ["Birds", "Dunes"]), ask("By", "single", ["Bus", "Car"])
    send({saw: ["Birds"], by: "Bus"}, 10)
    send({saw: ["Dunes"], by: "Car"}, 10)
    edit(saw, options=["Birds", "Seals", "Dunes"])
    edit(by, options=["Bus", "Car", "Ferry"])
    send({saw: ["Birds", "Seals"], by: "Ferry"}, 3)
    send({saw: ["Dunes"], by: "Car"})
    cut = compute_cut(survey, segments=2)
    assert get_overall_figures(cut, saw)["Seals"] == get_overall_figures(cut, by)["Ferry"] == 0.75
    (seals,) = [feature for feature in Study.of(survey, {}).features if "Seals" in feature.labels]
    assert seals.codes.tolist() == [-1] * 20 + [1, 1, 1, 0]
    assert not any("Seals" in name or "Ferry" in name for name in cut.names)
    rows = read_export(survey)
    assert [row[2:4] for row in (rows[0], rows[1], rows[-1])] == [
        ["Saw", "Saw (not offered)"],
        ["Birds", "Seals"],
        ["Dunes", ""],
    ]
    assert (import_rows(rows).added, survey.questions.count()) == (0, 2)


def test_an_export_tells_another_survey_who_was_not_offered_an_option(survey, ask, send, edit, as_upload):
    saw = ask("Saw", "multiple", ["Birds", "Dunes"])
    send({saw: ["Birds", "Dunes"]}, 6)
    send({saw: ["Dunes"]}, 6)
    edit(saw, options=["Birds", "Dunes", "Seals"])
    send({saw: ["Birds", "Seals"]}, 6)
    send({saw: ["Birds"]}, 2)
    copy = save_survey(Survey(title="Copy"))
    file = uploads.preview_upload(copy, as_upload(read_export(survey)))
    uploads.confirm_upload(file, {2: {"kind": "multiple"}})
    run_jobs("surveys.import")
    assert get_overall_figures(compute_cut(copy, segments=1), copy.questions.get())["Seals"] == 0.75


def test_an_option_that_a_later_wave_adds_was_not_offered_to_the_earlier_one(survey, import_rows):
    for day, cells in ((1, ["Birds", "Dunes;Birds", "Dunes"]), (2, ["Birds;Seals", "Seals;Dunes", "Dunes"])):
        rows = [[f"2026-05-0{day} 10:{minute:02}:00", cells[minute % 3]] for minute in range(24)]
        import_rows([["Timestamp", "Saw"], *rows])
    saw = survey.questions.get(title="Saw")
    assert get_overall_figures(compute_cut(survey, segments=1), saw)["Seals"] == round(2 / 3, 6)


def test_questions_added_later_are_not_a_skipped_section(survey, ask, send):
    by = ask("By", "single", ["Bus", "Car"])
    for option in by.options:
        send({by: option}, 5)
    later = [ask(f"Later {index}", "single", ["Yes", "No"]) for index in range(3)]
    for option in ("Yes", "No"):
        send(dict.fromkeys(later, option) | {by: "Bus"}, 5)
    assert skipped_sections(Study.of(survey, {}).features) == []
    send({by: "Car"}, 5)
    (section,) = skipped_sections(Study.of(survey, {}).features)
    assert section.codes.tolist() == [-1] * 10 + [0] * 10 + [1] * 5


def test_a_reworded_question_is_a_correction_or_a_new_question(survey, ask, send, edit, client_for, analyst):
    food, age = ask("Rate the food", "scale", ["Poor", "Good"]), ask("Age", "number")
    send({food: "Good"})
    assert edit(food, 400, title="Rate the rooms")["option"] == "change"
    assert edit(food, title="Rate our food", change="correction")["id"] == food.pk
    rooms = edit(food, title="Rate the rooms", change="new")
    assert [(question.title, question.is_asked) for question in survey.questions.all()] == [
        ("Rate the rooms", True),
        ("Rate our food", False),
        (age.title, True),
    ]
    assert (rooms["id"] != food.pk, read_export(survey)[1][2:4]) == (True, ["", "Good"])
    page = client_for(analyst).get(f"/studio/surveys/{survey.pk}/respondents/{survey.respondents.get().pk}/")
    assert page.text.count("Not asked") == 1


def test_a_form_opened_before_edits_is_read_as_it_was_shown(survey, ask, edit, client_for, api_for):
    by, saw = ask("By", "single", ["Bus", "Car"]), ask("Saw", "multiple", ["Birds"])
    visitor, path = client_for(None), f"/api/v1/survey-forms/{survey.code}/"
    page_version, api_version = read_version(visitor.get(survey.form_path)), api_for(None).get(path).json()["version"]
    edit(by, corrections={"Bus": "Car", "Car": "Bus"})
    edit(saw, options=["Birds", "Seals"])
    ask("Bought", "multiple", ["Maps"], is_required=True)
    answers = {by.key: "Bus", saw.key: ["Birds"]}
    assert visitor.post(survey.form_path, answers | {"version": page_version}).status_code == 302
    assert api_for(None).post(f"{path}answers/", {"answers": answers, "version": api_version}).status_code == 204
    assert list_answers(survey) == [{by.key: "Car", saw.key: ["Birds"]}] * 2
    assert survey.question_sets.get().option_ids == {by.key: [1, 2], saw.key: [1]}
    assert "required" in visitor.post(survey.form_path, answers | {"version": f"x{page_version}"}).text


def test_an_answer_to_a_question_that_became_another_is_shown_again(survey, ask, edit, client_for):
    question, visitor = ask("Your age", "number"), client_for(None)
    answers = {question.key: "41", "version": read_version(visitor.get(survey.form_path))}
    edit(question, title="Nights here")
    page = visitor.post(survey.form_path, answers)
    assert ("This question changed" in page.text, survey.respondents.count()) == (True, 0)
    edit(question, title="Nights spent here", change="correction")
    assert visitor.post(survey.form_path, {question.key: "2", "version": read_version(page)}).status_code == 302


def test_an_edit_made_meanwhile_is_not_overwritten_unseen(survey, ask, edit, client_for, analyst):
    by, client = ask("By", "single", ["Bus", "Car"]), client_for(analyst)
    path = f"/studio/surveys/{survey.pk}/questions/{by.pk}/"
    fields = {"title": "Came by", "kind": "single", "options": "Bus\nCar", "version": read_version(client.get(path))}
    edit(by, options=["Bus", "Car", "Ferry"])
    edit(by, 409, title="Other", version=fields["version"])
    conflict = client.post(path, fields)
    assert ("Bus · Car · Ferry" in conflict.text, survey.questions.get().title) == (True, "By")
    assert client.post(path, fields | {"version": read_version(conflict)}).status_code == 302


def test_an_old_settings_page_does_not_reopen_a_closed_form(survey, client_for, analyst):
    Survey.objects.update(is_open=False)
    fields = {"title": "Renamed", "is_open": "on", "taxonomy": "ontology"}
    shown = {"initial-title": survey.title, "initial-is_open": "True", "initial-taxonomy": "ontology"}
    client_for(analyst).post(f"/studio/surveys/{survey.pk}/sharing/", fields | shown)
    assert list(Survey.objects.values_list("title", "is_open")) == [("Renamed", False)]


def test_dont_know_has_no_score_unless_the_analyst_gives_it_one(survey, ask, send, edit):
    rating = ask("Rating", "scale", ["Poor", "Fair", "Good", "Don't know"])
    for answer in ("Poor", "Good", "Don't know"):
        send({rating: answer}, 2)
    assert get_overall_figures(compute_cut(survey, segments=1), rating) == {"": 2}
    assert edit(rating, off_scale=[])["off_scale"] == []
    assert get_overall_figures(compute_cut(survey, segments=1), rating) == {"": round(8 / 3, 6)}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["0", "5", "10", "N/A"], ["N/A"]),
        (["Dont knw", "Poor", "Good", "9 - Don’t know / Not sure"], ["Dont knw", "9 - Don’t know / Not sure"]),
        (["Poor", "Good", "No opinion", "Prefer not to say"], ["No opinion", "Prefer not to say"]),
        (["น้อย", "มาก", "ไม่ทราบ"], ["ไม่ทราบ"]),
        (["Disagree", "Not sure", "Agree"], []),
        (["Not sure", "Fairly sure", "Very sure"], []),
        (["Not at all", "Know a little", "Know it well"], []),
    ],
)
def test_non_responses_are_off_a_new_scale(ask, options, expected):
    assert ask("Rating", "scale", options).off_scale == expected


def test_a_removed_step_and_a_labeled_number_keep_their_scores(survey, ask, send, edit):
    rating = ask("Rating", "scale", ["0", "5", "10"])
    for answer in rating.options:
        send({rating: answer})
    edit(rating, options=["0 (awful)", "5", "10 (perfect)"], change="correction")
    edit(rating, options=["0 (awful)", "5"])
    assert get_overall_figures(compute_cut(survey, segments=1), rating) == {"": 5}
