"""Tagvine's own format: a JSON object per post. The front matter of its Markdown export has the same keys."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from blogsite.transfer.engine.dates import DateParser
from blogsite.transfer.engine.markdown_html import remove_hidden_text
from blogsite.transfer.engine.records import (
    CO_AUTHORS,
    DEFAULT_OPTIONS,
    KINDS,
    OWN_MARK,
    STATUSES,
    Entry,
    Person,
    ReadOptions,
    Term,
)
from blogsite.transfer.engine.transcoding import DAMAGED, REPLACEMENT
from comments.engine.records import remarks_from_json
from common import values
from common.errors import InputError
from common.files import LOSSY_UTF8, read_json_lines

MAX_TERM_DEPTH = 50
TAG_SOURCES = ("author", "auto", "comments")
_URI = re.compile(r"(?:https?://|urn:)\S+", re.IGNORECASE)


_KEYS = {
    *"id title text summary slug kind status private binned draft published date updated created expires".split(),
    *"expirydate author authors domain domain_concept domain_confirmed tags concepts rejected_tags auto_tag".split(),
    *("comments", "comments_open", "old_paths", "cover", "video", OWN_MARK),
}


def read_jsonl(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[Entry]:
    dates = DateParser(options.date_order)
    for place, record in read_json_lines(path, options.encoding or "utf-8"):
        with values.at(place):
            entry = entry_from_record(record, place, dates)
        if options.encoding == LOSSY_UTF8 and REPLACEMENT in str(record):
            entry.notes.append(DAMAGED)
        yield entry


def entry_from_record(record: dict[str, Any], place: str, dates: DateParser) -> Entry:
    fields = values.folded_keys(record)
    get, notes = fields.get, list[str]()
    people = (_person(author) for key in ("author", "authors") for author in values.listed(get(key)))
    authors = [person for person in people if person]
    described = _described(get("concepts"))
    entry = Entry(
        key=values.line(get("id"), "id"),
        place=place,
        title=values.line(get("title"), "title"),
        text=values.text(get("text"), "text"),
        summary=values.text(get("summary"), "summary"),
        slug=values.line(get("slug"), "slug"),
        kind=values.choice(get("kind"), "kind", KINDS),
        status=values.choice(get("status"), "status", STATUSES),
        date=dates.parse(get("date"), "date", notes),
        updated=dates.parse(get("updated"), "updated", []),
        created=dates.parse(get("created"), "created", []),
        expires=dates.parse(get("expires") or get("expirydate"), "expires", notes),
        notes=notes,
        author=authors[0] if authors else None,
        domain=next(_terms([get("domain")], "domain", _described(get("domain_concept"))), None),
        is_domain_confirmed=values.flag(get("domain_confirmed"), "domain_confirmed", default=bool(get("domain"))),
        terms=list(_terms(_tag_list(get("tags")), "tags", described)),
        rejected=list(_terms(values.listed(get("rejected_tags")), "rejected_tags", {})),
        comments=remarks_from_json(
            [_parse_comment_date(comment, dates, notes) for comment in values.listed(get("comments"))]
        ),
        comments_open=values.flag(get("comments_open"), "comments_open", default=True),
        auto_tag=values.flag(get("auto_tag"), "auto_tag", default=True),
        is_binned=values.flag(get("binned"), "binned"),
        old_paths=[values.path_of(values.line(path, "old_paths")) for path in values.listed(get("old_paths"))],
        cover=values.line(get("cover"), "cover"),
        video=_video(get("video")),
    )
    if not entry.key:
        raise InputError("“id” is missing. Each post needs one, so that importing it again adds nothing.")
    if entry.status == "scheduled" and entry.date is None and entry.kind != "video":  # that one waits for its video
        raise InputError("a scheduled post needs a “date”.")
    if entry.status == "published" and (get("draft") is True or get("published") is False):
        raise InputError('it is marked as a draft in a way that this format lacks. Give it "status": "draft".')
    for key in ("private", "hidden", "unlisted", "password"):
        if get(key) not in (None, False, "", "false") and entry.status != "private":
            entry.keep_private(f"it has the key “{key}”")
    if OWN_MARK not in fields:  # our own export comes back byte for byte
        entry.set_text(remove_hidden_text(entry.text), entry.text)
    names = [person.name or person.login for person in authors]
    entry.add_omissions(CO_AUTHORS, (name for name in names[1:] if name not in (names[0], authors[0].login)))
    unknown_keys = (key for key, value in fields.items() if key not in _KEYS and value not in (None, "", []))
    entry.add_omissions("unknown keys were left out", unknown_keys)
    return entry


def _parse_comment_date(comment: Any, dates: DateParser, notes: list[str]) -> Any:
    if isinstance(comment, dict) and comment.get("date"):
        return comment | {"date": dates.parse_as_written(comment["date"], "date of a comment", notes)}
    return comment


def _tag_list(tags: Any) -> list[Any]:
    if isinstance(tags, str) and re.search("[,;|]", tags):
        raise InputError("“tags” must be a list, with each tag in quotes of its own.")
    return values.listed(tags)


def _described(concepts: Any) -> dict[str, list[Term]]:
    """Our export says more about each tag than its URI or label can. Two of them may share a label."""
    described: dict[str, list[Term]] = {}
    for concept in values.listed(concepts):
        term = _term(concept)
        for word in {term.uri, term.name}:
            described.setdefault(word, []).append(term)
    return described


def _terms(tags: list[Any], name: str, described: dict[str, list[Term]]) -> Iterator[Term]:
    for tag in tags:
        if isinstance(tag, dict):
            yield _term(tag)
        elif word := values.line(tag, name):
            yield from described.get(word) or [Term(uri=word) if _URI.fullmatch(word) else Term(name=word)]


def _term(concept: Any, depth: int = 0) -> Term:
    get = concept.get if isinstance(concept, dict) else {}.get
    label, uri = values.line(get("label") or get("name"), "label"), values.line(get("uri"), "uri")
    if not (label or uri):
        raise InputError("a tag that is an object needs a “label” or a “uri”.")
    if depth > MAX_TERM_DEPTH:
        raise InputError(f"a tag has more than {MAX_TERM_DEPTH} ancestors.")
    if depth and not label:
        raise InputError("a tag's “parent” needs a “label”.")
    return Term(
        name=label,
        uri=uri,
        parent=_term(get("parent"), depth + 1) if get("parent") else None,
        source=values.choice(get("source"), "source", TAG_SOURCES),
        confirmed=values.flag(get("confirmed"), "confirmed", default=True),
    )


def _person(author: Any) -> Person | None:
    fields = author if isinstance(author, dict) else {"name": author}
    login, name, email = (values.line(fields.get(key), "author") for key in ("username", "name", "email"))
    return Person(login or name, name, email) if login or name else None


def _video(video: Any) -> dict[str, Any]:
    """As `posts.video.archive` describes it. A bare address is a link."""
    if not isinstance(video, dict):
        return {"link": link} if (link := values.line(video, "video")) else {}
    return video | {key: values.line(video.get(key), f"{key} of the video") for key in ("file", "original")}
