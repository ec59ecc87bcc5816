"""Exporting posts, as JSON Lines or Markdown, with their media. `importing` reads each form back."""

import gzip
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, cast

import orjson
from django.core.files.storage import default_storage
from django.utils import timezone

from blogsite.transfer.engine import front_matter
from blogsite.transfer.engine.media import ORIGINALS_DIRECTORY
from blogsite.transfer.engine.sources import media_beside
from blogsite.transfer.importing import Progress
from blogsite.transfer.post_records import PostRecords, Record
from common.errors import InputError
from common.output import replacing
from posts.models import Post

Opener = Callable[[str], AbstractContextManager[IO[bytes]]]


@dataclass
class Exported:
    posts: int = 0
    files: int = 0
    missing: list[str] = field(default_factory=list)  # files that the storage has lost


def export_posts(
    path: Path,
    *,
    markdown: bool = False,
    with_media: bool = True,
    with_originals: bool = True,
    progress: Progress = lambda done, total: None,
) -> Exported:
    """A name that ends in `.zip` gives one archive. Otherwise Markdown fills a folder, and JSON Lines is one file."""
    records, result = PostRecords(with_media and with_originals), Exported()
    with _destination(path, markdown) as open_member:
        counted = _counted(records, result, progress)
        if markdown:
            _write_markdown(counted, open_member)
        else:
            with open_member("posts.jsonl") as stream:
                stream.writelines(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in counted)
        for member, name in records.files.items() if with_media else ():
            _copy_file(name, member, open_member, result)
    return result


def _counted(records: PostRecords, result: Exported, progress: Progress) -> Iterator[Record]:
    total = Post.objects.count()
    for record in records:
        yield record
        result.posts += 1
        progress(result.posts, total)


def _write_markdown(records: Iterator[Record], open_member: Opener) -> None:
    for number, record in enumerate(records, start=1):
        text = record.pop("text")
        record["tags"] = [concept["label"] for concept in record.get("concepts", [])]
        if record["status"] in ("draft", "private"):
            record |= {"draft": True, "published": False}  # so that Hugo and Jekyll also hold it back
        if "expires" in record:
            record["expiryDate"] = record["expires"]  # Hugo's name for it
        # The number keeps the posts' order, and tells apart slugs that are cut to fit a file name.
        name = f"{'pages' if record['kind'] == 'page' else 'posts'}/{number:06}-{record['slug'][:50]}.md"
        with open_member(name) as stream:
            stream.write(front_matter.join(record, text).encode())


def _copy_file(name: str, member: str, open_member: Opener, result: Exported) -> None:
    if not default_storage.exists(name):
        result.missing.append(member)
        return
    with default_storage.open(name) as file, open_member(member) as stream:
        shutil.copyfileobj(file, stream)
    result.files += 1


@contextmanager
def _destination(path: Path, markdown: bool) -> Iterator[Opener]:
    if path.suffix.lower() == ".zip":
        with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
            yield partial(_open_in_archive, archive)
    elif markdown:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise InputError(f"{path} exists already. Name a new or empty folder.")
        yield partial(_open_in_folder, path)
    else:
        yield (
            lambda member: _open_lines(path) if member == "posts.jsonl" else _open_in_folder(media_beside(path), member)
        )


def _open_in_archive(archive: zipfile.ZipFile, member: str) -> IO[bytes]:
    entry = zipfile.ZipInfo(member, timezone.localtime().timetuple()[:6])
    is_media = member.startswith(("media/", ORIGINALS_DIRECTORY))
    entry.compress_type = zipfile.ZIP_STORED if is_media else zipfile.ZIP_DEFLATED
    return archive.open(entry, "w", force_zip64=not member.endswith(".md"))


@contextmanager
def _open_in_folder(folder: Path, member: str) -> Iterator[IO[bytes]]:
    try:
        folder.mkdir(0o700, exist_ok=True)
        (folder / member).parent.mkdir(parents=True, exist_ok=True)
        with (folder / member).open("wb") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"Cannot write {folder / member}: {error.strerror}.") from error


@contextmanager
def _open_lines(path: Path) -> Iterator[IO[bytes]]:
    with replacing(path) as stream:
        if path.suffix.lower() != ".gz":
            yield stream
            return
        with gzip.GzipFile(fileobj=stream, mode="wb", compresslevel=3) as packed:
            yield cast(IO[bytes], packed)
