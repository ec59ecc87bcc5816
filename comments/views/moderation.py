"""The moderation queue, for all of someone's posts or for one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST

from comments import moderation
from comments.models import Comment
from comments.views.discussion import number
from common.errors import InputError
from common.models import Role
from common.roles import SignedInRequest, requires
from posts.models import Post

PER_PAGE = 50
QUEUE_NAMES = dict(zip(moderation.QUEUES, [_("Waiting"), _("Reported"), _("Approved"), _("Spam")], strict=True))


def own_post(request: SignedInRequest, pk: int) -> Post:
    return get_object_or_404(Post.objects.editable_by(request.user).defer("html", "text", "transcript"), pk=pk)


@require_http_methods(["GET", "HEAD", "POST"])
@requires(Role.AUTHOR)
def queue(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    post = own_post(request, pk) if pk is not None else None
    if request.method == "POST":
        query = request.GET.copy()
        query.setlist("changed", [str(pk) for pk in _moderate(request)[:PER_PAGE]])
        return redirect(f"{request.path}?{query.urlencode()}".removesuffix("?"))
    comments = Comment.objects.moderated_by(request.user)
    if post:
        comments = comments.filter(post=post)
    changed = comments.filter(pk__in=[pk for pk in map(number, request.GET.getlist("changed")[:PER_PAGE]) if pk])
    changed_ids = list(changed.values_list("pk", flat=True))
    if search := request.GET.get("q", "").strip()[:200]:
        comments = moderation.matching(comments, search)
    counts = {name: moderation.in_queue(comments, name).count() for name in QUEUE_NAMES}
    name = request.GET.get("queue", "")
    if name not in QUEUE_NAMES:
        name = next((name for name, count in counts.items() if count), "pending")
    page = Paginator(moderation.in_queue(comments, name).order_by("-pk"), PER_PAGE).get_page(request.GET.get("page"))
    shown = Comment.objects.filter(pk__in=[*changed_ids, *page.object_list.values_list("pk", flat=True)])  # type: ignore[attr-defined]
    shown = shown.select_related("author", "post", "parent").defer("post__html", "post__text", "post__transcript")
    rows = sorted(shown.prefetch_related("reports__reporter"), key=lambda row: (row.pk not in changed_ids, -row.pk))
    context = {
        "post": post,
        "page": page,
        "comments": rows,
        "changed_ids": changed_ids,
        "last_report_id": max((report.pk for row in rows for report in row.reports.all()), default=0),
        "queue": name,
        "queues": [(key, label, counts[key]) for key, label in QUEUE_NAMES.items()],
        "search": search,
    }
    return render(request, "comments/queue.html", context)


def _moderate(request: SignedInRequest) -> list[int]:
    """Apply the form's action, and return the ids of the comments that changed since the page was rendered.

    A row's own button sends `approve=ID`; the bar's sends `action=approve` with the ticked `ids`.
    """
    form = request.POST
    single = next((action for action in moderation.ACTIONS if action in form), None)
    versions = {pk: form.get(f"version-{pk}") for pk in map(number, form.getlist(single or "ids")) if pk}
    try:
        result = moderation.moderate(
            request.user, versions, single or form.get("action", ""), number(form.get("last_report"))
        )
    except InputError as error:
        messages.error(request, str(error))
        return []
    if result.count:
        message = ngettext("Done for %(count)d comment.", "Done for %(count)d comments.", result.count)
        messages.success(request, message % {"count": result.count})
    if count := len(result.conflicting_ids):
        message = ngettext(
            "%(count)d comment changed after you opened the page, and was left as it is. Read it again.",
            "%(count)d comments changed after you opened the page, and were left as they are. Read them again.",
            count,
        )
        messages.warning(request, message % {"count": count})
    if count := len(versions) - result.count - len(result.conflicting_ids):
        message = ngettext("%(count)d comment is no longer there.", "%(count)d comments are no longer there.", count)
        messages.warning(request, message % {"count": count})
    return result.conflicting_ids


@require_POST
@requires(Role.AUTHOR)
def set_open(request: SignedInRequest, pk: int) -> HttpResponse:
    moderation.set_open(own_post(request, pk), request.POST.get("open") == "yes")
    return redirect("comments:post_queue", pk)
