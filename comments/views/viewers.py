"""What viewers say: the map, and the tags mined from a post's comments."""

from dataclasses import dataclass, field
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from comments import findings
from comments.hexagons import hue_of, lay_out
from comments.jobs import mine_post
from comments.views.moderation import own_post
from common.models import Role
from common.roles import SignedInRequest, requires
from posts.models import Post

# Suggestions ranked lower than this are folded away under their topic.
BEST = 12

Placed = tuple[int, findings.Finding]


@dataclass
class Topic:
    """`number` is None for the tags that are not on the map."""

    number: int | None
    suggestions: list[Placed] = field(default_factory=list)
    last_place: int | None = None  # of the suggestion that the author has just acted on

    @property
    def best(self) -> list[Placed]:
        return [placed for placed in self.suggestions if placed[0] < BEST] or self.suggestions[:1]

    @property
    def weaker(self) -> list[Placed]:
        return self.suggestions[len(self.best) :]

    @property
    def is_unfolded(self) -> bool:
        return self.last_place is not None and self.last_place > self.best[-1][0]

    @property
    def hue(self) -> int:
        return hue_of(self.number or 0)

    @property
    def open_words(self) -> list[str]:
        return [one.word for _, one in self.suggestions if one.state == "open"]


@require_http_methods(["GET", "HEAD", "POST"])
@requires(Role.AUTHOR)
def viewers(request: SignedInRequest, pk: int) -> HttpResponse:
    post = own_post(request, pk)
    if request.method == "POST":
        words = _decide(request, post)
        return redirect(f"{request.path}?{urlencode({'after': words[0]})}" if len(words) == 1 else request.path)
    found = findings.current_findings(post)
    if "wait" in request.GET and found.is_pending:
        return HttpResponse(status=204)
    topics: dict[int | None, Topic] = {}
    listed: list[findings.Finding] = []
    for one in found.suggestions:
        topic = topics.setdefault(one.topic, Topic(one.topic))
        if one.word == request.GET.get("after"):
            topic.last_place = len(listed)
        if one.state != "dismissed":
            topic.suggestions.append((len(listed), one))
            listed.append(one)
    context = {
        "post": post,
        "found": found,
        "topics": [topic for topic in topics.values() if topic.suggestions],
        "dismissed": [one for one in found.suggestions if one.state == "dismissed"],
        "honeycomb": lay_out(found.cells or [], listed),
        "waiting": post.comments.filter(status="pending").count(),
    }
    return render(request, "comments/viewers.html", context)


def _decide(request: SignedInRequest, post: Post) -> list[str]:
    if words := request.POST.getlist("accept"):
        findings.accept(post, request.user, words)
    elif words := request.POST.getlist("dismiss"):
        findings.dismiss(post, words)
    elif words := request.POST.getlist("restore"):
        findings.restore(post, words)
    else:
        mine_post.enqueue(post.pk)
    return words
