import pytest

from common.errors import InputError
from surveys import jobs
from surveys.demo import RESPONDENTS, add_sample_survey
from surveys.erasing.deletion import delete_respondent
from surveys.models import Cut, Respondent
from surveys.sample import sample_answers
from surveys.segmenting import computing
from surveys.segmenting.runs import Settings, current_cut, cut_run, delete_run, pin, rename_segment, request_run
from surveys.stored import unpack
from tests.support.jobs import run_jobs


def members(cut):
    arrays = unpack(Cut.objects.get(pk=cut.pk).members)
    return dict(zip(arrays["ids"].tolist(), arrays["labels"].tolist(), strict=True))


def finished(survey, **settings):
    run = request_run(survey, Settings(**settings))
    run_jobs("surveys.run")
    run.refresh_from_db()
    return run


def refresh(survey):
    jobs.refresh_survey.enqueue(survey.pk)
    run_jobs("surveys.refresh")


def add_answers(survey, count):
    keys = [question.key for question in survey.questions.all()]
    answers = (dict(zip(keys, own, strict=True)) for _, own in sample_answers(count, seed=1))
    Respondent.objects.bulk_create(Respondent(survey=survey, answers=own) for own in answers)
    refresh(survey)


def test_the_sample_is_added_once_and_gets_its_five_named_segments(sample):
    cut = current_cut(add_sample_survey())
    assert (cut.run.survey, cut.k, cut.profile["respondents"]) == (sample, 5, RESPONDENTS)
    assert "Business travel · Hotel" in cut.names
    assert len(cut.without_ontology["names"]) == 5


def test_the_same_seed_gives_the_same_segments_and_a_cut_equals_a_run_with_that_number(sample):
    assert members(finished(sample).shown) == members(first := sample.runs.earliest("pk").shown)
    assert members(cut_run(first.run, 3)) == members(finished(sample, segments=3).shown)


def test_new_answers_make_a_new_run_with_the_chosen_number_and_old_automatic_runs_go(sample, monkeypatch):
    monkeypatch.setattr(computing, "AUTOMATIC_RUNS_KEPT", 1)
    worked_on = cut_run(current_cut(sample).run, 3)
    for _ in range(2):
        add_answers(sample, 10)
    assert (current_cut(sample).k, current_cut(sample).profile["respondents"]) == (3, RESPONDENTS + 20)
    assert set(sample.runs.all()) == {worked_on.run, current_cut(sample).run}


def test_a_pinned_run_keeps_its_names_and_members_and_takes_in_newcomers(sample):
    cut = current_cut(sample)
    rename_segment(cut, 1, "Beach families")
    pin(sample, cut)
    before = members(cut)
    add_answers(sample, 50)
    assert (current_cut(sample), current_cut(sample).names[0], sample.runs.count()) == (cut, "Beach families", 1)
    assert before.items() < members(cut).items()
    assert len(members(cut)) == current_cut(sample).profile["respondents"] == RESPONDENTS + 50
    with pytest.raises(InputError, match="Unpin it first"):
        delete_run(current_cut(sample).run)


def test_the_runs_page_marks_the_pinned_cut_and_an_old_page_cannot_unpin_it(client_for, analyst, survey, import_rows):
    import_rows([["By", "With"], *[["Bus", "Alone"], ["Bus", "Family"], ["Car", "Family"], ["Car", "Alone"]] * 3])
    pin(survey, pinned := finished(survey, segments=2).shown)
    tried, client = cut_run(pinned.run, 4), client_for(analyst)
    client.post(f"{tried.get_absolute_url()}edit/", {"unpin": ""})
    (row,) = [row for row in client.get(f"/studio/surveys/{survey.pk}/runs/").text.split("<tr>") if ">Pinned<" in row]
    assert (f'href="{pinned.get_absolute_url()}"' in row, "<strong>2</strong>" in row) == (True, True)


def test_the_run_form_chooses_questions_weights_and_a_filter(client_for, analyst, sample):
    questions = {question.title: question.pk for question in sample.questions.all() if question.can_segment}
    company, age, nights = questions["Who came with you?"], questions["Age"], questions["Nights"]
    form = {"method": "paper", "seed": 3, "segments": 2, "respondent_weight": nights, f"{company}-use": "on"}
    form |= {f"{pk}-weight": 2 for pk in questions.values()} | {
        f"{company}-answers": ["Alone", "Family"],
        f"{age}-minimum": 30,
    }
    client_for(analyst).post(f"/studio/surveys/{sample.pk}/runs/new/", form)
    run_jobs("surveys.run")
    cut, stored = current_cut(sample), dict(sample.respondents.values_list("pk", "answers"))
    wanted = {
        pk: a
        for pk, a in stored.items()
        if a.get(str(company)) in ("Alone", "Family") and int(a.get(str(age), 0)) >= 30
    }
    assert members(cut).keys() == wanted.keys()
    assert len({(wanted[pk][str(company)], segment) for pk, segment in members(cut).items()}) == 2
    assert cut.profile["segments"][0]["share"] != cut.profile["segments"][0]["size"] / len(wanted)


def test_a_run_that_cannot_be_made_says_why_on_its_page(client_for, analyst, sample):
    run = finished(sample, until="1999-01-01")
    assert "No respondent is left" in client_for(analyst).get(run.get_absolute_url()).text
    assert "The latest run failed" in client_for(analyst).get(sample.get_absolute_url()).text


def test_the_dashboard_says_so_when_there_are_no_segments(client_for, analyst, survey, import_rows):
    import_rows(
        [["By", "Again?", "With"], *([a, b, c] for a in ("Bus", "Car") for b in "yn" for c in "pqr" for _ in range(9))]
    )
    run_jobs("surveys.refresh")
    assert "These answers show no real segments" in client_for(analyst).get(survey.get_absolute_url()).text


def test_a_deleted_respondent_leaves_every_kept_profile(survey, import_rows):
    import_rows([["By", "With"], *[["Bus", "Alone"], ["Car", "Family"]] * 8, ["Unicycle", "Alone"]])
    run = finished(survey, segments=2)
    assert "Unicycle" in str(run.shown.profile)
    delete_respondent(survey.respondents.latest("pk"))
    run_jobs("surveys.forget")
    assert "Unicycle" not in str([*Cut.objects.values("profile"), *survey.imports.values()])
    assert len(members(run.shown)) == len(members(cut_run(run, 1))) == 16


def test_a_run_goes_when_all_its_respondents_have(survey, import_rows):
    import_rows([["By"], ["Bus"], ["Car"]])
    pin(survey, finished(survey, segments=2).shown)
    for respondent in survey.respondents.all():
        delete_respondent(respondent)
    run_jobs("surveys.forget")
    survey.refresh_from_db()
    assert (survey.runs.count(), survey.pinned) == (0, None)
