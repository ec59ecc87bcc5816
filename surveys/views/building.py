"""The list of surveys, and the questionnaire builder."""

import io

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from common.models import Role
from common.roles import requires
from common.site import absolute_url
from surveys import questionnaires
from surveys.forms import NewSurveyForm, SurveyForm
from surveys.models import Question, Survey
from surveys.question_forms import EditQuestionForm, NewQuestionForm
from surveys.views.pages import posted, saved, show, survey_page


@requires(Role.ANALYST)
def survey_list(request: HttpRequest) -> HttpResponse:
    form = NewSurveyForm(posted(request))
    if saved(form, lambda form: questionnaires.save_survey(form.instance)):
        return redirect("surveys:imports" if "import" in request.POST else "surveys:questions", form.instance.pk)
    surveys = Survey.objects.annotate(respondent_count=Count("respondents")).order_by("-pk")
    return render(
        request, "surveys/list.html", {"form": form, "page": Paginator(surveys, 30).get_page(request.GET.get("page"))}
    )


@survey_page
def questions(request: HttpRequest, survey: Survey) -> HttpResponse:
    form = NewQuestionForm(posted(request), instance=Question(survey=survey))
    if saved(form, lambda form: questionnaires.save_question(form.instance)):
        return redirect("surveys:questions", survey.pk)
    return show(request, survey, "questions", form=form, questions=survey.questions.all())


@survey_page
def edit_question(request: HttpRequest, survey: Survey, pk: int) -> HttpResponse:
    form = EditQuestionForm(posted(request), get_object_or_404(survey.questions, pk=pk))
    if question := form.save_edit():
        if question.pk != pk:
            messages.success(request, _("The new question is added. The old one has left the form, with its answers."))
        return redirect("surveys:questions", survey.pk)
    return show(request, survey, "question", form=form)


@survey_page
@require_POST
def arrange_question(request: HttpRequest, survey: Survey, pk: int) -> HttpResponse:
    question = get_object_or_404(survey.questions, pk=pk)
    if step := {"up": -1, "down": 1}.get(request.POST.get("action", "")):
        questionnaires.move_question(question, list(survey.questions.all()).index(question) + step)
    elif request.POST.get("action") == "remove" and not questionnaires.remove_question(question):
        messages.success(request, _("The question has left the form. Its answers are kept."))
    return redirect("surveys:questions", survey.pk)


@survey_page
def sharing(request: HttpRequest, survey: Survey) -> HttpResponse:
    form = SurveyForm(posted(request), instance=Survey.objects.get(pk=survey.pk))
    if saved(form, lambda form: questionnaires.save_survey(form.instance)):
        messages.success(request, _("Saved."))
        return redirect("surveys:sharing", survey.pk)
    return show(request, survey, "sharing", form=form, link=absolute_url(request, survey.form_path))


@survey_page
def qr_code(request: HttpRequest, survey: Survey) -> HttpResponse:
    return qr_response(absolute_url(request, survey.form_path))


def qr_response(link: str) -> HttpResponse:
    import qrcode

    qrcode.make(link, box_size=20).save(picture := io.BytesIO())
    return HttpResponse(picture.getvalue(), content_type="image/png")


@survey_page
@require_POST
def delete_survey(request: HttpRequest, survey: Survey) -> HttpResponse:
    questionnaires.delete_survey(survey)
    messages.success(request, _("The survey and its answers are deleted."))
    return redirect("surveys:list")
