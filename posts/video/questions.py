"""The confirmations before a video or captions are deleted. A script shows them in a dialog, or else a page does."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from posts.models import Post
from posts.video.showing import list_replaced_tokens


def build_questions(post: Post) -> dict[str, str]:
    """Return the question for each action. `replace` is empty if a new video would delete no uploaded file."""
    has_file = bool(list_replaced_tokens(post, include_link=False))
    remove = _("Remove this video? The text and captions stay.")
    if has_file:
        remove = _("Remove this video and its original? The text and captions stay.")
    # The status can change while the page is open, so the sentence holds for any status.
    consequence = _("A published post is hidden from readers until it has a video again.")
    return {
        "replace": _("Replace the uploaded video? Its original is deleted too.") if has_file else "",
        "remove": f"{remove} {consequence}",
    }


def render_confirmation(request: HttpRequest, post: Post, question: str) -> HttpResponse:
    """Ask `question` in a form that repeats the request's fields."""
    names = request.POST.keys() - {"csrfmiddlewaretoken", "submission_id"}
    fields = [(name, value) for name in sorted(names) for value in request.POST.getlist(name)]
    return render(request, "video/confirmation.html", {"post": post, "question": question, "fields": fields})
