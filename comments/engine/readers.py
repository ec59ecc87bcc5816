"""Reading one video's comments from a downloader's JSON, the YouTube Data API's JSON, Google Takeout, or a table."""

import html
import re
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import nh3
import orjson

from comments.engine.dates import RELATIVE_DATE, parse_date, resolve_date_order
from comments.engine.records import Remark
from comments.engine.sources import (
    NAMES,
    Omission,
    Omissions,
    Source,
    SourceRecord,
    find_name,
    get_identifier,
    normalise_name,
)
from common import values
from common.errors import AmbiguousInputError, Choice, InputError
from common.files import plain_suffix
from posts.engine.embeds import parse_embed

MAX_COMMENTS = 200_000
MAX_VIDEO_CHOICES = 100
ALL_VIDEOS, UNNAMED_VIDEO = "all", "unnamed"
TIME_OF_DAY = re.compile(r"\d\d?:\d\d")
ROW_NUMBER = re.compile(r"\d{1,6}")
# YouTube gives a reply the id of its thread, a dot, and a suffix.
YOUTUBE_REPLY_ID = re.compile(r"(Ug[\w-]+)\.[\w-]+")
TAKEOUT_SEGMENTS = re.compile(r'\[?\s*\{\s*"(?:text|takeoutSegments|emoji|mention|videoLink)"\s*:')
LINK_NAMES = ("url", "link", "permalink", "commenturl", "commentlink", "sourceurl")
MARKUP_NAMES = ("textdisplay", "html")
# Fields that only repeat, or describe the format of, what is imported.
REDUNDANT_NAMES = {"kind", "etag", "reply", "timetext", *MARKUP_NAMES, *NAMES["video"]}
STATUSES = {
    **dict.fromkeys(["", "approved", "published"], "approved"),
    **dict.fromkeys(["pending", "heldforreview", "unapproved"], "pending"),
    **dict.fromkeys(["spam", "likelyspam", "rejected"], "spam"),
    "deleted": "deleted",
}


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the `option` of an `AmbiguousInputError` that reading a file can raise."""

    encoding: str | None = None
    sheet: str | None = None
    video: str | None = None
    date_order: str | None = None


@dataclass
class CommentFile:
    """`locations` has an entry for each of `remarks`, such as "row 3"."""

    remarks: list[Remark]
    locations: list[str]
    omissions: Omissions
    workbook_notes: list[str]


@dataclass(slots=True)
class _Row:
    """A record without its empty values, and the name under which it holds each field."""

    record: SourceRecord
    names: dict[str, str]

    def get_value(self, field: str) -> Any:
        return self.record.fields.get(self.names[field]) if self.names[field] else None

    def get_line(self, field: str) -> str:
        return values.line(self.get_value(field), field)


def read_comments(path: Path, options: ReadOptions | None = None) -> CommentFile:
    options, omissions = options or ReadOptions(), defaultdict[Omission, list[str]](list)
    source = Source(path, omissions)
    is_json = plain_suffix(path) in (".json", ".jsonl", ".ndjson")
    records = source.read_json(options.encoding) if is_json else source.read_table(options.encoding, options.sheet)
    rows = [_build_row(record) for record in islice(records, MAX_COMMENTS + 1)]
    if len(rows) > MAX_COMMENTS:
        raise InputError(f"{path.name}: there are more than the limit of {MAX_COMMENTS:,} comments.")
    # Takeout's headings are in the account's language, so people rename them.
    texts = [text for row in rows if isinstance(text := row.get_value("text"), str)]
    is_takeout = not is_json and all(map(TAKEOUT_SEGMENTS.match, texts))
    remarks = []
    for row in rows:
        with values.at(f"{path.name}, {row.record.location}"):
            remarks.append(_build_remark(row, is_takeout))
    if not any(remark.text for remark in remarks):
        raise InputError(f"{path.name}: no comments were found. (yt-dlp saves them only with --write-comments.)")
    _link_nested_replies(rows, remarks)
    with values.at(path.name):
        selected = _select_video(rows, remarks, options.video, omissions)
        _set_dates(selected, options.date_order, omissions)
    omissions[Omission.UNUSED_FIELDS] += [source.headings[name] for name in _find_unused_names(selected)]
    remarks = _with_lasting_keys([remark for _, remark in selected])
    return CommentFile(remarks, [row.record.location for row, _ in selected], omissions, source.workbook_report.notes)


def _build_row(record: SourceRecord) -> _Row:
    present = tuple(record.fields)
    record.fields = {name: value for name, value in record.fields.items() if value not in (None, "", [], {})}
    return _Row(record, _resolve_names(present, tuple(record.fields)))


@lru_cache(maxsize=1000)
def _resolve_names(present: tuple[str, ...], filled: tuple[str, ...]) -> dict[str, str]:
    names = {field: find_name(field, filled) for field in NAMES}
    # An empty text must not fall back to another column, such as a count headed "comments".
    if names["text"] not in MARKUP_NAMES:
        names["text"] = find_name("text", present)
    return names


def _build_remark(row: _Row, is_takeout: bool) -> Remark:
    key, parent, author, url = map(row.get_line, ("key", "parent", "author", "url"))
    text = values.text(row.get_value("text"), "text").strip()
    if row.names["text"] in MARKUP_NAMES:
        text = html.unescape(nh3.clean(re.sub(r"<br\s*/?>", "\n", text), tags=set()))
    elif (is_takeout or row.names["text"] == "commenttext") and TAKEOUT_SEGMENTS.match(text):
        text = join_takeout_segments(text)
    if not parent and (row.names["key"] == "cid" or YOUTUBE_REPLY_ID.fullmatch(key)):
        parent = key.rpartition(".")[0]
    return Remark(text.strip(), key, "" if parent == "root" else parent, author, url=url, status=_parse_status(row))


def join_takeout_segments(cell: str) -> str:
    """Takeout writes a text as JSON objects with commas between them, or as `{"takeoutSegments": [...]}`."""
    try:
        segments = orjson.loads(cell if cell.startswith("[") else f"[{cell}]")
        parts = [part for segment in segments for part in segment.get("takeoutSegments", [segment])]
        return "".join(values.text(part.get("text"), "text") for part in parts)
    except (orjson.JSONDecodeError, AttributeError, TypeError) as error:
        raise InputError("the text is in Google Takeout's JSON form, but that JSON is damaged.") from error


def _parse_status(row: _Row) -> str:
    status, approved = row.get_line("status"), row.get_value("approved")
    if normalise_name(status) not in STATUSES:
        raise InputError(f"the status “{status[:40]}” is not one of: approved, pending, spam, deleted.")
    status = STATUSES[normalise_name(status)]
    if status == "deleted" or approved == "trash" or values.flag(row.get_value("deleted"), "deleted"):
        return "deleted"
    if approved == "spam" or values.flag(row.get_value("spam"), "spam"):
        return "spam"
    return "pending" if status == "approved" and not values.flag(approved, "approved", default=True) else status


def _link_nested_replies(rows: list[_Row], remarks: list[Remark]) -> None:
    by_location = {row.record.location: remark for row, remark in zip(rows, remarks, strict=True)}
    occurrences: Counter[int] = Counter()
    for row, remark in zip(rows, remarks, strict=True):
        if row.record.parent and not remark.parent:
            parent = by_location[row.record.parent.location]
            if not parent.key:
                checksum = zlib.crc32(f"{parent.author} {parent.text}".encode())
                occurrences[checksum] += 1
                parent.key = f"nested-{checksum:x}-{occurrences[checksum]}"
            remark.parent = parent.key


def _select_video(
    rows: list[_Row], remarks: list[Remark], video: str | None, omissions: Omissions
) -> list[tuple[_Row, Remark]]:
    """The comments of `video`. Without it, the file must not hold those of several."""
    pairs = list(zip(rows, remarks, strict=True))
    groups = _group_by_video(pairs)
    if video == ALL_VIDEOS or (not video and len(groups) == 1):
        return pairs
    if video not in groups:
        if video:
            message = f"there are no comments of the video “{video[:100]}”. Choose one that it holds."
        else:
            message = f"it holds the comments of {len(groups):,} videos or posts. Choose the one to import."
        choices = [_describe_video(name, group) for name, group in islice(groups.items(), MAX_VIDEO_CHOICES)]
        everything = Choice(ALL_VIDEOS, "All of them, on this one post")
        raise AmbiguousInputError(message, "video", [*choices, everything])
    omissions[Omission.OTHER_VIDEOS] += [name for name, group in groups.items() if name != video for _ in group]
    return groups[video]


def _group_by_video(pairs: list[tuple[_Row, Remark]]) -> dict[str, list[tuple[_Row, Remark]]]:
    videos = _identify_videos([row.record for row, _ in pairs])
    if len(named := set(videos) - {""}) <= 1:
        return {next(iter(named), UNNAMED_VIDEO): pairs}
    # A reply often does not repeat the video of its thread.
    by_key = {remark.key: video for (_, remark), video in zip(pairs, videos, strict=True) if remark.key and video}
    groups = defaultdict(list)
    for (row, remark), video in zip(pairs, videos, strict=True):
        video = video or by_key.get(remark.parent, UNNAMED_VIDEO)
        groups[video].append((row, remark))
        if remark.key:
            by_key.setdefault(remark.key, video)
    return groups


def _identify_videos(records: list[SourceRecord]) -> list[str]:
    """Each record's video: from a field that names one, or else from a link to one, or else from a repeated title."""
    videos = [get_identifier(record.fields, NAMES["video"]) or record.video for record in records]
    if any(videos):
        return videos
    embeds = [parse_embed(get_identifier(record.fields, LINK_NAMES)) for record in records]
    if any(embeds):
        return [embed.page_url if embed else "" for embed in embeds]
    titles = [get_identifier(record.fields, ["title"]) for record in records]
    return titles if all(titles) and len(set(titles)) < len(titles) else videos


