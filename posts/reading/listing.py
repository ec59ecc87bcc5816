"""Which public posts a list holds. Pages follow a place in the order, so the last is as quick as the first."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any, NamedTuple

from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from common.errors import InputError
from common.plans import AsFilter, EachOf
from common.prepared import Ids, Param, prepared
from ontology_admin.bulk import chunks
from posts.models import Post
from posts.reading.conditions import MANY, Selection, listed_under, sift, within
from posts.reading.overlap import FEW, Overlap
from tagging.models import Assignment

PAGE_SIZE = 20
REACH, GROWTH = 12, 6  # pages' worth of posts that are tried against the other rules, and its growth
FAR = 4000  # posts of a large tag that are tried before whole indexes are read
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


class Place(NamedTuple):
    """A post's place in the order of a list."""

    at: datetime
    post: int

    def __str__(self) -> str:
        return f"{(self.at - EPOCH) // MICROSECOND}_{self.post}"

    @classmethod
    def parse(cls, text: str) -> Place:
        found = re.fullmatch(r"(-?[0-9]{1,17})_([0-9]{1,18})", text)
        if not found or int(found[1]) < (datetime.min.replace(tzinfo=UTC) - EPOCH) // MICROSECOND:
            raise InputError(_("This link to a page of the list is damaged. Start from the first page."))
        return cls(EPOCH + int(found[1]) * MICROSECOND, int(found[2]))


@dataclass(frozen=True)
class Page:
    ids: list[int]
    older: Place | None = None
    newer: Place | None = None


def beyond(date: str, post: str, side: str, place: Any) -> Q:
    """Rows on one side ("lt" or "gt") of a place, written so that an index on the date can seek to it."""
    at, pk = place
    return Q(**{f"{date}__{side}e": at}) & (Q(**{f"{date}__{side}": at}) | Q(**{f"{post}__{side}": pk}))


@prepared
def _in_order(index: str, kind: str, given: frozenset[str], side: str, limit: int) -> QuerySet[Any, Any]:
    """One index, read in order. A tag's holds a post once for each of its concepts that the post carries."""
    rows: dict[str, QuerySet[Any]] = {
        "site": Post.objects.listed(),
        "tag": listed_under(Param("tag")),
        "few": Assignment.objects.filter(EachOf(F("content_object"), Ids("ids")), listed_at__isnull=False),
        "many": Post.objects.listed().filter(AsFilter(Q(pk__in=Ids("ids")))),
    }
    date, post = ("published_at", "pk") if rows[index].model is Post else ("listed_at", "content_object_id")
    found = within(rows[index], kind, given)
    if side:
        found = found.filter(beyond(date, post, side, (Param("at"), Param("post"))))
    return found.order_by(*((date, post) if side == "gt" else (f"-{date}", f"-{post}"))).values_list(post)[:limit]


@dataclass
class _Search:
    """Left to plan a join of several conditions, each database sometimes takes seconds."""

    selection: Selection
    side: str
    place: Place | None
    limit: int

    def find(self) -> list[int]:
        rules, span = self.selection.rules, self.selection.span
        if not self.selection.tags:
            return self._read(self.selection, 1)
        sizes = {rule: rule.size() for rule in rules}
        if sizes[rarest := min(rules, key=sizes.__getitem__)] < MANY:
            return self._first(rarest.as_source(span), _growing(2 if len(rules) == 1 else REACH)) or []
        # Most posts may meet the rules, which spares merging thousands of narrower tags.
        reaches = [2, REACH] if len(rules) == 1 else [REACH]
        if (found := self._first(replace(self.selection, tags=()), reaches)) is not None:
            return found
        overlap = Overlap(rules)
        pages = REACH if len(rules) == 1 else max(FAR // self.limit, GROWTH)
        if (leader := overlap.leader()) and (found := self._first(leader.as_source(span), [pages])) is not None:
            return found
        ids = overlap.posts(self._span_beyond_the_place())
        return (ids and self._first(span, _growing(1 if len(ids) > FEW else REACH), sorted(ids))) or []

    def _read(self, source: Selection, pages: int, ids: Collection[int] = ()) -> list[int]:
        index = "tag" if source.tags else "site" if not ids else "few" if len(ids) <= FEW else "many"
        side = self.side if self.place else ""
        values = source.given | (self.place._asdict() if self.place else {})
        query = _in_order(index, source.kind, frozenset(source.given), side, self.limit * pages)
        return [post for (post,) in query.raw_rows(**values, tag=next(iter(source.tags), None), ids=ids)]

    def _first(self, source: Selection, reaches: Iterable[int], among: Collection[int] = ()) -> list[int] | None:
        """Read more and more pages' worth until enough posts have met the other rules, or None if too few have."""
        others = [] if among else [rule for rule in self.selection.rules if rule not in source.rules]
        is_met: dict[int, bool] = {}
        for pages in reaches:
            ids = self._read(source, pages, among)
            posts = list(dict.fromkeys(ids))
            found: list[int] = []
            for batch in chunks(posts, max(self.limit * REACH, len(posts) // GROWTH)):
                met = sift(new := set(batch) - is_met.keys(), others)
                is_met |= {post: post in met for post in new}
                found += filter(is_met.get, batch)
                if len(found) >= self.limit:
                    return found[: self.limit]
            if len(ids) < self.limit * pages:
                return found
        return None

    def _span_beyond_the_place(self) -> Selection:
        span = self.selection.span
        if self.place and self.side == "gt":
            return replace(span, since=max(span.since or self.place.at, self.place.at))
        if self.place and not (span.until and span.until <= self.place.at):
            return replace(span, until=self.place.at + MICROSECOND)
        return span


def _growing(pages: int) -> Iterator[int]:
    return (pages * GROWTH**step for step in count())


@prepared
def _dates() -> QuerySet[Any, Any]:
    return Post.objects.filter(pk__in=Ids("ids"), published_at__isnull=False).values_list("published_at", "pk")


def _page(ids: list[int], has_older: bool, has_newer: bool) -> Page:
    ends = (
        {post: Place(at, post) for at, post in _dates().rows(ids=[ids[0], ids[-1]])} if has_older or has_newer else {}
    )
    return Page(ids, ends.get(ids[-1]) if has_older else None, ends.get(ids[0]) if has_newer else None)


def page_before(selection: Selection, place: Place | None = None, size: int = PAGE_SIZE) -> Page:
    """The newest posts that are older than a place."""
    found = _Search(selection, "lt", place, size + 1).find()
    return _page(found[:size], len(found) > size, place is not None) if found else Page([], newer=place)


def page_after(selection: Selection, place: Place, size: int = PAGE_SIZE) -> Page:
    """The page before the one that starts at a place, for going back."""
    found = _Search(selection, "gt", place, size + 1).find()
    if len(found) > size:
        return _page(found[:size][::-1], has_older=True, has_newer=True)
    # It is the first page, which the posts from that place on fill up.
    found = found[::-1] + _Search(selection, "lt", place._replace(post=place.post + 1), size + 1 - len(found)).find()
    return _page(found[:size], len(found) > size, has_newer=False)
