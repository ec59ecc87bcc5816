"""Flattening a JSON file or a table of comments into records, each a dict of normalised field names."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import Any

from common import values
from common.decoding import decode_text
from common.errors import InputError
from common.files import read_input
from common.tables import read_rows
from common.tables.workbook import WorkbookReport

MAX_BYTES = 100 * 2**20
HEADER_ROWS = 20

# Each field's names, best first, in lower case without spaces or punctuation.
NAMES = {
    field: names.split()
    for field, names in {
        "text": "textoriginal text commenttext comment commentcontent comments content body message textdisplay html "
        "ข้อความ ความคิดเห็น",
        "key": "id commentid cid",
        "parent": "parent parentid parentcommentid commentparent replyto replytocid toplevelcommentid",
        "author": "authordisplayname author authorname commentauthor name username user commenter ชื่อ",
        "url": "authorchannelurl authorurl",
        "date": "timeparsed publishedat timestamp dategmt commentdategmt date datetime commentdate createdat "
        "createdutc created published commentcreatetimestamp time วันที่",
        "status": "moderationstatus status",
        "approved": "approved isapproved commentapproved",
        "spam": "isspam spam",
        "deleted": "isdeleted deleted",
        "video": "videoid postid commentpostid articleid linkid videourl videolink posturl pageurl video post article "
        "videotitle videoname posttitle postslug วิดีโอ",
    }.items()
}
# The fields by which an object that holds a `comments` list names its video.
CONTAINER_ID_NAMES = ("videoid", "id", "webpageurl", "videourl", "url", "videotitle", "title")
NESTED_REPLY_NAMES = ("replies", "children")
_NO_IDS = ("", "#NAME?")  # a spreadsheet reads an id that starts with "-" as a formula
_WHITESPACE = re.compile(r"\s*")


class Omission(Enum):
    """What a file holds that an import does not store."""

    OTHER_VIDEOS = auto()
    NO_TEXT = auto()
    ROWS_ABOVE_HEADER = auto()
    UNUSED_FIELDS = auto()
    RELATIVE_DATES = auto()
    MISSING_PARENTS = auto()
    CHANGED_TEXTS = auto()
    DELETED = auto()
    LONG_NAMES = auto()
    INVALID_URLS = auto()


# For each kind, where it occurs in the file: "row 3", "comment 12", or a field's name.
type Omissions = defaultdict[Omission, list[str]]


@dataclass(slots=True)
class SourceRecord:
    """`video` and `parent` come from the objects that enclose the comment in a JSON file."""

    location: str
    fields: dict[str, Any]
    video: str = ""
    parent: SourceRecord | None = None


@lru_cache(maxsize=1000)
def normalise_name(name: str) -> str:
    return re.sub(r"[\s_.\-]", "", name.lower()).removeprefix("snippet")


def find_name(field: str, present: Collection[str]) -> str:
    """The best of `field`'s names that is in `present`, or an empty string."""
    return next(filter(present.__contains__, NAMES[field]), "")


