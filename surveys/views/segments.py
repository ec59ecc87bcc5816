"""Runs, the dashboard and what is done from it."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from common.csp import allow_inline_styles
from common.errors import InputError
from surveys import jobs
from surveys.forms import CutForm, NameForm, RunForm
from surveys.models import Cut, Run, Survey
from surveys.segmenting import runs
from surveys.segmenting.board import Board
from surveys.views.pages import posted, saved, show, survey_page, valid_data


def _board(request: HttpRequest, survey: Survey, cut: Cut, template: str = "dashboard") -> HttpResponse:
    newest = runs.runs_of(survey).first()
    failure = newest if newest and newest.error and newest.pk > cut.run_id else None
    return show(
        request,
        survey,
        template,
        board=Board(cut, is_printed=template == "report"),
        cut=cut,
        failure=failure,
        is_refreshing=runs.is_refreshing(survey),
    )


def _waiting(request: HttpRequest, survey: Survey, run: Run | None) -> HttpResponse:
    job = jobs.compute_run.latest(run.pk) if run and run.state == "waiting" else jobs.refresh_survey.latest(survey.pk)
    is_busy = bool(job and job.is_pending) or (run is None and runs.is_refreshing(survey))
    if "HX-Request" in request.headers:
        return HttpResponse(status=204) if is_busy else HttpResponseClientRefresh()
    error = (run and run.error) or (job and job.error)
    return show(request, survey, "waiting", is_busy=is_busy, error=error, respondents=survey.respondents.count())


@allow_inline_styles
@survey_page
def dashboard(request: HttpRequest, survey: Survey) -> HttpResponse:
    cut = runs.current_cut(survey)
    if cut and "HX-Request" in request.headers:  # The waiting page asks until there is something to show.
        return HttpResponseClientRefresh()
    return _board(request, survey, cut) if cut else _waiting(request, survey, runs.runs_of(survey).first())


@allow_inline_styles
@survey_page
def show_cut(request: HttpRequest, survey: Survey, pk: int, template: str = "dashboard") -> HttpResponse:
    return _board(request, survey, get_object_or_404(runs.cuts_of(survey), pk=pk), template)


@survey_page
def run_list(request: HttpRequest, survey: Survey) -> HttpResponse:
    listed = runs.runs_of(survey).select_related("shown").defer("shown__members", "shown__profile")
    return show(
        request,
        survey,
        "runs",
        page=Paginator(listed, 30).get_page(request.GET.get("page")),
        pinned=runs.cuts_of(survey).defer("profile").filter(pk=survey.pinned_id or 0).first(),
    )


@survey_page
def new_run(request: HttpRequest, survey: Survey) -> HttpResponse:
    form = RunForm(survey, posted(request))
    if form.is_valid():
        return redirect(runs.request_run(survey, form.settings()))
    return show(request, survey, "new_run", form=form)


@survey_page
def show_run(request: HttpRequest, survey: Survey, pk: int) -> HttpResponse:
    run = get_object_or_404(runs.runs_of(survey), pk=pk)
    if "delete" in request.POST:
        runs.delete_run(run)
        return redirect("surveys:runs", survey.pk)
    if request.method == "POST":
        try:
            return redirect(runs.cut_run(run, valid_data(CutForm(request.POST))["segments"]))
        except InputError as error:
            messages.error(request, str(error))
    if run.shown_id and "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    return redirect("surveys:cut", survey.pk, run.shown_id) if run.shown_id else _waiting(request, survey, run)


@survey_page
@require_POST
def edit_cut(request: HttpRequest, survey: Survey, pk: int) -> HttpResponse:
    cut = get_object_or_404(runs.cuts_of(survey), pk=pk)
    if "pin" in request.POST:
        runs.pin(survey, cut)
        return redirect(cut)
    if "unpin" in request.POST:
        runs.unpin(cut)
        return redirect(cut)
    form = NameForm(request.POST)
    if saved(form, lambda form: runs.rename_segment(cut, **form.cleaned_data)):
        if survey.pinned_id is None:
            messages.success(request, _("Renamed. Pin these segments to keep their names as new answers arrive."))
    else:
        messages.error(request, " ".join(str(error) for errors in form.errors.values() for error in errors))
    return redirect(cut)


@survey_page
def export(request: HttpRequest, survey: Survey, extension: str, pk: int | None = None) -> HttpResponseBase:
    from surveys.exporting import export_response

    cut = runs.current_cut(survey) if pk is None else get_object_or_404(runs.cuts_of(survey), pk=pk)
    return export_response(survey, cut, extension)
