"""Uploading an export, and its preview."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from common.errors import ConflictError, InputError
from common.jobs.runner import retry
from surveys import jobs
from surveys.importing import uploads
from surveys.importing.forms import PreviewForm, UploadForm
from surveys.models import ImportedFile, Survey
from surveys.views.pages import posted, show, survey_page


@survey_page
def imports(request: HttpRequest, survey: Survey) -> HttpResponse:
    job = jobs.import_file.latest(survey.pk)
    if "retry" in request.POST and job:
        retry(job)
        return redirect("surveys:imports", survey.pk)
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        try:
            file = uploads.preview_upload(survey, form.cleaned_data["file"], keep_unread=True)
            return redirect("surveys:preview", survey.pk, file.pk)
        except InputError as error:
            form.add_error("file", str(error))
    return show(
        request, survey, "imports", form=form, files=survey.imports.defer("columns").order_by("-pk")[:50], job=job
    )


@survey_page
def preview(request: HttpRequest, survey: Survey, pk: int) -> HttpResponse:
    if request.method != "POST":
        file = get_object_or_404(survey.imports, pk=pk)
        if file.state == ImportedFile.State.PREVIEW:
            return _show_preview(request, file)
        return redirect("surveys:imports", survey.pk)
    try:  # Another tab may have imported or discarded the file.
        file = uploads.validate_preview_version(survey.imports.filter(pk=pk).first(), None)
        if "discard" not in request.POST:
            return _submit_preview(request, file)
        uploads.discard_upload(file)
    except ConflictError as error:
        messages.error(request, str(error))
    return redirect("surveys:imports", survey.pk)


def _show_preview(request: HttpRequest, file: ImportedFile) -> HttpResponse:
    try:
        uploads.update_preview(file)
    except InputError as error:
        messages.error(request, str(error))
    return show(request, file.survey, "preview", file=file, form=PreviewForm(file))


def _submit_preview(request: HttpRequest, file: ImportedFile) -> HttpResponse:
    form = PreviewForm(file, request.POST)
    is_valid = form.is_valid()
    try:
        # The fields of an outdated form are those of other columns, so this comes before its errors.
        uploads.validate_preview_version(file, form.cleaned_data.get("version"))
        if not is_valid:
            return show(request, file.survey, "preview", file=file, form=form)
        seen_effects, choices = _get_effects(file), form.get_choices()
        uploads.update_preview(file, form.get_corrections(), choices)
        if "update" in request.POST:
            return redirect("surveys:preview", file.survey_id, file.pk)
        if uploads.get_open_ambiguities(file):
            messages.warning(request, _("Nothing is imported yet. Answer the marked questions first."))
        elif not _get_effects(file) <= seen_effects or choices.keys() & {"encoding", "sheet", "commas"}:
            messages.warning(request, _("Nothing is imported yet. Check what your changes did, then import."))
        else:
            uploads.confirm_upload(file, {})
            return redirect("surveys:imports", file.survey_id)
    except ConflictError as error:
        messages.error(request, str(error))
    except InputError as error:
        # The preview may have been saved, so the form gets its fields and version.
        data = request.POST.copy()
        data["version"] = str(uploads.get_version(file))
        (form := PreviewForm(file, data)).is_valid()
        form.add_error(None, str(error))
        return show(request, file.survey, "preview", file=file, form=form)
    return redirect("surveys:preview", file.survey_id, file.pk)


def _get_effects(file: ImportedFile) -> set[tuple[str, str]]:
    """What an analyst must have seen before the import: each column, and each note on what is left out of it."""
    return {
        (plan["title"], note)
        for plan in file.columns
        for note in ["", *(plan["notes"] if plan["kind"] != uploads.SKIP else [])]
    }
