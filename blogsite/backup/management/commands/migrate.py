from typing import Any

from django.core.management.base import CommandError
from django.core.management.commands import migrate
from django.db.migrations import Migration

from blogsite.backup.before_migrating import copy_before_migrating
from blogsite.backup.maintenance import lock_for_maintenance
from common.errors import InputError


class Command(migrate.Command):
    """Django's command, made safe to interrupt and to run in several processes at once."""

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            with lock_for_maintenance():  # before the system checks, which open the database
                return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from error

    def handle(self, *args: Any, **options: Any) -> Any:
        if not (options["plan"] or options["check_unapplied"]) and (copy := copy_before_migrating()):
            self.stderr.write(f"The database is being upgraded. A copy of it as it was is at {copy}", str)
        return super().handle(*args, **options)

    def migration_progress_callback(self, action: str, migration: Any = None, fake: bool = False) -> None:
        if action == "apply_start":
            _include_deferred_sql(migration)
        super().migration_progress_callback(action, migration, fake)


def _include_deferred_sql(migration: Migration) -> None:
    """Run the deferred SQL inside `migration.apply`, so that Django records the migration in the same transaction.

    Otherwise it records it after the commit, and a process killed in between leaves a database that cannot migrate.
    """
    apply = migration.apply

    def apply_with_deferred_sql(project_state: Any, schema_editor: Any, collect_sql: bool = False) -> Any:
        state = apply(project_state, schema_editor, collect_sql)
        while schema_editor.deferred_sql:
            schema_editor.execute(schema_editor.deferred_sql.pop(0), None)
        return state

    migration.apply = apply_with_deferred_sql  # type: ignore[method-assign]