class Source:
    """`headings` maps each normalised field name to its spelling in the file."""

    def __init__(self, path: Path, omissions: Omissions) -> None:
        self.path, self.omissions = path, omissions
        self.headings: dict[str, str] = {}
        self.workbook_report = WorkbookReport()

    def read_table(self, encoding: str | None, sheet: str | None) -> Iterator[SourceRecord]:
        name = self.path.name
        rows = read_rows(self.path, MAX_BYTES, encoding=encoding, sheet=sheet, report=self.workbook_report)
        start = self._find_header(rows)
        self.omissions[Omission.ROWS_ABOVE_HEADER] += [f"row {n + 1}" for n in range(start) if "".join(rows[n]).strip()]
        header: list[str] = []
        for number, cell in enumerate(rows[start], start=1):
            key = normalise_name(cell)
            if key in self.headings and any(key in names for names in NAMES.values()):
                raise InputError(f"{name}, row {start + 1}: two columns are headed “{cell}”. Rename one of them.")
            if not key or key in self.headings:
                key = cell = f"column {number}"
            self.headings[key] = cell.strip()
            header.append(key)
        for number, row in enumerate(rows[start + 1 :], start=start + 2):
            if any(cell.strip() for cell in row[len(header) :]):
                raise InputError(f"{name}, row {number}: there are more cells than headings. Put the text in quotes.")
            if row != rows[start] and "".join(row).strip():
                yield SourceRecord(f"row {number}", dict.fromkeys(header, "") | dict(zip(header, row, strict=False)))

    def _find_header(self, rows: list[list[str]]) -> int:
        headers = [[normalise_name(cell) for cell in row] for row in rows[:HEADER_ROWS]]
        scores = [sum(bool(find_name(field, row)) for field in NAMES) * bool(find_name("text", row)) for row in headers]
        if not any(scores):
            raise InputError(
                f"{self.path.name}: no column is headed “text” or “comment”. Add a header row that names it."
            )
        return scores.index(max(scores))

    def read_json(self, encoding: str | None) -> Iterator[SourceRecord]:
        """Unwrap playlists, info files, pages of results and comment threads, down to the comments."""
        comment_count = container_count = 0
        for document in self._parse_documents(encoding):
            stack: list[tuple[Any, str, SourceRecord | None]] = [(document, "", None)]
            while stack:
                item, video, parent = stack.pop()
                if isinstance(item, list) or item is None:
                    stack += [(child, video, parent) for child in reversed(item or [])]
                    continue
                fields = self._normalise_fields(item if isinstance(item, dict) else {"text": item})
                lists = [
                    fields[name] for name in ("entries", "items", "comments") if isinstance(fields.get(name), list)
                ]
                if "toplevelcomment" in fields:
                    thread = [fields["toplevelcomment"], _unwrap_replies(fields.get("replies"))]
                    stack.append((thread, get_identifier(fields, NAMES["video"]) or video, None))
                elif lists or ("comments" in fields and fields["comments"] is None and "title" in fields):
                    if "comments" in fields:
                        container_count += 1
                        video = get_identifier(fields, CONTAINER_ID_NAMES) or video or f"list-{container_count}"
                        if fields.get("text"):
                            self.omissions[Omission.UNUSED_FIELDS].append(f"text of {video}")
                    stack.append((lists, video, parent))
                elif parent is None and _is_keyed_by_video(item):
                    stack += [(comments, name, None) for name, comments in reversed(item.items())]
                else:
                    comment_count += 1
                    replies = [
                        _unwrap_replies(fields.pop(name))
                        for name in NESTED_REPLY_NAMES
                        if isinstance(fields.get(name), list | dict)
                    ]
                    yield (record := SourceRecord(f"comment {comment_count}", fields, video, parent))
                    stack.append((replies, video, record))

    def _normalise_fields(self, item: dict[str, Any]) -> dict[str, Any]:
        """The fields of `item`, with those of the YouTube API's `snippet` merged in."""
        fields = {self._add_heading(name): value for name, value in item.items()}
        if isinstance(fields.get(""), dict):  # `normalise_name` strips "snippet"
            fields |= {self._add_heading(name): value for name, value in fields.pop("").items()}
        return fields

    def _add_heading(self, name: str) -> str:
        key = normalise_name(name)
        self.headings.setdefault(key, name)
        return key

    def _parse_documents(self, encoding: str | None) -> Iterator[Any]:
        """Each JSON value in the file. Downloaders write one per line under the extension `.json` too."""
        content = read_input(self.path, MAX_BYTES)
        with values.at(self.path.name):
            text = decode_text(content, encoding)
        del content
        decoder, index = json.JSONDecoder(parse_constant=lambda _name: None), 0
        while (index := _WHITESPACE.match(text, index).end()) < len(text):  # type: ignore[union-attr]
            try:
                document, index = decoder.raw_decode(text, index)
            except json.JSONDecodeError as error:
                raise InputError(f"{self.path.name}, line {error.lineno}: this is not JSON ({error.msg}).") from error
            except (RecursionError, ValueError) as error:
                message = "this is not JSON that can be read: it is nested too deeply, or a number is too long."
                raise InputError(f"{self.path.name}: {message}") from error
            yield document


def _is_keyed_by_video(item: Any) -> bool:
    """Whether `item` has the form `{"video id": [comment, ...], ...}`."""
    is_map_of_lists = isinstance(item, dict) and all(isinstance(value, list) for value in item.values())
    return is_map_of_lists and not any(normalise_name(key) in (*NAMES["text"], *NESTED_REPLY_NAMES) for key in item)


def _unwrap_replies(replies: Any) -> Any:
    """The YouTube API wraps a thread's replies as `{"comments": [...]}`."""
    return values.folded_keys(replies).get("comments", replies or None) if isinstance(replies, dict) else replies


def get_identifier(fields: dict[str, Any], names: Collection[str]) -> str:
    identifiers = (fields.get(name) for name in names)
    return next(
        (values.line(one, "video") for one in identifiers if type(one) in (str, int) and one not in _NO_IDS), ""
    )
