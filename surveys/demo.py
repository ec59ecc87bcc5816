"""The sample survey of `--demo`."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from surveys import jobs
from surveys.models import Question, Respondent, Survey
from surveys.questionnaires import save_question, save_survey
from surveys.sample import QUESTIONS, sample_answers

RESPONDENTS = 400
SPAN = timedelta(days=330)


@transaction.atomic
def add_sample_survey() -> Survey:
    """Add it once, after the starter ontology. The usual job then finds its segments."""
    if existing := Survey.objects.filter(is_sample=True).first():
        return existing
    survey = save_survey(
        Survey(
            title="Visitor survey (sample)",
            introduction="A sample to try. Its first 400 respondents were generated, and are not real people.",
            is_open=True,
            is_sample=True,
        )
    )
    keys = [save_question(Question(survey=survey, title=t, kind=k, options=list(o))).key for t, k, o in QUESTIONS]
    start = timezone.now() - SPAN
    Respondent.objects.bulk_create(
        Respondent(
            survey=survey,
            answers={key: answer for key, answer in zip(keys, answers, strict=True) if answer != ""},
            answered_at=start + SPAN * number / RESPONDENTS,
        )
        for number, (_, answers) in enumerate(sample_answers(RESPONDENTS))
    )
    jobs.refresh_survey.enqueue(survey.pk)
    return survey
