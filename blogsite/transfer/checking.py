"""The first half of an import: read, check and render everything, and write nothing."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from typing import IO, Any

import orjson
from django.db.models import Min
from django.utils import timezone

from blogsite.transfer.engine.records import Entry, Person, ReadOptions, Skipped, Term
from blogsite.transfer.engine.sources import Source
from blogsite.transfer.files import FileImporter
from blogsite.transfer.people import username_for
from blogsite.transfer.report import PUBLIC_STATUSES, Notes, Report
from blogsite.transfer.terms import is_made_up
from comments.engine.records import remark_to_json
from common import values
from common.errors import InputError
from common.language.normalise import fold
from ontology_admin.concepts import find_concepts
from ontology_admin.models import MAX_LABEL_LENGTH, Concept
from posts.addresses import address_key
from posts.engine.formulas import find_formulas
from posts.engine.html_source import mask_code
from posts.models import Post
from posts.saving import prepare

Row = dict[str, Any]
MISSING = "a file is not among the media, so its address is unchanged"
UNDATED = "it had no date, so it is dated before the oldest post"
POST_FIELDS = (
    *("uid", "kind", "status", "slug", "title", "summary", "text", "html", "excerpt", "language", "duration"),
    *("comments_open", "auto_tag", "is_domain_confirmed", "stays_private"),
)
DATE_FIELDS = ("published_at", "created_at", "updated_at")


@dataclass
class Plan:
    """The posts to add. They wait in a temporary file, and name their terms and authors by number."""

    spool: IO[bytes]
    files: FileImporter
    report: Report
    publish_doubtful: bool
    keep_private: bool
    notes: Notes = field(default_factory=Notes)
    terms: dict[Term, int] = field(default_factory=dict)
    domains: dict[Term, int] = field(default_factory=dict)
    people: dict[Person, int] = field(default_factory=dict)
    late_media: dict[str, Row] = field(default_factory=dict)  # for unedited posts that an earlier import left without
    late_expiries: dict[str, datetime] = field(default_factory=dict)  # by uid, likewise
    old_path_hashes: set[int] = field(default_factory=set)  # no post's `fallback_paths` may take one of these
    oldest_date: datetime | None = None  # among the new articles and videos

    def get_fallback_date(self) -> datetime:
        """The date of undated posts. It is before every other, so that they never lead a list or a feed."""
        oldest_stored = Post.objects.listed().aggregate(oldest=Min("published_at"))["oldest"]
        dates = [date - timedelta(seconds=1) for date in (self.oldest_date, oldest_stored) if date]
        return min([*dates, timezone.now()])

    def rows(self) -> Iterator[Row]:
        self.spool.seek(0)
        return map(orjson.loads, self.spool)


def check(source: Source, options: ReadOptions, plan: Plan, progress: Callable[[int], object]) -> None:
    here = {uid: hash(title) for uid, title in Post.objects.values_list("uid", "title").iterator()}
    bare = Post.objects.filter(version=1, uploads=None).exclude(kind=Post.Kind.VIDEO).values_list("uid", flat=True)
    without_media = set(bare) if plan.files.media.by_name else set()
    public = cache(lambda: set(map(hash, Post.objects.public().values_list("uid", flat=True).iterator())))
    seen: dict[str, int] = {}
    now = timezone.now()  # one moment for all, so that undated posts keep the file's order
    for item in source.items(options):
        if isinstance(item, Skipped):
            plan.notes.add(f"skipped: {item.reason}", item.place)
        elif isinstance(item, Term):
            _numbers([item], plan.terms, plan, source.paths[0].name)
        else:
            with values.at(item.place):
                if _is_new(item, here, seen, plan, source.is_strict):
                    _add(item, plan, now, is_strict=source.is_strict)
                elif item.key in without_media and (files := plan.files.locate(item, lambda address: None)):
                    with suppress(InputError):  # the source's post has since grown past a limit
                        plan.late_media[item.key] = _media_row(item, files) | {"text": _post(item, now).text}
            if item.key in here and item.expires:
                plan.late_expiries[item.key] = _make_aware(item.expires)
            if item.key in here and item.unredacted_text and _shows_hidden_text(item):
                plan.notes.add("it is public here with text that the old site hid", _named_place(item))
            was_closed = item.status in ("private", "draft") or (item.doubt and not plan.publish_doubtful)
            if was_closed and item.key in here and hash(item.key) in public():
                plan.notes.add("it is public here, though it would not be imported as public now", _named_place(item))
            progress(len(seen))
    plan.report.tags = len({term.key or term.uri or fold(term.name) for term in plan.terms})
    plan.report.authors = len({username_for(person.login) for person in plan.people})
    plan.report.files = len(plan.files.found)
    if source.format == "Markdown" and not plan.report.already_here:
        for path in plan.files.find_unused(source.paths[0]):
            plan.notes.add("skipped: media file that no post uses", path)


def _shows_hidden_text(entry: Entry) -> bool:
    """Whether the stored post has words that only the hidden parts have, as an earlier import may have left it."""
    hidden_words = set(re.findall(r"\w+", entry.unredacted_text)) - set(re.findall(r"\w+", entry.text))
    text = Post.objects.public().filter(uid=entry.key).values_list("text", flat=True).first() or ""
    return 2 * len(hidden_words.intersection(re.findall(r"\w+", text))) > len(hidden_words)


def _is_new(entry: Entry, here: dict[str, int], seen: dict[str, int], plan: Plan, is_strict: bool) -> bool:
    wording = hash((entry.title, entry.text))
    if entry.key in seen:
        if seen[entry.key] == wording:
            plan.notes.add("skipped: a repeat of an earlier post in the file", entry.place)
        elif is_strict:
            raise InputError(f"an earlier, different post has the same id, “{entry.key}”.")
        else:
            plan.notes.add("skipped: an earlier, different post has the same id", _named_place(entry))
        return False
    seen[entry.key] = wording
    if entry.key in here:
        plan.report.already_here += 1
        if here[entry.key] != hash(entry.title):
            plan.notes.add("skipped: a post with this id is here under another title", entry.place)
    return entry.key not in here


def _add(entry: Entry, plan: Plan, now: datetime, is_strict: bool) -> None:
    try:
        plan.spool.write(orjson.dumps(_row(entry, plan, now), option=orjson.OPT_APPEND_NEWLINE))
    except InputError as error:
        if is_strict:
            raise
        plan.notes.add(f"skipped: {str(error).rstrip('.')}", _named_place(entry))


def _row(entry: Entry, plan: Plan, now: datetime) -> Row:
    if not plan.publish_doubtful:
        entry.keep_private(entry.doubt)
    expires = _apply_expiry(entry, now)
    is_listed = entry.kind != "page" and entry.status in PUBLIC_STATUSES
    entry.stays_private |= plan.keep_private or entry.status == "private"  # it matters in the bin
    post = _post(entry, now)
    if plan.keep_private and post.status in PUBLIC_STATUSES:
        post.status = Post.Status.PRIVATE
    if is_undated := is_listed and not (entry.date or entry.created or entry.updated):
        entry.notes.append(UNDATED)
    elif is_listed and post.published_at:
        plan.oldest_date = min(plan.oldest_date or post.published_at, post.published_at)
    place = _named_place(entry)
    _report_entry(entry, plan.notes, place)
    plan.report.count(entry, str(post.status))
    plan.old_path_hashes.update(hash(address_key(path)) for path in entry.old_paths)
    row = {name: getattr(post, name) for name in (*POST_FIELDS, *DATE_FIELDS)}
    files = plan.files.locate(entry, lambda address: plan.notes.add(MISSING, f"{place}: {address[:200]}"))
    row |= _media_row(entry, files)
    return row | {
        "author": plan.people.setdefault(entry.author, len(plan.people)) if entry.author else None,
        "domain": _numbers([entry.domain] if entry.domain else [], plan.domains, plan, place),
        "terms": _numbers(entry.terms, plan.terms, plan, place),
        "rejected": _numbers(entry.rejected, plan.terms, plan, place),
        "comments": [remark_to_json(remark) for remark in entry.comments],
        "old_paths": entry.old_paths,
        "fallback_paths": entry.fallback_paths,
        "video": entry.video,
        "is_undated": is_undated,
        "expires": expires,
        "unredacted_text": entry.unredacted_text,
    }


def _apply_expiry(entry: Entry, now: datetime) -> datetime | None:
    """Make a post that can no longer be public private, and return the expiry date if it is still ahead."""
    if entry.expires is None:
        return None
    expires = _make_aware(entry.expires)
    if entry.status in PUBLIC_STATUSES and expires <= max(now, _make_aware(entry.date or now)):
        entry.keep_private("it had expired" if expires <= now else "it was to expire before its date")
    elif expires > now:
        entry.add_omissions("it becomes private at its expiry date", [f"{timezone.localtime(expires):%F %R %Z}"])
    return expires if expires > now else None


def _report_entry(entry: Entry, notes: Notes, place: str) -> None:
    if any(find_formulas(entry.text)) and any(find_formulas(mask_code(entry.text))):
        notes.add("its formulas are shown as text, and are not typeset", place)
    for note in dict.fromkeys(entry.notes):
        notes.add(note, place)
    for reason, names in entry.omissions.items():
        notes.add(reason, place, names)


def _named_place(entry: Entry) -> str:
    return f"{entry.place} ({entry.title[:60]})" if entry.title else entry.place


def _media_row(entry: Entry, files: dict[str, str]) -> Row:
    return {"place": _named_place(entry), "files": files, "cover": entry.cover, "cover_alt": entry.cover_alt}


def _make_aware(date: datetime) -> datetime:
    return date if date.tzinfo else timezone.make_aware(date)


def _post(entry: Entry, now: datetime) -> Post:
    date, updated, created = (when and _make_aware(when) for when in (entry.date, entry.updated, entry.created))
    began = min(date or updated or now, now)
    post = Post(
        uid=entry.key,
        kind=entry.kind,
        status=Post.Status.BINNED if entry.is_binned else entry.status,
        slug=entry.slug,
        title=entry.title,
        summary=entry.summary,
        text=entry.text,
        published_at=date or (min(created or updated or now, now) if entry.status == "published" else None),
        created_at=created or began,
        updated_at=updated or began,
        comments_open=entry.comments_open,
        auto_tag=entry.auto_tag,
        stays_private=entry.stays_private,
        is_domain_confirmed=entry.is_domain_confirmed,
    )
    _fit(post, entry)
    prepare(post)
    return post


def _fit(post: Post, entry: Entry) -> None:
    """A title or summary that is too long is cut, and the whole of it goes above the text."""
    if len(post.uid) > (limit := _limit(Post, "uid")):
        raise InputError(f"the id is longer than the limit of {limit} characters.")
    for name in ("summary", "title"):
        if len(whole := getattr(post, name)) > (limit := _limit(Post, name)):
            setattr(post, name, whole[: limit - 1] + "…")
            post.text = f"{whole}\n\n{post.text}"
            entry.notes.append(f"the {name} has over {limit} characters, so the whole of it is above the text")


def _limit(model: Any, name: str) -> int:
    return model._meta.get_field(name).max_length


def _numbers(terms: list[Term], numbers: dict[Term, int], plan: Plan, place: str) -> list[int]:
    for term in terms:
        if term not in numbers:
            if fault := _fault(term):
                plan.notes.add(f"a tag was left out: {fault}", place)
            else:
                numbers[term] = len(numbers)
    return [numbers[term] for term in terms if term in numbers]


def _fault(term: Term) -> str:
    if len(term.name) > MAX_LABEL_LENGTH or len(term.uri) > _limit(Concept, "uri"):
        return "it is too long"
    if not term.name and is_made_up(term.uri) and not find_concepts([term.uri]):
        return "its URI is of another site, and it has no label"
    if not fold(term.name or term.uri):
        return "it is blank"
    return _fault(term.parent) if term.parent else ""
