"""What the editor's pages have in common."""

import re
from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from common.errors import InputError
from ontology_admin.concepts import find_unique_concept
from ontology_admin.duplicates import find_duplicate
from ontology_admin.engine.facts import Patch
from ontology_admin.models import Change, Concept
from ontology_admin.reports import UnconfirmedImpactError


def is_scripted(request: HttpRequest) -> bool:
    """The editor's script asks for JSON that holds parts of the page; a plain link or form gets the whole."""
    return request.headers.get("Accept") == "application/json"


def numbers(values: Iterable[str]) -> list[int]:
    return list(dict.fromkeys(int(value) for value in values if re.fullmatch(r"[0-9]{1,15}", value)))


def number(data: QueryDict, name: str) -> int | None:
    return next(iter(numbers(data.getlist(name))), None)


def picked(data: QueryDict) -> Concept | None:
    """The concept chosen in a picker: by its id or, if none was picked from the list, by the name typed."""
    pk, name = number(data, "target"), data.get("target_name", "").strip()
    concept = Concept.objects.filter(pk=pk).first() if pk else find_unique_concept(name)
    if concept is None and (pk or name):
        raise InputError(_("There is no concept named “%(name)s”.") % {"name": name[:100] or pk})
    return concept


def render_merge_confirmation(request: HttpRequest, error: UnconfirmedImpactError) -> HttpResponse:
    """Show what a form's merges touch, in a form that sends the same fields again with the impact's version."""
    fields = [(name, value) for name, values in request.POST.lists() if name != "agreed" for value in values]
    return render(request, "ontology/merges.html", {"impact": error.impact, "fields": fields, "error": error})


def render_dialog(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """Render `template` for the script's dialog or, without the script, as a page. After a POST, its status is 409."""
    if is_scripted(request):
        return JsonResponse({"dialog": render_to_string(template, context, request)})
    status = 409 if request.method == "POST" else 200
    return render(request, "ontology/question.html", context | {"template": template}, status=status)


def changed(request: HttpRequest, change: Change | None, address: str, show: int | None = None) -> HttpResponse:
    """Say what was done, with a button to undo it."""
    duplicate = find_duplicate(Patch.from_json(change.patch)) if change else None
    notice = render_to_string("ontology/_done.html", {"change": change, "duplicate": duplicate})
    if is_scripted(request):
        return JsonResponse({"notice": notice, "show": show})
    messages.success(request, mark_safe(notice))
    return redirect(address)
