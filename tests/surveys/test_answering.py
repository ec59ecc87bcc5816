import pytest

from common.errors import InputError
from surveys import answering, jobs, questionnaires
from surveys.models import Respondent
from surveys.question_editing import EditIntent
from tests.surveys.inspection import list_answers


def test_a_stranger_answers_every_kind_of_question(client_for, survey, ask):
    given = {
        ask("Age", "number").key: "41",
        ask("By", "single", ["Bus", "Car"]).key: "Bus",
        ask("Saw", "multiple", ["Birds", "Dunes"]).key: ["Birds", "Dunes"],
        ask("Rate", "scale", ["Poor", "Good"]).key: "Good",
        ask("Why", "word").key: "เดินป่า",
        ask("More", "text").key: "<b>Fine</b>",
    }
    page = client_for(None).post(survey.form_path, given, follow=True)
    assert "Thank you" in page.text
    assert list_answers(survey) == [given]


def test_a_wrong_answer_saves_nothing_and_keeps_what_was_typed(client_for, survey, ask):
    age, why = ask("Age", "number", is_required=True), ask("Why", "word")
    for wrong in ("", "forty", "nan"):
        assert 'value="herons"' in client_for(None).post(survey.form_path, {age.key: wrong, why.key: "herons"}).text
    assert not Respondent.objects.exists()


def test_an_empty_form_is_refused(client_for, survey, ask):
    ask("Saw", "multiple", ["Birds"])
    assert "Answer at least one question" in client_for(None).post(survey.form_path, {}).text


def test_a_closed_form_shows_no_questions_and_takes_no_answers(client_for, api_for, analyst, survey, ask):
    why = ask("Secret question", "word")
    survey.is_open = False
    questionnaires.save_survey(survey)
    assert "Secret question" not in client_for(None).post(survey.form_path, {why.key: "x"}).text
    assert "Secret question" in client_for(analyst).post(survey.form_path, {why.key: "x"}).text
    assert api_for(None).get(f"/api/v1/survey-forms/{survey.code}/").status_code == 404
    assert not Respondent.objects.exists()


def test_one_address_is_limited_on_the_page_and_the_api_together(client_for, api_for, survey, ask, monkeypatch):
    monkeypatch.setattr(answering, "ANSWERS_PER_ADDRESS", 2)
    monkeypatch.setattr(answering, "RATE_SECONDS", 10**9)
    answers = {ask("Why", "word").key: "birds"}
    assert [client_for(None).post(survey.form_path, answers).status_code for _ in range(3)] == [302, 302, 429]
    assert api_for(None).post(f"/api/v1/survey-forms/{survey.code}/answers/", {"answers": answers}).status_code == 429
    assert client_for(None).post(survey.form_path, answers, REMOTE_ADDR="192.0.2.7").status_code == 302
    assert "192.0.2.7" not in str(list(Respondent.objects.values()))


def test_many_answers_queue_one_job(client_for, survey, ask):
    why = ask("Why", "word")
    for word in ("birds", "dunes", "rest"):
        client_for(None).post(survey.form_path, {why.key: word})
    assert jobs.refresh_survey.rows(survey.pk).count() == 1


def test_editing_a_live_form_loses_no_answer_given_or_on_its_way(client_for, survey, ask):
    by, why = ask("By", "single", ["Bus", "Car"]), ask("Why", "word")
    answers = {by.key: "Bus", why.key: "birds"}
    client_for(None).post(survey.form_path, answers)
    by.options = ["Coach", "Car"]
    questionnaires.save_question(by, EditIntent("new"))
    assert not questionnaires.remove_question(why)
    shown = client_for(None).get(survey.form_path).text
    assert ("Coach" in shown, "Bus" in shown, ">Why<" in shown) == (True, False, False)
    client_for(None).post(survey.form_path, answers)
    assert list_answers(survey) == [answers, answers]


def test_boxes_ticked_before_a_question_became_single_are_not_dropped_silently(client_for, survey, ask):
    saw = ask("Saw", "multiple", ["Birds", "Dunes"])
    saw.kind = "single"
    questionnaires.save_question(saw)
    assert "takes only one answer" in client_for(None).post(survey.form_path, {saw.key: ["Birds", "Dunes"]}).text
    assert not Respondent.objects.exists()


def test_only_a_question_with_no_answers_is_deleted(survey, ask):
    answered, unanswered = ask("Why", "word"), ask("Typo", "word")
    Respondent.objects.create(survey=survey, answers={answered.key: "birds"})
    survey.is_open = False
    assert [questionnaires.remove_question(question) for question in (answered, unanswered)] == [False, True]
    assert list(survey.questions.all()) == [answered]


def test_a_choice_needs_options_within_the_limits(ask):
    with pytest.raises(InputError, match="Give the options"):
        ask("By", "single", ["Bus", " Bus "])
    assert len(ask("By", "single", map(str, range(300))).options) == 300
    with pytest.raises(InputError, match="300 options"):
        ask("By", "single", map(str, range(3_000)))


def test_the_api_takes_answers_and_names_a_wrong_one(api_for, survey, ask):
    age, saw = ask("Age", "number"), ask("Saw", "multiple", ["Birds"])
    form = f"/api/v1/survey-forms/{survey.code}/"
    assert [question["id"] for question in api_for(None).get(form).json()["questions"]] == [age.pk, saw.pk]
    for wrong in ({age.key: [1]}, {saw.key: ["Whales"]}, {"999999": "x"}, {saw.key: 5}):
        refusal = api_for(None).post(f"{form}answers/", {"answers": wrong})
        assert (refusal.status_code, refusal.json()["answers"].keys()) == (400, wrong.keys())
    assert api_for(None).post(f"{form}answers/", {"answers": {age.key: 7.5, saw.key: ["Birds"]}}).status_code == 204
    assert list_answers(survey) == [{age.key: "7.5", saw.key: ["Birds"]}]
