"""The author's list of posts, with its bulk actions."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from common.errors import InputError
from common.models import Role
from common.roles import SignedInRequest, has_role, requires
from posts import actions
from posts.models import Post
from posts.models.post import TRAILING_COLUMNS
from posts.writing.rendering import has_video_failed

PAGE_SIZE = 50


@requires(Role.AUTHOR)
def post_list(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        _act(request)
        return redirect(request.get_full_path())
    posts = Post.objects.editable_by(request.user)
    if (kind := request.GET.get("kind")) in Post.Kind.values:
        posts = posts.filter(kind=kind)
    if words := request.GET.get("q", "").strip():
        posts = posts.filter(title__icontains=words[:200])
    counts = dict(posts.order_by().values_list("status").annotate(Count("pk")))
    status = request.GET.get("status", "")
    posts = posts.filter(status=status) if status else posts.exclude(status=Post.Status.BINNED)
    paginator = Paginator(posts.order_by("-updated_at").values_list("pk", flat=True), PAGE_SIZE)
    paginator.count = counts.get(status, 0) if status else sum(counts.values()) - counts.get(Post.Status.BINNED, 0)
    page = paginator.get_page(request.GET.get("page"))
    rows = Post.objects.filter(pk__in=list(page)).defer("html", *TRAILING_COLUMNS).order_by("-updated_at")
    rows = rows.select_related("author").prefetch_related("assignments__tag")
    context = {
        "page": page,
        "posts": rows,
        "failed_video_ids": {post.pk for post in rows if has_video_failed(post)},
        "status": status,
        "statuses": [(value, label, counts.get(value, 0)) for value, label in Post.Status.choices],
        "kinds": Post.Kind.choices,
        "is_editor": has_role(request.user, Role.EDITOR),
    }
    return render(request, "writing/list.html", context)


def _act(request: SignedInRequest) -> None:
    try:
        action = forms.ChoiceField(choices=[(name, name) for name in actions.BULK_ACTIONS]).clean(
            request.POST.get("action")
        )
        number_field = forms.IntegerField(min_value=1, max_value=2**62)
        ids = [number_field.clean(pk) for pk in request.POST.getlist("ids")]
        versions = {pk: number_field.clean(value) for pk in ids if (value := request.POST.get(f"version-{pk}"))}
        tag = forms.CharField(required=False).clean(request.POST.get("tag"))
        result = actions.change_posts(ids, action, request.user, tag, versions)
    except forms.ValidationError:
        messages.error(request, _("Choose some posts and an action."))
    except InputError as error:
        messages.error(request, str(error))
    else:
        _report_result(request, action, len(ids), result)


def _report_result(request: SignedInRequest, action: str, selected_count: int, result: actions.BulkResult) -> None:
    count = len(result.changed)
    messages.success(request, ngettext("%(count)d post changed.", "%(count)d posts changed.", count) % {"count": count})
    if result.stale:
        titles = Truncator(", ".join(map(str, result.stale))).chars(300)
        messages.warning(
            request,
            _("Left alone, because someone saved them after you opened this list: %(titles)s") % {"titles": titles},
        )
    if action == "publish" and count + len(result.stale) < selected_count:
        messages.warning(request, _("Only drafts were published. Open any other post to change who can read it."))
    if action == "publish" and not all(post.is_public for post in result.changed):
        messages.warning(request, _("Posts with a later date, or whose video is not ready, are under Scheduled."))
