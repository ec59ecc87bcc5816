"""Adding a file of comments to one post, and reporting what was left out."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext_lazy

from comments.bulk import assign_keys, import_comments, is_storable_url, shorten_key
from comments.engine.readers import CommentFile, ReadOptions, read_comments
from comments.engine.sources import Omission
from comments.models import MAX_NAME_LENGTH, Comment
from posts.models import Post

MAX_LISTED_LOCATIONS = 50
OMISSION_LABELS = {
    Omission.OTHER_VIDEOS: gettext_lazy("Comments of other videos"),
    Omission.NO_TEXT: gettext_lazy("Entries with no text"),
    Omission.ROWS_ABOVE_HEADER: gettext_lazy("Rows above the headings"),
    Omission.UNUSED_FIELDS: gettext_lazy("Columns or fields that are not imported"),
    Omission.RELATIVE_DATES: gettext_lazy("Dates such as “3 weeks ago”, replaced by the time of the import"),
    Omission.MISSING_PARENTS: gettext_lazy("Links to a missing comment, so that the reply stands alone"),
    Omission.CHANGED_TEXTS: gettext_lazy("Different texts for comments that are already here"),
    Omission.DELETED: gettext_lazy("Comments that were deleted, here or in the file"),
    Omission.LONG_NAMES: gettext_lazy("The ends of overlong names"),
    Omission.INVALID_URLS: gettext_lazy("Writers' links that are not web addresses, or are too long"),
}


@dataclass
class ImportReport:
    added: int
    already_there: int
    left_out: list[str]


def import_file(post: Post, path: Path, options: ReadOptions | None = None) -> ImportReport:
    file = read_comments(path, options)
    with transaction.atomic():
        stored = {key: (status, text) for key, status, text in post.comments.values_list("key", "status", "text")}
        storable_count = _record_storage_omissions(file, stored)
        added = import_comments({post.pk: file.remarks})
    left_out = [_describe_omission(kind, file.omissions[kind]) for kind in Omission if file.omissions[kind]]
    return ImportReport(added, storable_count - added, [*file.workbook_notes, *left_out])


def _record_storage_omissions(file: CommentFile, stored: dict[str, tuple[str, str]]) -> int:
    """Add to `file.omissions` what `import_comments` will drop, and return how many comments it will consider."""
    keys = {id(remark): key for key, remark in assign_keys(file.remarks)}
    known_keys = stored.keys() | keys.values()
    for location, remark in zip(file.locations, file.remarks, strict=True):
        status, text = stored.get(keys.get(id(remark), ""), (remark.status, remark.text))
        if Comment.Status.DELETED in (status, remark.status):
            file.omissions[Omission.DELETED if remark.text else Omission.NO_TEXT].append(location)
            continue
        checks = {
            Omission.NO_TEXT: not remark.text,
            Omission.CHANGED_TEXTS: text != remark.text,
            Omission.MISSING_PARENTS: remark.parent not in ("", "0") and shorten_key(remark.parent) not in known_keys,
            Omission.LONG_NAMES: len(remark.author) > MAX_NAME_LENGTH,
            Omission.INVALID_URLS: remark.url and not is_storable_url(remark.url),
        }
        for kind in filter(checks.get, checks):
            file.omissions[kind].append(location)
    return len(keys)


def _describe_omission(kind: Omission, locations: list[str]) -> str:
    distinct = list(dict.fromkeys(locations))
    listed = ", ".join(location[:60] for location in distinct[:MAX_LISTED_LOCATIONS])
    return f"{OMISSION_LABELS[kind]} ({len(locations):,}): {listed}{'…' if distinct[MAX_LISTED_LOCATIONS:] else '.'}"


@contextmanager
def copy_to_path(file: File[bytes], name: str) -> Iterator[Path]:
    """A temporary copy of `file`. The end of `name` is kept, because it selects the format and appears in messages."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, Path(name).name[-60:].lstrip(".") or "upload")
        file.seek(0)
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        yield path
