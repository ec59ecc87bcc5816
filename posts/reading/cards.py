"""What a list shows of each post, as plain values that a template reads quickly."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import lru_cache
from html import escape
from typing import Any
from urllib.parse import quote

from django.db.models import BooleanField, ExpressionWrapper, QuerySet
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language, gettext

from common.prepared import Ids, prepared
from ontology_admin.models.concept import label_in
from posts.models import Post, Upload
from posts.models.post import IS_PUBLIC
from tagging.models import Assignment

TAGS_ON_A_CARD = 4
SHOWN = ExpressionWrapper(IS_PUBLIC, BooleanField())


@dataclass(slots=True)
class Tag:
    id: int
    label: str
    slug: str
    uri: str = ""
    is_auto: bool = False  # the machine's choice, which no person has confirmed
    source: str = ""

    @property
    def url(self) -> str:
        return f"/tags/{quote(self.slug)}/"


@dataclass(slots=True)
class Card:
    id: int
    url: str
    title: str
    excerpt: str
    language: str
    is_video: bool
    is_sample: bool
    published_at: datetime
    day: str
    length: str
    author: str
    cover: Upload | None
    tags: list[Tag] = field(default_factory=list)

    @property
    def chips(self) -> SafeString:
        return tag_chips(self.tags[:TAGS_ON_A_CARD])


def tag_chips(tags: list[Tag]) -> SafeString:
    """Links to tags. Written here, as a template's loop over them would be a third of a list's cost."""
    automatic = ' auto" title="' + escape(gettext("Added automatically")) if any(tag.is_auto for tag in tags) else ""
    links = (
        f'<a rel="tag" href="{tag.url}" class="chip{automatic if tag.is_auto else ""}">{escape(tag.label)}</a>'
        for tag in tags
    )
    return mark_safe(" ".join(links))


@lru_cache(maxsize=4096)
def written_day(day: date, language: str) -> str:
    """A date in the active language, which is named so that each has its own entry in the cache."""
    return date_format(day, "j M Y")


def running_time(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours}:{minutes:02}:{seconds % 60:02}" if hours else f"{minutes}:{seconds % 60:02}"


@prepared
def _posts() -> QuerySet[Any, Any]:
    own = ["pk", "kind", "slug", "title", "excerpt", "language", "is_sample", "published_at", "duration"]
    cover = ["cover__token", "cover__name", "cover__width", "cover__height", "cover__smaller_widths"]
    # Being public is read and not filtered on, as SQLite would walk the status index instead of looking up the ids.
    return Post.objects.filter(pk__in=Ids("ids")).values_list(*own, SHOWN, "author__name", "author__username", *cover)


@prepared
def _tags() -> QuerySet[Any, Any]:
    columns = ["content_object", "tag", "tag__name", "tag__name_th", "tag__slug", "tag__uri", "is_confirmed", "source"]
    return (
        Assignment.objects.filter(content_object__in=Ids("ids")).order_by("-is_confirmed", "pk").values_list(*columns)
    )


def tags_of(post_ids: Sequence[int]) -> dict[int, list[Tag]]:
    """Each post's tags, people's before the machine's."""
    language = get_language()
    tags: dict[int, list[Tag]] = {post: [] for post in post_ids}
    for post, concept, name, name_th, slug, uri, is_confirmed, source in _tags().rows(ids=post_ids):
        tags[post].append(Tag(concept, label_in(language, name, name_th), slug, uri, not is_confirmed, source))
    return tags


def load_cards(post_ids: Sequence[int], *, with_tags: bool = True) -> list[Card]:
    """The cards of those posts that are public, in the order given."""
    if not post_ids:
        return []
    reader_language, zone = get_language(), timezone.get_current_timezone()
    cards, tagged = {}, []
    for row in _posts().rows(ids=post_ids):
        pk, kind, slug, title, excerpt, language, is_sample, published_at, seconds, is_public, name, username = row[:12]
        if not is_public:
            continue
        if with_tags and kind != Post.Kind.PAGE:
            tagged.append(pk)
        is_video = kind == Post.Kind.VIDEO
        cards[pk] = Card(
            id=pk,
            url=post_path(kind, slug),
            title=title or gettext("Untitled"),
            excerpt=excerpt,
            language=language,
            is_video=is_video,
            is_sample=is_sample,
            published_at=published_at,
            day=written_day(published_at.astimezone(zone).date(), reader_language),
            length=running_time(seconds) if is_video and seconds else "",
            author=name or username or "",
            cover=_cover(*row[12:]),
        )
    if tagged:
        for pk, tags in tags_of(tagged).items():
            cards[pk].tags = tags
    return [cards[pk] for pk in post_ids if pk in cards]


def post_path(kind: str, slug: str) -> str:
    return f"/{'pages' if kind == Post.Kind.PAGE else 'posts'}/{quote(slug)}/"


def _cover(token: str | None, name: str, width: int, height: int, smaller_widths: list[int]) -> Upload | None:
    return Upload(token=token, name=name, width=width, height=height, smaller_widths=smaller_widths) if token else None


def commonest_tags(cards: Iterable[Card], count: int, without: Iterable[int] = ()) -> list[Tag]:
    carried = [tag for card in cards for tag in card.tags]
    tags = {tag.id: tag for tag in carried}
    uses = Counter(tag.id for tag in carried)
    for concept in without:
        del uses[concept]
    return [tags[concept] for concept, _uses in uses.most_common(count)]
