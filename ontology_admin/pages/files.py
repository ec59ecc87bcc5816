import io

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from common.errors import ConflictError
from common.models import Role
from common.roles import SignedInRequest, requires
from common.tables import write_csv
from ontology_admin import starter_ontology, uploads
from ontology_admin.exporting import download
from ontology_admin.models import ImportRun
from ontology_admin.pages.shared import changed
from ontology_admin.reports import ImportReport


@requires(Role.EDITOR)
@require_http_methods(["GET", "HEAD", "POST"])
def files(request: SignedInRequest) -> HttpResponse:
    if "starter" in request.POST:
        return changed(request, starter_ontology.install(request.user).change, reverse("ontology:tree"))
    if upload := request.FILES.get("file"):
        return redirect("ontology:import", uploads.receive(upload, request.user).pk)
    if request.method == "POST":
        messages.error(request, _("Choose a file first."))
    return render(request, "ontology/files.html", {"runs": ImportRun.objects.defer("report").order_by("-pk")[:10]})


@requires(Role.EDITOR)
@require_http_methods(["GET", "HEAD", "POST"])
def import_run(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(ImportRun, pk=pk)
    if request.method == "POST":
        try:
            _submit(request, run)
        except ConflictError as error:
            messages.warning(request, str(error))
        return redirect(request.path)
    if "skipped" in request.GET and run.report:
        return _download_skipped(run.report)
    return render(request, "ontology/import.html", {"run": uploads.with_current_state(run)})


def _submit(request: SignedInRequest, run: ImportRun) -> None:
    options = {name: request.POST.get(name, "").replace("\0", "")[:200] for name in uploads.READ_OPTIONS}
    if "reset" in request.POST:
        uploads.set_read_options(run, {})
    elif chosen := {name: value for name, value in options.items() if value}:
        uploads.set_read_options(run, run.read_options | chosen)
    else:
        uploads.confirm(run, request.user, request.POST.get("version"))


def _download_skipped(report: ImportReport) -> HttpResponse:
    rows = [(item, group["why"]) for group in report["skipped"] for item in group["examples"]]
    write_csv(text := io.StringIO(newline=""), [("item", "reason"), *rows])
    headers = {"Content-Disposition": 'attachment; filename="skipped.csv"'}
    return HttpResponse(text.getvalue().encode("utf-8-sig"), "text/csv", headers=headers)


@requires(Role.EDITOR)
@require_safe
def export(request: SignedInRequest) -> HttpResponse:
    return download(request.GET.get("format", "ttl"), owl="owl" in request.GET)
