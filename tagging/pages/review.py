import re

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from common.errors import ConflictError, InputError
from common.models import Role
from common.roles import SignedInRequest, requires
from ontology_admin.models import Concept
from tagging import review
from tagging.learning.examples import is_learned
from tagging.learning.store import site_method
from tagging.pairs import Pair

PAGE_SIZE = 50
TAGS_LISTED = 24
_PAIR = re.compile(r"([0-9]{1,18}):([0-9]{1,18})")


class Filter(forms.Form):
    queue = forms.ChoiceField(choices=[(queue, queue) for queue in review.QUEUES], required=False)
    tag = forms.IntegerField(min_value=1, max_value=2**53, required=False)
    run = forms.IntegerField(min_value=1, max_value=2**53, required=False)


@requires(Role.EDITOR)
def queue(request: SignedInRequest) -> HttpResponse:
    if not (form := Filter(request.GET)).is_valid():
        raise InputError(_("This address names no part of the review queue."))
    name, tag, run = form.cleaned_data["queue"] or review.AUTOMATIC, form.cleaned_data["tag"], form.cleaned_data["run"]
    # Only the head of a queue is counted and listed, so a long one costs no more than that.
    heads = {each: review.waiting(each, tag, run)[: review.MAX_ANSWERS] for each in review.QUEUES}
    if request.method == "POST":
        verb, _space, target = request.POST.get("action", "").partition(" ")
        ticked = [target] if target else request.POST.getlist("items")
        try:
            if target == "all":
                pairs = review.get_listed_pairs(review.waiting(name, tag, run), request.POST.get("version"))
            else:
                pairs = _pairs(ticked)
            _answer(request, verb, pairs)
        except ConflictError as error:
            messages.warning(request, str(error))
        return redirect(request.get_full_path())
    rows = list(heads[name])
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    unfiltered = review.waiting(name, None, run)[: review.MAX_ANSWERS] if tag else rows
    # Guesses at every tag on the site are nothing to accept unseen.
    offers_all = page.has_other_pages() and (name == review.AUTOMATIC or tag)
    context = {
        "queue": name,
        "counts": {each: len(rows) if each == name else head.count() for each, head in heads.items()},
        "most": review.MAX_ANSWERS,
        "tag": Concept.objects.filter(pk=tag).first() if tag else None,
        "run": run,
        "tags": review.commonest((row["subject"] for row in unfiltered), TAGS_LISTED),
        "page": page,
        "items": review.items(page, request.user),
        "offers_all": offers_all,
        "version": review.compute_version(rows) if offers_all else "",
        "is_probability": is_learned(site_method()),
    }
    return render(request, "tagging/review.html", context)


def _pairs(values: list[str]) -> list[Pair]:
    return [(int(found[1]), int(found[2])) for value in values if (found := _PAIR.fullmatch(value))]


def _answer(request: SignedInRequest, verb: str, pairs: list[Pair]) -> None:
    if verb not in ("accept", "reject") or not pairs:
        messages.warning(request, _("Tick the tags first, then accept or reject them."))
        return
    count = review.answer(pairs, verb == "accept", request.user)
    if verb == "accept":
        message = ngettext("Accepted %(count)d tag.", "Accepted %(count)d tags.", count)
    else:
        message = ngettext("Rejected %(count)d tag.", "Rejected %(count)d tags.", count)
    messages.success(request, message % {"count": count})
    if skipped_count := len(set(pairs)) - count:
        message = ngettext(
            "%(count)d tag was skipped, as it was no longer waiting.",
            "%(count)d tags were skipped, as they were no longer waiting.",
            skipped_count,
        )
        messages.info(request, message % {"count": skipped_count})
