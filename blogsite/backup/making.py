"""Making a backup while the site runs."""

import json
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from blogsite.backup import schema, tables
from blogsite.backup.archive import FILES, FORMAT, MANIFEST, Manifest, Totals, table_member
from common.errors import InputError
from common.output import replacing


def make_backup(path: Path, step: Callable[[], object] = lambda: None) -> Totals:
    """Write the site to `path`, which appears only when it is complete. `step` is called for each table and file."""
    copied: set[str] = set()
    with replacing(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        # The first pass may take hours, and the second catches up with it. The third copies the files that were added
        # just before the snapshot. It precedes the tables, to leave the site no time to delete them.
        _copy_files(archive, copied, step)
        _copy_files(archive, copied, step)
        with snapshot():
            loader = MigrationLoader(connection)  # the first query fixes the snapshot
            _copy_files(archive, copied, step)
            manifest = _copy_tables(archive, loader, step)
        manifest.files = len(copied)
        archive.writestr(MANIFEST, json.dumps(asdict(manifest), indent=1))
    return Totals(sum(manifest.rows.values()), len(copied))


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the database at one moment, and no writer waits."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # atomic() would take the write lock
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def _copy_tables(archive: zipfile.ZipFile, loader: MigrationLoader, step: Callable[[], object]) -> Manifest:
    applied = sorted(loader.applied_migrations)
    if not applied:
        raise InputError("The site has no database yet, so there is nothing to back up.")
    manifest = Manifest(FORMAT, timezone.now().isoformat(), [list(key) for key in applied], rows={}, files=0)
    for model in tables.stored_models(schema.state_at(loader, applied, "The database")):
        with archive.open(table_member(model._meta.db_table), "w", force_zip64=True) as member:
            manifest.rows[model._meta.db_table] = tables.dump(model, member)
        step()
    return manifest


def _copy_files(archive: zipfile.ZipFile, copied: set[str], step: Callable[[], object]) -> None:
    for name in stored_names():
        if name not in copied:
            entry = zipfile.ZipInfo(FILES + name, timezone.now().timetuple()[:6])  # not compressed again
            with suppress(FileNotFoundError), default_storage.open(name) as file:  # it may have just been deleted
                first = file.read(2**20)
                with archive.open(entry, "w", force_zip64=True) as member:
                    member.write(first)
                    shutil.copyfileobj(file, member, 2**20)
                copied.add(name)
            step()


def stored_names(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in sorted(files))
    for name in sorted(folders):
        yield from stored_names(f"{folder}{name}/")
