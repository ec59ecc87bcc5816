"""What tagging asks of the app that owns the posts, which registers itself with `use`."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from django.db.models import QuerySet
from django.dispatch import Signal

from common.roles import Viewer

# Sent with `post_ids`, inside the transaction, when posts' tags or domains have changed.
tags_changed = Signal()


@dataclass(frozen=True, slots=True)
class Content:
    """A post, saved or not, as the tagger reads it."""

    id: int = 0  # while it is not saved
    title: str = ""
    summary: str = ""
    text: str = ""
    transcript: str = ""
    domain: int | None = None
    is_domain_confirmed: bool = False
    auto_tag: bool = True
    published_at: datetime | None = None

    @property
    def body(self) -> str:
        return "\n\n".join(filter(None, (self.summary, self.text, self.transcript)))

    @property
    def chosen_domain(self) -> int | None:
        return self.domain if self.is_domain_confirmed else None

    def digest(self, salt: str = "") -> str:
        wording = f"{salt}\0{self.title}\0{self.body}".encode(errors="replace")
        return hashlib.sha256(wording).hexdigest()[:32]


class Standing(NamedTuple):
    """What a write to a post's tags must know of the post."""

    listed_at: datetime | None
    is_video: bool
    domain: int | None
    is_domain_confirmed: bool
    auto_tag: bool


class Link(NamedTuple):
    id: int
    title: str
    url: str


class Documents(Protocol):
    def taggable(self) -> QuerySet[Any]:
        """The posts that the tagger tags and learns from, newest first."""

    def editable_by(self, viewer: Viewer) -> QuerySet[Any]: ...

    def with_chosen_domain(self) -> QuerySet[Any]: ...

    def saved_since(self, moment: datetime) -> QuerySet[Any]: ...

    def content_of(self, document: Any) -> Content | None:
        """None for a kind of post that takes no tags."""

    def contents(self, ids: Collection[int]) -> list[Content]:
        """Those that are taggable, in the order given."""

    def lock(self, ids: Collection[int]) -> dict[int, Standing]:
        """Hold the posts until the transaction ends, so that writes to their tags take turns."""

    def set_domain(self, ids: Collection[int], concept: int | None, is_confirmed: bool) -> None: ...

    def links(self, ids: Collection[int], viewer: Viewer) -> dict[int, Link]:
        """Only for the posts that the viewer may see."""


source: Documents


def use(documents: Documents) -> None:
    global source
    source = documents
