from itertools import groupby

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_http_methods

from common.errors import InputError
from common.models import Role
from common.roles import SignedInRequest, requires
from ontology_admin.builder.deciding import ACTIONS, Decision, decide
from ontology_admin.builder.inbox import KINDS, PLAUSIBLE, Entry, by_proposal, entries_of, present, sure_tags
from ontology_admin.bulk import select
from ontology_admin.changes.draft import quote_names
from ontology_admin.changes.tables import label_key
from ontology_admin.engine.records import clean_label
from ontology_admin.jobs import MINE, keep_inbox_fresh, propose
from ontology_admin.models import Candidate, Label
from ontology_admin.pages.shared import changed, number, numbers, render_merge_confirmation
from ontology_admin.reports import UnconfirmedImpactError
from ontology_admin.tree import Brief

TITLES = {
    "tags": gettext_lazy("Unplaced tags"),
    "terms": gettext_lazy("Found in posts"),
    "dismissed": gettext_lazy("Dismissed"),
}


@requires(Role.EDITOR)
@require_http_methods(["GET", "HEAD", "POST"])
def inbox(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        return _act(request)
    kind = request.GET.get("show", "") if request.GET.get("show") in KINDS else KINDS[0]
    job = keep_inbox_fresh()
    text = clean_label(request.GET.get("q", ""))[:100]
    rows = entries_of(kind)
    if key := label_key(text):
        labels = Label.objects.filter(concept=OuterRef("concept"), key__contains=key)
        rows = rows.filter(Q(term_key__contains=key) | Exists(labels))
    page = Paginator(by_proposal(rows) if kind == "tags" else rows, 50).get_page(request.GET.get("page"))
    entries = present(list(page))
    context = {
        "kind": kind,
        "kinds": [(name, TITLES[name], entries_of(name).count()) for name in KINDS],
        "text": text,
        "page": page,
        "entries": entries,
        "groups": _groups(entries) if kind == "tags" else [(None, entries)],
        "sure": _list_likely_choices() if kind == "tags" else [],
        "job": job,
    }
    return render(request, "ontology/inbox.html", context)


def _list_likely_choices() -> list[str]:
    """As "entry:action:concept", so that the button accepts these and not whatever is proposed when it is pressed."""
    rows = sure_tags().values_list("pk", "proposals__0")
    return [f"{pk}:{proposal['action']}:{proposal['concept']}" for pk, proposal in rows if proposal]


def _groups(entries: list[Entry]) -> list[tuple[Brief | None, list[Entry]]]:
    """Runs of entries that are proposed for one parent, and between them the rest."""

    def parent(entry: Entry) -> Brief | None:
        best = next(iter(entry["proposals"]), None)
        return best["concept"] if best and best["action"] == "place" and best["score"] >= PLAUSIBLE else None

    def shared_parent(entry: Entry) -> Brief | None:
        return parent(entry) if parents.count(parent(entry)) > 1 else None

    parents = [parent(entry) for entry in entries]
    return [(heading, list(run)) for heading, run in groupby(entries, shared_parent)]


def _act(request: SignedInRequest) -> HttpResponse:
    address = request.get_full_path()
    if "refresh" in request.POST:
        propose.enqueue(MINE)
        return redirect(address)
    try:
        decisions = _decisions(request.POST)
        outcome = decide(request.user, _exclude_dismissed(decisions), request.POST.get("agreed", ""))
    except UnconfirmedImpactError as error:
        return render_merge_confirmation(request, error)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(address)
    if outcome.left:
        messages.warning(
            request, _("Left in the inbox, for want of a place that makes no cycle: %s.") % quote_names(outcome.left)
        )
    if skipped_count := len(decisions) - outcome.done - len(outcome.left):
        message = ngettext(
            "%(count)d row was skipped, as someone had already dealt with it.",
            "%(count)d rows were skipped, as someone had already dealt with them.",
            skipped_count,
        )
        messages.info(request, message % {"count": skipped_count})
    return changed(request, outcome.change, address) if outcome.change else redirect(address)


def _exclude_dismissed(decisions: list[Decision]) -> list[Decision]:
    """The page offers only "restore" for a dismissed entry, so any other decision predates the dismissal."""
    dismissed = set(select(Candidate.objects.filter(is_dismissed=True), "pk", [d.entry for d in decisions], "pk"))
    return [decision for decision in decisions if decision.action == "restore" or decision.entry not in dismissed]


def _decisions(data: QueryDict) -> list[Decision]:
    """A row's own button is "action:id"; a button of the bar acts on the ticked rows."""
    if "sure" in data:
        choices = (value.partition(":") for value in data.get("sure", "").split())
        return [_chosen(entry, choice) for pk, _colon, choice in choices for entry in numbers([pk])]
    action, _colon, row = data.get("do", "").partition(":")
    entries = numbers([row] if row else data.getlist("entries"))
    if action not in ACTIONS or not entries:
        raise InputError(_("Tick some rows first."))
    if action == "accept":
        return [_chosen(entry, data.get(f"choice-{entry}", "")) for entry in entries]
    if action in ("dismiss", "restore"):
        return [Decision(entry, action) for entry in entries]
    target, name = number(data, "target"), data.get("target_name", "").strip()
    if not target and not name:
        raise InputError(_("Choose a concept from the list."))
    return [Decision(entry, action, target, "" if target else name) for entry in entries]


def _chosen(entry: int, choice: str) -> Decision:
    action, _colon, target = choice.partition(":")
    if action not in ("place", "merge"):  # its proposals were not ready when the page was drawn
        raise InputError(_("Choose a place for each row first."))
    return Decision(entry, action, next(iter(numbers([target])), None))
