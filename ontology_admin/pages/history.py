from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods, require_safe

from common.models import Role
from common.roles import SignedInRequest, requires
from ontology_admin.changes.undo import UndoBlockedError, preview_undo, undo
from ontology_admin.engine.facts import PARENT, Patch
from ontology_admin.models import Change
from ontology_admin.pages.shared import changed, number, render_dialog
from ontology_admin.reports import UnconfirmedImpactError, what_it_did


@requires(Role.EDITOR)
@require_safe
def history(request: SignedInRequest) -> HttpResponse:
    concept = number(request.GET, "concept")
    page = Paginator(Change.objects.listed(concept), 50).get_page(request.GET.get("page"))
    return render(request, "ontology/history.html", {"page": page, "is_filtered": bool(concept)})


@requires(Role.EDITOR)
@require_http_methods(["GET", "HEAD", "POST"])
def change(request: SignedInRequest, pk: int) -> HttpResponse:
    """Shows what a change did and what its undo would touch. POST undoes it."""
    shown = get_object_or_404(Change, pk=pk)
    if request.method == "POST":
        address = request.POST.get("next", "")
        address = (
            address
            if url_has_allowed_host_and_scheme(address, None) and address.startswith("/")
            else reverse("ontology:history")
        )
        try:
            reversal = undo(shown.pk, request.user, request.POST.get("agreed", ""))
        except UnconfirmedImpactError as error:
            question = {"change": shown, "title": shown, "impact": error.impact, "error": error, "next": address}
            return render_dialog(request, "ontology/_undo.html", question)
        return changed(request, reversal, address, _focus(Patch.from_json(reversal.patch)))
    context: dict[str, Any] = {"change": shown, "differences": what_it_did(shown)}
    try:
        context["impact"] = None if shown.is_undone else preview_undo(shown)
    except UndoBlockedError as error:
        context |= {"blockers": error.blockers, "blocked": str(error)}
    return render(request, "ontology/change.html", context)


def _focus(patch: Patch) -> int | None:
    """The concept to show after an undo: one that came back, else one that moved, else any that changed."""
    gone = patch.deleted.keys()
    return min(patch.created or patch.concepts(PARENT) - gone or patch.concepts() - gone, default=None)
