from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from common.errors import InputError
from common.jobs.runner import retry
from common.models import Role
from common.roles import SignedInRequest, requires
from tagging import catalogue, previews, review
from tagging.models import CatalogueRun, Change

PAGE_SIZE = 30
TAGS_LISTED = 20


@requires(Role.EDITOR)
def runs(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        if (scope := request.POST.get("scope", "")) not in CatalogueRun.Scope.values:
            raise InputError(_("Choose which posts to tag."))
        return redirect(catalogue.start(request.user, scope))
    page = Paginator(CatalogueRun.objects.select_related("user").order_by("-pk"), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    scopes = [
        (scope, catalogue.posts_in(scope).count()) for scope in (CatalogueRun.Scope.ALL, CatalogueRun.Scope.UNTAGGED)
    ]
    return render(request, "tagging/runs.html", {"page": page, "scopes": scopes})


@requires(Role.EDITOR)
def run(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(CatalogueRun, pk=pk)
    if request.method == "POST":
        return _act(request, run)
    if run.is_working:
        return render(request, "tagging/run.html", {"run": run, "failure": catalogue.failure(run)})
    posts, added = run.changes.exclude(kind=Change.Kind.SUGGEST), run.changes.filter(kind=Change.Kind.ADD)
    tag = request.GET.get("tag", "")
    if tag.isdecimal() and len(tag) < 19:
        posts = added.filter(concept=int(tag))
    ids = posts.order_by("-document_id").values_list("document_id", flat=True).distinct()
    page = Paginator(ids, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "run": run,
        "totals": previews.totals(run),
        "tags": review.commonest(added.values_list("concept", flat=True), TAGS_LISTED),
        "tag": tag,
        "page": page,
        "posts": previews.by_post(run, page, request.user),
    }
    return render(request, "tagging/run.html", context)


def _act(request: SignedInRequest, run: CatalogueRun) -> HttpResponse:
    action = request.POST.get("action")
    if action == "discard":
        catalogue.discard(run)
        messages.success(request, _("The preview was discarded. No post has changed."))
        return redirect("tagging:runs")
    if action == "apply":
        catalogue.apply(run)
    elif action == "undo":
        catalogue.undo(run)
    elif action == "retry" and (job := catalogue.failure(run)):
        retry(job)
    return redirect(run)
