"""Reading a post's comments a page at a time, in a fixed number of queries."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.db.models import F, Q, QuerySet, Value, Window
from django.db.models.functions import Coalesce, NullIf, RowNumber

from comments.models import Comment, shown_to
from comments.versions import compute_version
from common.prepared import Ids, Param, prepared
from posts.models import Post

THREADS_PER_PAGE = 20
REPLIES_SHOWN = 4
REPLIES_PER_PAGE = 50
NEWEST = (datetime(9999, 1, 1, tzinfo=UTC), 0)


class Entry(NamedTuple):
    """What the page shows of a comment."""

    pk: int
    root_id: int | None
    parent_id: int | None
    reply_count: int
    status: str
    is_pingback: bool
    author_id: int | None
    guest_url: str
    created_at: datetime
    edited_at: datetime | None
    text: str
    name: str
    parent_name: str | None
    parent_status: str | None
    parent_author_id: int | None

    @property
    def version(self) -> str:
        return compute_version(self)


class Reply(NamedTuple):
    """`has_placeholder` is set on the page's first reply to each hidden comment."""

    comment: Entry
    is_parent_hidden: bool
    has_placeholder: bool


@dataclass
class Branch:
    """A first comment and some of the replies below it. A root that is not shown only holds their place."""

    root: Entry
    replies: list[Reply] = field(default_factory=list)
    next_reply: int | None = None
    is_continued: bool = False

    def add(self, reply: Entry, limit: int, viewer_id: int | None) -> None:
        if len(self.replies) >= limit:
            self.next_reply = reply.pk
            return
        is_parent_shown = reply.parent_status == Comment.Status.APPROVED or (
            reply.parent_status == Comment.Status.PENDING and viewer_id and reply.parent_author_id == viewer_id
        )
        is_hidden = reply.parent_id != reply.root_id and not is_parent_shown
        is_first = is_hidden and all(earlier.comment.parent_id != reply.parent_id for earlier in self.replies)
        self.replies.append(Reply(reply, is_hidden, is_first))


@dataclass
class Page:
    branches: list[Branch] = field(default_factory=list)
    next_root: int | None = None


def newest_threads(post: Post, viewer_id: int | None, start: int | None) -> Page:
    """Threads from the root `start` back in time, each with its first replies."""
    if not post.comment_count and not viewer_id:
        return Page()
    moment, pk = (start and post.comments.filter(pk=start).values_list("created_at", "pk").first()) or NEWEST
    roots = [Entry(*row) for row in _page_of_roots().rows(post=post.pk, viewer=viewer_id, moment=moment, pk=pk)]
    branches = {root.pk: Branch(root) for root in roots[:THREADS_PER_PAGE]}
    if answered := [pk for pk, branch in branches.items() if branch.root.reply_count or viewer_id]:
        for reply in map(Entry._make, _first_replies().rows(roots=answered, viewer=viewer_id)):
            branches[reply.root_id or 0].add(reply, REPLIES_SHOWN, viewer_id)
    return Page(list(branches.values()), roots[-1].pk if len(roots) > THREADS_PER_PAGE else None)


def one_thread(post: Post, viewer_id: int | None, comment_id: int) -> Page:
    """The thread of a comment, with the page of replies that holds it."""
    target = post.comments.filter(pk=comment_id).only("root", "post", "created_at").first()
    if target is None:
        return Page()
    root = _entries(_roots(post.pk, viewer_id).filter(pk=target.root_id or target.pk)).first()
    if root is None:
        return Page()
    branch = Branch(Entry(*root))
    replies = Comment.objects.filter(shown_to(viewer_id), root_id=branch.root.pk).order_by("created_at", "pk")
    earlier = Q(created_at__lt=target.created_at) | Q(created_at=target.created_at, pk__lt=target.pk)
    skipped = replies.filter(earlier).count() // REPLIES_PER_PAGE * REPLIES_PER_PAGE if target.root_id else 0
    branch.is_continued = skipped > 0
    for row in _entries(replies)[skipped : skipped + REPLIES_PER_PAGE + 1]:
        branch.add(Entry(*row), REPLIES_PER_PAGE, viewer_id)
    return Page([branch])


def _roots(post_id: int | Param, viewer_id: int | Param | None) -> QuerySet[Comment]:
    return Comment.objects.filter(shown_to(viewer_id) | Q(reply_count__gt=0), Q(post_id=post_id, root=None))


@prepared
def _page_of_roots() -> QuerySet[Comment, Any]:
    from_here = Q(created_at__lte=Param("moment")) & (Q(created_at__lt=Param("moment")) | Q(pk__lte=Param("pk")))
    roots = _roots(Param("post"), Param("viewer")).filter(from_here).order_by("-created_at", "-pk")
    return _entries(roots)[: THREADS_PER_PAGE + 1]


@prepared
def _first_replies() -> QuerySet[Comment, Any]:
    place = Window(RowNumber(), partition_by=F("root_id"), order_by=["created_at", "pk"])
    replies = Comment.objects.filter(shown_to(Param("viewer")), root__in=Ids("roots")).annotate(place=place)
    first = replies.filter(place__lte=REPLIES_SHOWN + 1).values("pk")
    return _entries(Comment.objects.filter(pk__in=first).order_by("created_at", "pk"))


def _entries(comments: QuerySet[Comment]) -> QuerySet[Comment, Any]:
    named = comments.annotate(
        name=_name(""),
        parent_name=_name("parent__"),
        parent_status=F("parent__status"),
        parent_author_id=F("parent__author_id"),
    )
    return named.values_list(*Entry._fields)


def _name(path: str) -> Coalesce:
    return Coalesce(NullIf(f"{path}author__name", Value("")), f"{path}author__username", f"{path}guest_name")
