"""What every reader yields, whatever the format."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from comments.engine.records import Remark

STATUSES = ("published", "draft", "scheduled", "private")
KINDS = ("article", "video", "page")
CO_AUTHORS = "co-authors were left out, as a post has one author"
HIDDEN_TEXT = "text that the old site hid was left out, and is kept in a revision of the post"
OWN_MARK = "tagvine"  # a key in each record of our own export


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """The answers to the `AmbiguousInputError`s that readers raise. Each field is named as the error's `option`."""

    encoding: str = ""
    date_order: str = ""


DEFAULT_OPTIONS = ReadOptions()


@dataclass(frozen=True, slots=True)
class Term:
    """A tag or a category. Two categories may share a name, so a category is known by its `key`."""

    name: str = ""
    uri: str = ""
    key: str = ""
    parent: Term | None = None
    source: str = "author"
    confirmed: bool = True
    old_path: str = ""


@dataclass(frozen=True, slots=True)
class Person:
    login: str
    name: str = ""
    email: str = ""


@dataclass(slots=True)
class Entry:
    """A post or a page. `key` is the same each time its source is read, and `text` is Markdown."""

    key: str
    place: str
    title: str = ""
    text: str = ""
    summary: str = ""
    slug: str = ""
    kind: str = "article"
    status: str = "published"
    date: datetime | None = None
    updated: datetime | None = None
    created: datetime | None = None
    expires: datetime | None = None
    author: Person | None = None
    domain: Term | None = None
    is_domain_confirmed: bool = False
    terms: list[Term] = field(default_factory=list)
    comments: list[Remark] = field(default_factory=list)
    comments_open: bool = True
    old_paths: list[str] = field(default_factory=list)
    fallback_paths: list[str] = field(default_factory=list)  # possible old paths; any `old_paths` outrank them
    cover: str = ""
    cover_alt: str = ""
    folder: str = ""  # where the text's relative media addresses start
    video: dict[str, Any] = field(default_factory=dict)
    rejected: list[Term] = field(default_factory=list)  # tags that a person took off
    auto_tag: bool = True
    is_binned: bool = False
    stays_private: bool = False
    notes: list[str] = field(default_factory=list)  # what could not come along
    omissions: dict[str, list[str]] = field(default_factory=dict)  # notes that name things, such as front matter keys
    unredacted_text: str = ""  # `text` with the parts that the source hid, if it hid any
    doubt: str = ""  # why the source cannot tell whether it was public

    def keep_private(self, reason: str) -> None:
        """With no reason, nothing changes. A draft stays a draft, and will be private once it is published."""
        if reason and self.status == "draft":
            self.stays_private = True
        elif reason:
            self.status = "private"
            self.notes.append(f"{reason}, so it is private")

    def add_omissions(self, reason: str, names: Iterable[str]) -> None:
        if unique_names := list(dict.fromkeys([*self.omissions.get(reason, ()), *filter(None, names)])):
            self.omissions[reason] = unique_names

    def set_text(self, visible_text: str, unredacted_text: str) -> None:
        self.text = visible_text
        if unredacted_text != visible_text and unredacted_text.split() != visible_text.split():
            self.unredacted_text = unredacted_text
            self.notes.append(HIDDEN_TEXT)


@dataclass(frozen=True, slots=True)
class Skipped:
    place: str
    reason: str


Item = Entry | Term | Skipped
