from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from common.errors import ConflictError
from common.models import Role
from common.roles import SignedInRequest, requires
from posts.actions import restore_revision
from posts.engine.differences import differences
from posts.history import get_step_wording, get_wording, list_step_times
from posts.models import Post, Revision
from posts.writing.editor import editable_post
from posts.writing.forms import MAX_VERSION


class RevisionForm(forms.Form):
    step = forms.IntegerField(min_value=0, required=False)
    version = forms.IntegerField(min_value=1, max_value=MAX_VERSION, required=False)  # of the post, as the page saw it


@requires(Role.AUTHOR)
def revisions(request: SignedInRequest, pk: int, revision_pk: int | None = None) -> HttpResponse:
    """A revision, or one of its steps, beside the wording before it. Posting to it restores it."""
    post = editable_post(request, pk)
    newest_first = post.revisions.select_related("editor").order_by("-pk")
    chosen = get_object_or_404(newest_first, pk=revision_pk) if revision_pk else newest_first.first()
    form = RevisionForm(request.POST if request.method == "POST" else request.GET)
    if not form.is_valid():
        raise Http404
    if request.method == "POST" and chosen:
        try:
            restore_revision(post, chosen, request.user, **form.cleaned_data)
        except ConflictError:
            messages.error(request, _("Not restored: someone saved this post after you opened this page."))
            return redirect("posts:revisions", pk)
        messages.success(request, _("Restored. The version that it replaced is among the revisions."))
        return redirect("posts:edit", pk)
    page = Paginator(newest_first.defer(*Revision.FIELDS, "steps"), 30).get_page(request.GET.get("page"))
    context = _describe_revision(post, chosen, form.cleaned_data["step"]) if chosen else {}
    return render(request, "writing/revisions.html", context | {"post": post, "chosen": chosen, "page": page})


def _describe_revision(post: Post, revision: Revision, step: int | None) -> dict[str, Any]:
    step_index = len(revision.steps) if step is None else step
    wording = get_step_wording(revision, step_index)
    if step:
        earlier = get_step_wording(revision, step - 1)
    else:
        applied = post.revisions.filter(pk__lt=revision.pk, is_applied=True)
        earlier = get_wording(applied.order_by("pk").last() or Revision())
    return {
        "wording": wording,
        "changes": [differences(earlier[name], wording[name]) for name in Revision.FIELDS],
        "is_current": wording == get_wording(post),
        "step": step,
        "step_index": step_index,
        "steps": list(enumerate(list_step_times(revision)))[::-1],
    }
