"""The tree and, beside it, a concept's panel."""

from typing import Any

from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_http_methods, require_safe
from django.views.decorators.vary import vary_on_headers

from common.errors import InputError
from common.models import Role
from common.roles import SignedInRequest, requires
from ontology_admin.changes.tables import label_key
from ontology_admin.duplicates import DuplicateNameError
from ontology_admin.editing import update_concept
from ontology_admin.engine.records import clean_label
from ontology_admin.models import Concept
from ontology_admin.pages.actions import offer_merge
from ontology_admin.pages.branches import render_level
from ontology_admin.pages.details import DetailsForm
from ontology_admin.pages.panel import panel_context
from ontology_admin.pages.shared import changed, is_scripted, number, numbers
from ontology_admin.search import search_labels
from ontology_admin.tree import briefs, paths_to, read_level, read_tree

MAX_OPEN = 100


@requires(Role.EDITOR)
@require_http_methods(["GET", "HEAD", "POST"])
@vary_on_headers("Accept")
def workspace(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    concept = Concept.objects.filter(pk=pk).first() if pk else None
    if pk and not concept and request.method == "POST":
        raise InputError(DetailsForm.GONE)
    if pk and not concept and not is_scripted(request):
        return redirect("ontology:tree")
    form = DetailsForm(concept, request.POST or None) if concept else None
    if concept and form and form.is_bound:
        try:
            change = update_concept(request.user, concept.pk, form.details(), form.version())
            return changed(request, change, request.path, concept.pk)
        except InputError as error:
            if not is_scripted(request):
                form.error = error
            elif isinstance(error, DuplicateNameError):
                return offer_merge(request, error)
            else:
                raise
    parts = {"panel": render_to_string("ontology/_panel.html", panel_context(concept) | {"form": form}, request)}
    if "panel" not in request.GET or not is_scripted(request):
        opened = numbers(request.GET.getlist("open"))[:MAX_OPEN]
        path = paths_to([concept.pk], opened)[concept.pk] if concept else []
        start = number(request.GET, "start")
        level = read_tree(opened, path) if start is None else read_level(pk, start)
        parts["tree"] = render_level(level, pk)
    if is_scripted(request):
        return JsonResponse(parts | {"found": concept is not None})
    return render(request, "ontology/tree.html", parts | _results(request) | {"concept": concept})


@requires(Role.EDITOR)
@require_safe
def level(request: SignedInRequest) -> HttpResponse:
    found = read_level(number(request.GET, "parent"), number(request.GET, "start") or 0)
    return JsonResponse({"items": render_level(found)})


@requires(Role.EDITOR)
@require_safe
def search(request: SignedInRequest) -> HttpResponse:
    results = _results(request)
    return JsonResponse(
        {"options": render_to_string("ontology/_options.html", results), "is_exact": results["has_exact_match"]}
    )


def _results(request: SignedInRequest) -> dict[str, Any]:
    text = request.GET.get("q", "")
    found = search_labels(Concept.objects.all(), text, 15)
    named = briefs(concept.pk for concept, _ in found)
    key = label_key(clean_label(text))
    has_exact_match = any(label_key(label) == key for _, label in found)
    return {
        "q": text,
        "has_exact_match": has_exact_match,
        "new_name": clean_label(text) if key and "new" in request.GET and not has_exact_match else "",
        "results": [(concept, label, named[concept.pk]) for concept, label in found if concept.pk in named],
    }
