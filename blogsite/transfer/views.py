from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from blogsite.transfer.expiry import change_expiry
from blogsite.transfer.forms import AnswersForm, ExpiryForm, ExportForm, ImportForm
from blogsite.transfer.jobs import DAYS_KEPT, discard
from blogsite.transfer.models import Export, Import, PostExpiry
from blogsite.transfer.report import count_public
from blogsite.transfer.transfers import (
    UNSEEN_LOCKS,
    discard_unfinished_import,
    request_export,
    request_import,
    request_preview,
    standing_of,
    start_import,
)
from common.errors import ConflictError, InputError
from common.models import Role
from common.roles import SignedInRequest, requires
from common.serving import send_file
from posts.models import Post

LISTED = 20
page_or_form = require_http_methods(["GET", "HEAD", "POST"])


@requires(Role.ADMIN)
@page_or_form
def move_in(request: SignedInRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        return redirect(request_import(request.user, form.cleaned_data["file"], form.cleaned_data["uploads"]))
    earlier = [(one, standing_of(one)) for one in Import.objects.defer("report").order_by("-pk")[:LISTED]]
    return render(request, "transfer/move_in.html", {"form": form, "earlier": earlier})


@requires(Role.ADMIN)
@page_or_form
def one_import(request: SignedInRequest, pk: int) -> HttpResponse:
    if request.method == "POST" and not Import.objects.filter(pk=pk).exists():
        messages.error(request, _("This import was discarded."))
        return redirect("transfer:move_in")
    transfer = get_object_or_404(Import, pk=pk)
    error = None
    if request.method == "POST":
        try:
            _submit_import_form(request, transfer)
            return redirect(transfer)
        except InputError as caught:
            error = caught
    report, labels = transfer.report or {}, dict(Post.Status.choices) | dict(Post.Kind.choices)
    questions = [question | {"answer": getattr(transfer, question["option"])} for question in transfer.questions or []]
    context = {
        "transfer": transfer,
        "standing": standing_of(transfer),
        "error": error,
        "questions": questions,
        "report": report,
        "total_count": report.get("posts", 0) + report.get("pages", 0),
        "public_count": count_public(report.get("statuses", {})),
        "caution": UNSEEN_LOCKS if report.get("format") in ("WordPress", "Markdown") else "",
        "statuses": [(labels[status], count) for status, count in report.get("statuses", {}).items()],
        "samples": [(one, labels[one["kind"]], labels[one["status"]]) for one in report.get("samples", [])],
    }
    return render(request, "transfer/import.html", context, status=_get_status_code(error))


def _submit_import_form(request: HttpRequest, transfer: Import) -> None:
    data = request.POST
    if data.get("action") != "preview":
        start_import(transfer, "publish_doubtful" in data, "keep_private" in data, data.get("preview_key"))
    elif (form := AnswersForm(data)).is_valid():
        request_preview(transfer, **form.cleaned_data)
    else:
        raise InputError(_("Choose one of the answers."))


def _get_status_code(error: InputError | None) -> int:
    return 409 if isinstance(error, ConflictError) else 400 if error else 200


@requires(Role.AUTHOR)
@page_or_form
def edit_expiry(request: SignedInRequest, pk: int) -> HttpResponse:
    post = get_object_or_404(Post.objects.editable_by(request.user), pk=pk)
    is_removal = "remove" in request.POST
    form, error = ExpiryForm(request.POST if request.method == "POST" and not is_removal else None), None
    if is_removal or form.is_valid():
        try:
            change_expiry(post, None if is_removal else form.cleaned_data["expires_at"])
            return redirect("transfer:expiry", pk)
        except InputError as caught:
            error = caught
    expires_at = PostExpiry.objects.filter(post=post).values_list("expires_at", flat=True).first()
    form.initial["expires_at"] = expires_at
    context = {"post": post, "form": form, "expires_at": expires_at, "error": error}
    return render(request, "transfer/expiry.html", context, status=_get_status_code(error))


@requires(Role.ADMIN)
@require_POST
def discard_import(request: SignedInRequest, pk: int) -> HttpResponse:
    if transfer := Import.objects.filter(pk=pk).first():
        try:
            discard_unfinished_import(transfer)
        except ConflictError as error:
            messages.error(request, str(error))
            return redirect(transfer)
    return redirect("transfer:move_in")


@requires(Role.ADMIN)
@page_or_form
def move_out(request: SignedInRequest) -> HttpResponse:
    form = ExportForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        request_export(request.user, **form.cleaned_data)
        return redirect("transfer:move_out")
    exports = [(one, standing_of(one)) for one in Export.objects.order_by("-pk")[:LISTED]]
    is_working = any(standing.is_working for _export, standing in exports)
    context = {"form": form, "exports": exports, "is_working": is_working, "days_kept": DAYS_KEPT}
    return render(request, "transfer/move_out.html", context)


@requires(Role.ADMIN)
@require_safe
def download(request: SignedInRequest, pk: int) -> HttpResponseBase:
    return send_export(request, get_object_or_404(Export, pk=pk))


def send_export(request: HttpRequest, transfer: Export) -> HttpResponseBase:
    if not transfer.file.name:
        raise Http404
    return send_file(request, transfer.file.name, "application/zip", public=False, download_as=str(transfer))


@requires(Role.ADMIN)
@require_POST
def discard_export(request: SignedInRequest, pk: int) -> HttpResponse:
    discard(get_object_or_404(Export, pk=pk))
    return redirect("transfer:move_out")
