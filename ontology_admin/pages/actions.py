"""Changes to the tree. GET asks for what is missing and shows what would be touched; POST makes the change."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.http import Http404, HttpResponse, QueryDict
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods
from django.views.decorators.vary import vary_on_headers

from common.errors import InputError
from common.models import Role, User
from common.roles import SignedInRequest, requires
from ontology_admin import editing, merging
from ontology_admin.changes.draft import quote_names
from ontology_admin.duplicates import DuplicateNameError
from ontology_admin.models import Change, Concept
from ontology_admin.pages.shared import changed, number, numbers, picked, render_dialog
from ontology_admin.reports import UnconfirmedImpactError

MAX_CONCEPTS = 900
QUESTION_TEMPLATE = "ontology/_question.html"
Done = tuple[Change | None, int | None]  # and the concept to show next


class Order(NamedTuple):
    user: User
    concepts: list[int]
    data: QueryDict

    @property
    def first(self) -> int:
        if not self.concepts:
            raise InputError(_("Choose a concept first."))
        return self.concepts[0]

    def target(self) -> int:
        if (concept := picked(self.data)) is None:
            raise InputError(_("Choose a concept from the list."))
        return concept.pk

    def get_expected_parents(self) -> dict[int, int | None]:
        """Each `seen` value is "concept:parent", as the tree showed it. The parent is empty at the top level."""
        matches = (re.fullmatch(r"([0-9]{1,15}):([0-9]{1,15})?", value) for value in self.data.getlist("seen"))
        return {int(match[1]): int(match[2]) if match[2] else None for match in matches if match}


def _create(order: Order) -> Done:
    concept, change = editing.create_concept(
        order.user, {"name": order.data.get("name", ""), "parents": order.concepts}
    )
    return change, concept.pk


def _rename(order: Order) -> Done:
    name, version = order.data.get("name", ""), number(order.data, "version")
    return editing.update_concept(order.user, order.first, {"name": name}, version), order.first


def _move(order: Order) -> Done:
    """A concept with several parents leaves only the one that it was picked up from."""
    to = None if "top" in order.data else order.target()
    away_from = numbers(order.data.getlist("from")) or None
    expected_parents = order.get_expected_parents()
    return editing.move_concepts(
        order.user, order.concepts, to, away_from if to else None, expected_parents
    ), order.first


def _link(order: Order) -> Done:
    return editing.move_concepts(order.user, order.concepts, order.target(), []), order.first


def _unlink(order: Order) -> Done:
    return editing.move_concepts(order.user, order.concepts, None, [order.target()]), order.first


def _relation(is_related: bool) -> Callable[[Order], Done]:
    return lambda order: (editing.relate_concepts(order.user, order.first, order.target(), is_related), order.first)


def _retirement(is_retired: bool) -> Callable[[Order], Done]:
    return lambda order: (editing.flag_concepts(order.user, order.concepts, "is_retired", is_retired), order.first)


def _merge(order: Order) -> Done:
    return merging.merge_concepts(
        order.user, order.concepts, target := order.target(), order.data.get("agreed")
    ), target


def _delete(order: Order) -> Done:
    return merging.delete_concepts(order.user, order.concepts, order.data.get("agreed")), number(order.data, "from")


@dataclass(frozen=True)
class Action:
    run: Callable[[Order], Done]
    title: Any = ""
    button: Any = ""
    asks: str = ""  # "name" or "target"
    hint: Any = ""


ACTIONS = {
    "new": Action(_create, _("New concept under %s"), _("Create"), "name"),
    "rename": Action(_rename, _("Rename %s"), _("Rename"), "name", _("Its old address will redirect.")),
    "move": Action(_move, _("Move %s under…"), _("Move"), "target"),
    "link": Action(_link, _("Add a parent to %s"), _("Add"), "target"),
    "unlink": Action(_unlink),
    "relate": Action(_relation(True), _("Relate %s to…"), _("Add"), "target"),
    "unrelate": Action(_relation(False)),
    "retire": Action(
        _retirement(True), _("Retire %s?"), _("Retire"), hint=_("Posts keep the tag, but it is no longer offered.")
    ),
    "revive": Action(_retirement(False)),
    "merge": Action(
        _merge,
        _("Merge %s into…"),
        _("Merge"),
        "target",
        _("Posts, labels, children and addresses go to the concept that you choose."),
    ),
    "delete": Action(
        _delete, _("Delete %s?"), _("Delete"), hint=_("Narrower concepts move up a level. You can undo this.")
    ),
}


@requires(Role.EDITOR)
@require_http_methods(["GET", "HEAD", "POST"])
@vary_on_headers("Accept")
def act(request: SignedInRequest, name: str) -> HttpResponse:
    if name not in ACTIONS or not (request.method == "POST" or ACTIONS[name].title):
        raise Http404
    data = request.POST if request.method == "POST" else request.GET
    order = Order(request.user, numbers(data.getlist("concepts")), data)
    if len(order.concepts) > MAX_CONCEPTS:
        raise InputError(_("Choose at most %(limit)d concepts at a time.") % {"limit": MAX_CONCEPTS})
    if request.method != "POST":
        return render_dialog(request, QUESTION_TEMPLATE, _question(name, order))
    try:
        change, show = ACTIONS[name].run(order)
    except UnconfirmedImpactError as error:
        return render_dialog(request, QUESTION_TEMPLATE, _question(name, order) | {"error": error})
    except DuplicateNameError as error:
        return offer_merge(request, error)
    return changed(request, change, reverse("ontology:tree", args=[show] if show else []), show)


def offer_merge(request: SignedInRequest, error: DuplicateNameError) -> HttpResponse:
    order = Order(request.user, [error.concept_id], QueryDict(f"target={error.duplicate.pk}"))
    return render_dialog(request, QUESTION_TEMPLATE, _question("merge", order) | {"error": error, "is_offer": True})


def _question(name: str, order: Order) -> dict[str, Any]:
    action, concepts = ACTIONS[name], list(Concept.objects.filter(pk__in=order.concepts))
    if not concepts and name != "new":
        raise InputError(_("Choose a concept first."))
    title = action.title % quote_names([concept.label for concept in concepts]) if concepts else _("New top concept")
    context = {
        "name": name,
        "action": action,
        "title": title,
        "concepts": concepts,
        "from": numbers(order.data.getlist("from")),
        "seen": order.data.getlist("seen"),
    }
    if name == "rename":
        context["version"] = editing.version_of(concepts[0].pk)
    elif name == "delete":
        context["impact"] = merging.preview_deletion(order.concepts)
    elif name == "merge" and (target := picked(order.data)):
        context |= {"target": target, "impact": merging.preview_merge(order.concepts, target.pk)}
    return context
