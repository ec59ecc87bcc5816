"""Restoring a backup. The tables are rebuilt as they were then, filled, and migrated to this release."""

import glob
import shutil
import sqlite3
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.state import ProjectState

from blogsite.backup import schema, tables
from blogsite.backup.archive import FILES, Manifest, Totals, file_names, open_backup, table_member
from blogsite.backup.maintenance import RESTORE_DIRECTORY_PREFIX, lock_for_maintenance
from common.errors import InputError
from common.outages import ServiceUnavailableError
from common.output import replacing

# Any other data hangs from one of these.
CONTENT = ("common.User", "posts.Post", "ontology_admin.Concept", "surveys.Survey")
# It changes no model, and without it PostgreSQL rejects the longest search entries that SQLite stores.
SEARCH_INDEX_MIGRATION = ("search", "0004_oversized_entries")


@lock_for_maintenance()
def restore_backup(path: Path, *, overwrite: bool = False, step: Callable[[], object] = lambda: None) -> Totals:
    """The database changes in one step at the end, or not at all. `step` is called for each table and file."""
    if not overwrite and _has_content():
        raise InputError("This site already has content. Stop the site, then add --overwrite to replace it.")
    with open_backup(path) as (archive, manifest):
        applied = [(app, name) for app, name in manifest.migrations]
        targets = schema.last_migrations(MigrationLoader(None), applied, path.name)
        with _empty_postgresql() if connection.vendor == "postgresql" else _empty_sqlite():
            try:
                _fill(archive, manifest, targets, step)
            except (DataError, IntegrityError) as error:
                raise InputError(f"{path.name}: this database refuses some of its data: {error}") from error
            except (LookupError, TypeError, ValueError, ValidationError, StopIteration) as error:
                raise InputError(f"{path.name}: its tables do not fit its migrations ({error!r}).") from error
            with _restore_files(archive, step):  # before the migrations, which may read stored files
                _migrate(MigrationLoader(None).graph.leaf_nodes())
                emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)
    cache.clear()
    return Totals(sum(manifest.rows.values()), manifest.files)


def _has_content() -> bool:
    present = connection.introspection.table_names()
    models = map(apps.get_model, CONTENT)
    return any(model._meta.db_table in present and model._base_manager.exists() for model in models)


@contextmanager
def _empty_postgresql() -> Iterator[None]:
    loader = MigrationLoader(connection)
    state = schema.state_at(loader, loader.applied_migrations, "The database")
    ours = [model._meta.db_table for model in state.apps.get_models(include_auto_created=True)]
    with transaction.atomic():
        with connection.cursor() as cursor:
            for table in ["django_migrations", *ours]:
                cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)} CASCADE")
        yield


@contextmanager
def _empty_sqlite() -> Iterator[None]:
    """SQLite cannot migrate inside a transaction, so the work is done in a second file, and copied over at the end."""
    live = connection.settings_dict["NAME"]
    with TemporaryDirectory(prefix=RESTORE_DIRECTORY_PREFIX, dir=Path(live).parent) as folder:
        connection.close()
        connection.settings_dict["NAME"] = Path(folder, "draft.sqlite3")
        try:
            yield
            connection.ensure_connection()
            _set_aside_if_unreadable(Path(live))
            with closing(sqlite3.connect(live, timeout=20)) as target:
                connection.connection.backup(target)
        except sqlite3.Error as error:
            raise InputError(f"{live}: {error}.") from error
        finally:
            connection.close()
            connection.settings_dict["NAME"] = live


def _set_aside_if_unreadable(database: Path) -> None:
    """SQLite will not write over a damaged file, which is when a backup is needed most."""
    try:
        with closing(sqlite3.connect(database, timeout=20)) as opened:
            opened.execute("SELECT count(*) FROM sqlite_master")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname not in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            raise
        for file in database.parent.glob(f"{glob.escape(database.name)}*"):
            file.replace(file.with_name(f"damaged-{file.name}"))


def _migrate(targets: list[schema.Key]) -> ProjectState:
    def settle(action: str, *details: object) -> None:
        # All in one transaction on PostgreSQL, so leave the constraints as a commit would: checked, and deferred.
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    return MigrationExecutor(connection, settle).migrate(targets)


def _fill(archive: zipfile.ZipFile, manifest: Manifest, targets: list[schema.Key], step: Callable[[], object]) -> None:
    targets = [max(key, SEARCH_INDEX_MIGRATION) if key[0] == "search" else key for key in targets]
    models = tables.stored_models(_migrate(targets))
    with transaction.atomic(), connection.cursor() as cursor:
        for model in models:  # migrations may have added rows of their own
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        for model in models:
            table = model._meta.db_table
            with archive.open(table_member(table)) as member:
                if tables.load(model, BufferedReader(member)) != manifest.rows[table]:  # type: ignore[type-var]
                    raise ValueError(f"rows are missing from {table}")
            step()
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        cursor.execute("ANALYZE")


@contextmanager
def _restore_files(archive: zipfile.ZipFile, step: Callable[[], object]) -> Iterator[None]:
    """Store the backup's files. If that or the block fails, delete those that the site did not have before."""
    added_names = []
    try:
        for name in file_names(archive):
            exists = default_storage.exists(name)
            if not exists:
                added_names.append(name)
            _restore_file(archive, name, exists)
            step()
        yield
    except BaseException:
        with suppress(OSError, ServiceUnavailableError):
            for name in added_names:
                default_storage.delete(name)
        raise


def _restore_file(archive: zipfile.ZipFile, name: str, exists: bool) -> None:
    """An existing file is replaced atomically, as the site still needs it if the restore is interrupted."""
    with archive.open(FILES + name) as member:
        content = File(member)
        content.size = archive.getinfo(FILES + name).file_size
        try:
            if not exists:
                default_storage.save(name, content)
            elif overwrite := getattr(default_storage, "overwrite", None):
                overwrite(name, content)
            else:
                with replacing(Path(default_storage.path(name))) as stream:
                    shutil.copyfileobj(member, stream)
        except OSError as error:
            raise InputError(f"Cannot store {name}: {error.strerror}.") from error