def _describe_video(name: str, group: list[tuple[_Row, Remark]]) -> Choice:
    sample = next((remark.text for _, remark in group if remark.text), "")
    return Choice(name, name, f"Comments: {len(group):,}. The first: “{' '.join(sample.split())[:80]}”")


def _set_dates(pairs: list[tuple[_Row, Remark]], date_order: str | None, omissions: Omissions) -> None:
    date_order = resolve_date_order(((row.record.location, row.get_value("date")) for row, _ in pairs), date_order)
    for row, remark in pairs:
        value = row.get_value("date")
        if time := _get_separate_time(row):
            value = f"{value} {time}"
        with values.at(row.record.location):
            try:
                remark.date = parse_date(value, date_order)
            except InputError:
                # youtube-comment-downloader's `time` is relative, in any language.
                if not RELATIVE_DATE.search(str(value)) and (row.names["key"], row.names["date"]) != ("cid", "time"):
                    raise
                omissions[Omission.RELATIVE_DATES].append(row.record.location)


def _get_separate_time(row: _Row) -> str:
    """The value of a `time` column beside a date that has no time of its own."""
    date, time = row.get_value("date"), row.record.fields.get("time")
    if not isinstance(date, str) or not isinstance(time, str) or ":" in date or date.isdigit():
        return ""
    return time if TIME_OF_DAY.match(time) else ""


def _find_unused_names(pairs: list[tuple[_Row, Remark]]) -> list[str]:
    unused: dict[str, None] = {}
    for row, _ in pairs:
        used = {*row.names.values(), "time" if row.names["date"] == "timeparsed" or _get_separate_time(row) else ""}
        unused |= dict.fromkeys(name for name in row.record.fields if name not in used and name not in REDUNDANT_NAMES)
    return list(unused)


def _with_lasting_keys(remarks: list[Remark]) -> list[Remark]:
    """Row numbers recur from file to file, so a short number is only an id together with its text."""
    keys = {one.key: f"{one.key}-{zlib.crc32(one.text.encode()):x}" for one in remarks if ROW_NUMBER.fullmatch(one.key)}
    keys.setdefault("0", "")  # WordPress writes 0 for no parent
    for remark in remarks:
        remark.key, remark.parent = keys.get(remark.key, remark.key), keys.get(remark.parent, remark.parent)
    return remarks
