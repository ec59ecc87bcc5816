"""The base of Tagvine's management commands."""

import shlex
from collections.abc import Iterable
from typing import Any

import orjson
from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError, connection
from tqdm import tqdm

from common.errors import AmbiguousInputError, InputError
from common.models import Job


class SiteCommand(BaseCommand):
    """Bad input ends in one message and no traceback. Results go to standard output, all else to standard error."""

    requires_system_checks: list[str] = []  # they import every view, which costs more than many commands' work

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except AmbiguousInputError as error:
            raise CommandError(_describe_choices(error)) from error
        except InputError as error:
            raise CommandError(str(error)) from error
        except DatabaseError as error:
            raise CommandError(_explain(error)) from error

    def tell(self, message: str) -> None:
        self.stderr.write(message, style_func=str)

    def write_json(self, item: object) -> None:
        self.stdout.write(orjson.dumps(item, option=orjson.OPT_SERIALIZE_NUMPY).decode())

    def progress[Item](self, items: Iterable[Item] | None, unit: str, total: int | None = None) -> tqdm[Item]:
        """A progress bar, which shows once the work has taken a second."""
        return tqdm(items, unit=f" {unit}", total=total, delay=1, leave=False)


def _describe_choices(error: AmbiguousInputError) -> str:
    flag = f"--{error.option.replace('_', '-')}"
    commands = {f"{flag} {shlex.quote(choice.value)}": choice.preview or choice.label for choice in error.choices}
    width = max(map(len, commands), default=0)
    lines = [f"  {command:{width}}  {preview}" for command, preview in commands.items()]
    return "\n".join([f"{error} Use {flag}{':' if lines else '.'}", *lines])


def _explain(error: DatabaseError) -> str:
    try:
        is_prepared = Job._meta.db_table in connection.introspection.table_names()
    except DatabaseError:
        return f"Cannot open the database (check DATABASE_URL and TAGVINE_DATA_DIR): {error}"
    return f"The database failed: {error}" if is_prepared else "The site has no database yet. Run `migrate` first."
