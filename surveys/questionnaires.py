"""Writing surveys and their questions."""

from django.db import transaction
from django.utils.translation import gettext as _

from common.errors import InputError
from common.jobs.storage import delete_file_on_commit
from common.language.wordnet import get_wordnet
from surveys import jobs
from surveys.engine.kinds import QUESTION_KINDS
from surveys.models import Question, Survey, TaxonomyName
from surveys.models.questionnaire import lock_survey
from surveys.question_editing import EditIntent, check_options, has_answers, initialize_options, update_question
from surveys.question_sets import freeze_question_sets

MAX_QUESTIONS = 1_000


@transaction.atomic
def save_survey(survey: Survey) -> Survey:
    before = Survey.objects.filter(pk=survey.pk).values_list("taxonomy", flat=True).first()
    if survey.taxonomy == TaxonomyName.WORDNET != before and get_wordnet() is None:
        raise InputError(_("WordNet is not installed. An admin can name its folder in TAGVINE_WORDNET_DIR."))
    survey.save(update_fields=["title", "introduction", "is_open", "taxonomy"] if before else None)
    if before and before != survey.taxonomy:
        jobs.refresh_survey.enqueue(survey.pk)
    return survey


@transaction.atomic
def delete_survey(survey: Survey) -> None:
    for name in survey.imports.exclude(stored_as="").values_list("stored_as", flat=True):
        delete_file_on_commit(name)
    survey.delete()


@transaction.atomic
def save_question(question: Question, intent: EditIntent | None = None) -> Question:
    """Add or edit `question`. Return it, or the new question that replaces it."""
    question.options = list(dict.fromkeys(filter(None, map(str.strip, question.options))))
    question.is_asked &= question.kind in QUESTION_KINDS
    check_options(question)
    if question.pk:
        return update_question(question, intent or EditIntent())
    lock_survey(question.survey_id)
    check_room(question.survey, 1)
    freeze_question_sets(question.survey_id)
    last = question.survey.questions.last()
    question.position = last.position + 1 if last else 0
    initialize_options(question, intent or EditIntent())
    question.save()
    return question


def check_room(survey: Survey, more: int) -> None:
    if survey.questions.count() + more > MAX_QUESTIONS:
        raise InputError(_("A survey can have at most %(limit)d questions.") % {"limit": MAX_QUESTIONS})


@transaction.atomic
def move_question(question: Question, place: int) -> None:
    """`place` counts from 0."""
    questions = list(question.survey.questions.exclude(pk=question.pk))
    questions.insert(max(place, 0), question)
    for position, each in enumerate(questions):
        each.position = position
    Question.objects.bulk_update(questions, ["position"], batch_size=200)


@transaction.atomic
def remove_question(question: Question) -> bool:
    """Delete it, unless it has answers or a form may be open on it: then it only leaves the form. True if deleted."""
    lock_survey(question.survey_id)
    if (question.survey.is_open and question.is_asked) or has_answers(question):
        Question.objects.filter(pk=question.pk).update(is_asked=False)
        return False
    question.delete()
    return True
