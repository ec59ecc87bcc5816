"""Respondents and word matches."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from common.errors import InputError
from surveys.engine.kinds import answer_text
from surveys.erasing.deletion import delete_respondent
from surveys.importing import undoing
from surveys.models import Question, Respondent, Survey
from surveys.respondents import AnswerDecoder, search_respondents
from surveys.views.pages import show, survey_page, valid_data

PAGE_ROWS = 50
LISTED_QUESTIONS = 5


@survey_page
@require_POST
def undo_import(request: HttpRequest, survey: Survey, pk: int) -> HttpResponse:
    try:
        undoing.undo_import(get_object_or_404(survey.imports, pk=pk))
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, _("The import is undone."))
    return redirect("surveys:imports", survey.pk)


def list_answers(respondent: Respondent, questions: list[Question], decoder: AnswerDecoder) -> list[dict[str, Any]]:
    answers = decoder.decode_answers(respondent.answers)
    asked = respondent.question_set.option_ids if respondent.question_set else None
    return [
        {"question": q, "text": answer_text(answers.get(q.key, "")), "is_asked": asked is None or q.key in asked}
        for q in questions
    ]


@survey_page
def respondents(request: HttpRequest, survey: Survey) -> HttpResponse:
    questions = [question for question in survey.questions.all() if question.can_segment][:LISTED_QUESTIONS]
    query, decoder = request.GET.get("q", "").strip(), AnswerDecoder(questions)
    rows = search_respondents(survey, query).order_by("-pk").prefetch_related("question_set")
    page = Paginator(rows, PAGE_ROWS).get_page(request.GET.get("page"))
    listed = [(respondent, list_answers(respondent, questions, decoder)) for respondent in page]
    return show(request, survey, "respondents", page=page, questions=questions, listed=listed, query=query)


@survey_page
def respondent(request: HttpRequest, survey: Survey, pk: int) -> HttpResponse:
    found = get_object_or_404(survey.respondents, pk=pk)
    if request.method == "POST":
        discarded_names = delete_respondent(found)
        messages.success(request, _("The respondent is deleted."))
        for name in discarded_names:
            message = _("“%(name)s” held their answers, so it is discarded. Upload it again to import the rest.")
            messages.warning(request, message % {"name": name})
        return redirect("surveys:respondents", survey.pk)
    questions = list(survey.questions.all())
    answers = list_answers(found, questions, AnswerDecoder(questions))
    return show(request, survey, "respondent", respondent=found, answers=answers)


@survey_page
def words(request: HttpRequest, survey: Survey) -> HttpResponse:
    from surveys.review import with_proposals, words_of

    found = words_of(survey)
    labels = {
        "unmatched": _("Unmatched"),
        "doubtful": _("To check"),
        "matched": _("Matched"),
        "chosen": _("Your choices"),
    }
    groups = {status: [word for word in found if word.status == status] for status in labels}
    status = asked if (asked := request.GET.get("status")) in groups else "unmatched"
    page = Paginator(groups[status], PAGE_ROWS).get_page(request.GET.get("page"))
    with_proposals(page)
    understood = sum(word.count for word in found if word.match.concept is not None)
    return show(
        request,
        survey,
        "words",
        status=status,
        statuses=[(key, label, len(groups[key])) for key, label in labels.items()],
        page=page,
        understood=understood / sum(word.count for word in found) if found else None,
    )


class MeaningForm(forms.Form):
    word = forms.CharField()
    concept = forms.IntegerField(required=False, min_value=0, max_value=2**31 - 1)
    name = forms.CharField(required=False)


@survey_page
@require_POST
def choose_meaning(request: HttpRequest, survey: Survey) -> HttpResponse:
    from surveys import meanings

    given = valid_data(MeaningForm(request.POST))
    try:
        if "forget" in request.POST:
            meanings.forget_meaning(survey, given["word"])
        elif "none" in request.POST or given["concept"] is not None:
            meanings.choose_meaning(survey, given["word"], given["concept"])
        else:
            meanings.choose_meaning(survey, given["word"], meanings.concept_named(survey, given["name"]))
    except InputError as error:
        messages.error(request, str(error))
    return redirect(f"{reverse('surveys:words', args=[survey.pk])}?{request.GET.urlencode()}")
