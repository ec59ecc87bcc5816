"""Filters and paging for the API's list of posts."""

from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from rest_framework import pagination, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from common.api import checked
from common.models import User
from common.plans import AsFilter, along_its_order
from common.prepared import id_list
from ontology_admin.concepts import find_concepts
from ontology_admin.models import Concept
from posts.models import Post
from posts.reading.conditions import MAX_TAGS, Selection, Under, sift
from posts.reading.listing import PAGE_SIZE, Page, Place, beyond, page_before
from posts.reading.months import YEARS
from posts.reading.overlap import FEW, Overlap

MAX_PAGE_SIZE = 100


class DayField(serializers.DateField):
    def to_internal_value(self, value: Any) -> date:
        day = super().to_internal_value(value)
        if day.year not in YEARS:
            raise serializers.ValidationError(f"The year must be from {YEARS[0]} to {YEARS[-1]}.")
        return day


class TagFilterSerializer(serializers.Serializer[Any]):
    tag = serializers.ListField(
        child=serializers.CharField(),
        max_length=MAX_TAGS,
        default=list,
        help_text="A concept's slug, URI or label; it covers narrower concepts. Repeat it to require several.",
    )
    limit = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=PAGE_SIZE)


class PostFilterSerializer(TagFilterSerializer):
    kind = serializers.ChoiceField(Post.Kind.values, default="", help_text="Pages are listed only when asked for.")
    author = serializers.CharField(default="", help_text="A username.")
    since = DayField(default=None, help_text="The first day of publication, in the site's time zone.")
    until = DayField(default=None, help_text="The last day of publication.")
    status = serializers.ChoiceField(
        [*Post.Status.values, "any"],
        default=Post.Status.PUBLISHED.value,
        help_text="Any but `published` lists the posts that you may edit, last changed first.",
    )
    cursor = serializers.CharField(default="", help_text="From `next`.")


def find_tags(names: list[str], concepts: QuerySet[Concept]) -> tuple[int, ...] | None:
    """The concepts that these name, or None if one is unknown."""
    if not names:
        return ()
    ids = {name: concept.pk for name, concept in find_concepts(names).items()}
    ids |= Concept.objects.filter(slug__in=names).values_list("slug", "pk")
    found = tuple(ids.get(name, 0) for name in names)
    return found if concepts.filter(pk__in=found).count() == len(set(found)) else None


class PostListing(pagination.BasePagination):
    """Chooses the posts as well as the page: a tag's posts are found in order from the tag's own index."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        page = _choose(request, **checked(PostFilterSerializer, request.query_params))
        self.next = page.older and replace_query_param(request.build_absolute_uri(), "cursor", str(page.older))
        # Given a status to filter on, SQLite would walk that index instead of looking up the ids.
        posts = [post for post in map(queryset.in_bulk(page.ids).get, page.ids) if post]
        return [post for post in posts if post.is_public or post.is_editable_by(request.user)]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.next})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        properties = {"results": schema, "next": {"type": "string", "format": "uri", "nullable": True}}
        return {"type": "object", "required": ["results", "next"], "properties": properties}


def _choose(request: Request, *, status: str, cursor: str, limit: int, **filters: Any) -> Page:
    place = Place.parse(cursor) if cursor else None
    is_public = status == Post.Status.PUBLISHED
    selection = _selection(Concept.objects.public() if is_public else Concept.objects.all(), **filters)
    if selection is None:
        return Page([])
    if is_public and selection.kind != Post.Kind.PAGE:
        return page_before(selection, place, limit)
    posts = Post.objects.public() if is_public else Post.objects.editable_by(request.user)
    return _last_changed(posts if status == "any" else posts.filter(status=status), selection, place, limit)


def _selection(
    concepts: QuerySet[Concept], tag: list[str], kind: str, author: str, since: date | None, until: date | None
) -> Selection | None:
    tags = find_tags(tag, concepts)
    person = User.objects.filter(username=author).values_list("pk", flat=True).first() if author else None
    if tags is None or (author and not person):
        return None
    return Selection(tags, kind, person, _start_of(since), _start_of(until and until + timedelta(days=1)))


def _start_of(day: date | None) -> datetime | None:
    return datetime.combine(day, time(), timezone.get_current_timezone()) if day else None


def _last_changed(posts: QuerySet[Post], selection: Selection, place: Place | None, limit: int) -> Page:
    dates = {"published_at__gte": selection.since, "published_at__lt": selection.until}
    wanted = {"kind": selection.kind, "author": selection.author, **dates}
    posts = posts.filter(**{name: value for name, value in wanted.items() if value}).order_by("-updated_at", "-pk")
    if selection.kind != Post.Kind.PAGE:  # pages are few enough to sort
        posts = along_its_order(posts)
    if place:
        posts = posts.filter(beyond("updated_at", "pk", "lt", place))
    if rules := [Under(concept) for concept in selection.tags]:
        nearest = list(posts.values_list("pk", flat=True)[: FEW + 1])
        ids = sift(set(nearest), rules)
        if len(ids) <= limit and len(nearest) > FEW:
            ids = Overlap(rules).posts(None)
        posts = posts.filter(AsFilter(Q(pk__in=id_list(ids)))) if ids else posts.none()
    found = list(posts.values_list("updated_at", "pk")[: limit + 1])
    return Page([pk for _at, pk in found[:limit]], Place(*found[limit - 1]) if len(found) > limit else None)
