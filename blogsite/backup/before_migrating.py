"""A copy of the SQLite database from just before an upgrade changes it."""

import json
import sqlite3
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from common.errors import InputError
from common.output import replacing

COPIES_KEPT = 3
RECORD_NAME = "upgrade.json"


@dataclass
class UpgradeRecord:
    """The latest upgrade. It is unfinished while any of `migrations` is unapplied."""

    migrations: list[str]
    first_copy: str
    latest_copy: str


def copy_before_migrating() -> Path | None:
    """Return the copy from before the pending migrations, making it if needed. Only a SQLite site in use gets one.

    Old copies are deleted only when a new upgrade begins, so an interrupted one can be retried any number of times.
    """
    if connection.vendor != "sqlite":
        return None
    executor = MigrationExecutor(connection)
    pending = [str(migration) for migration, _ in executor.migration_plan(executor.loader.graph.leaf_nodes())]
    if not executor.loader.applied_migrations or not pending:
        return None
    directory = Path(connection.settings_dict["NAME"]).parent / "before-upgrade"
    record = _read_record(directory)
    if record is None or set(record.migrations).isdisjoint(pending):
        copy = _copy_database(directory)
        record = UpgradeRecord(pending, copy.name, copy.name)
        obsolete_copies = sorted(set(directory.glob("*.sqlite3")) - {copy}, reverse=True)[COPIES_KEPT - 1 :]
    elif set(record.migrations) <= set(pending):  # nothing was applied, or the earlier release has run again since
        copy = _copy_database(directory)
        obsolete_copies = [directory / record.latest_copy] if record.latest_copy != record.first_copy else []
        record = UpgradeRecord(pending, record.first_copy, copy.name)
    else:
        return directory / record.latest_copy
    with replacing(directory / RECORD_NAME) as stream:
        stream.write(json.dumps(asdict(record), indent=1).encode())
    for path in obsolete_copies:
        path.unlink(missing_ok=True)
    return copy


def _read_record(directory: Path) -> UpgradeRecord | None:
    try:
        record = UpgradeRecord(**json.loads((directory / RECORD_NAME).read_bytes()))
    except FileNotFoundError, TypeError, ValueError:
        return None
    return record if (directory / record.latest_copy).exists() else None


def _copy_database(directory: Path) -> Path:
    copy, draft = directory / f"{timezone.now():%Y%m%d-%H%M%S-%f}.sqlite3", directory / "unfinished"
    try:
        directory.mkdir(mode=0o700, exist_ok=True)
        for path in directory.glob(f"{draft.name}*"):  # with its journal, if an earlier attempt was killed
            path.unlink()
        with closing(sqlite3.connect(draft)) as target:
            connection.connection.backup(target)
    except (sqlite3.Error, OSError) as error:
        draft.unlink(missing_ok=True)
        raise InputError(f"Cannot copy the database to {directory} before upgrading it: {error}.") from error
    return draft.rename(copy)
