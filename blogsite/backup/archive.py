"""The backup file: a ZIP with a manifest, a JSON Lines file per table, and the stored files."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from common.errors import InputError
from common.files import open_input

FORMAT = 1
MANIFEST = "manifest.json"
FILES = "files/"


@dataclass
class Manifest:
    format: int
    made_at: str
    migrations: list[list[str]]  # app and name; they say what shape the tables have
    rows: dict[str, int]
    files: int


@dataclass(frozen=True)
class Totals:
    rows: int
    files: int


def table_member(table: str) -> str:
    return f"tables/{table}.jsonl"


def file_names(archive: zipfile.ZipFile) -> list[str]:
    return [name.removeprefix(FILES) for name in archive.namelist() if name.startswith(FILES) and name[-1] != "/"]


@contextmanager
def open_backup(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    """The whole file is checked first, so a damaged backup replaces nothing."""
    with open_input(path) as stream:
        try:
            archive = zipfile.ZipFile(stream)
            fields = json.loads(archive.read(MANIFEST))
            if fields["format"] > FORMAT:
                raise InputError(f"{path.name}: a newer Tagvine made this backup. Upgrade, then restore it.")
            manifest = Manifest(**fields)
            damaged = archive.testzip() or _unsafe_or_missing(archive, manifest)
        except (
            zipfile.BadZipFile,
            zlib.error,
            LookupError,
            TypeError,
            ValueError,
            RuntimeError,
            OSError,
            EOFError,
        ) as error:
            raise InputError(f"{path.name}: this is not a Tagvine backup, or it is damaged or cut short.") from error
        if damaged:
            raise InputError(f"{path.name}: the backup is damaged at “{damaged}”.")
        yield archive, manifest


def _unsafe_or_missing(archive: zipfile.ZipFile, manifest: Manifest) -> str | None:
    missing = set(map(table_member, manifest.rows)) - set(archive.namelist())
    unsafe = [name for name in file_names(archive) if name.startswith("/") or ".." in name.split("/")]
    miscounted = [FILES] * (len(file_names(archive)) != manifest.files)
    return next(iter([*missing, *unsafe, *miscounted]), None)
