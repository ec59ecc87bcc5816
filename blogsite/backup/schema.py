"""The shape that the tables had after a given set of migrations."""

from collections.abc import Iterable

from django.db.migrations.loader import MigrationLoader
from django.db.migrations.state import ProjectState

from common.errors import InputError

Key = tuple[str, str]


def last_migrations(loader: MigrationLoader, applied: Iterable[Key], subject: str) -> list[Key]:
    """The latest of `applied` in each app."""
    applied = set(applied)
    # Libraries drop old migrations, so an unknown one is from the future only if it follows all the known ones.
    for app, name in sorted(applied - set(loader.disk_migrations)):
        if all(name >= known for known_app, known in loader.disk_migrations if known_app == app):
            raise InputError(f"{subject} is from a newer Tagvine (it has the migration {app}.{name}). Upgrade first.")
    known = applied & set(loader.graph.nodes)
    return sorted(
        key
        for key in known
        if not any(child.key in known and child.key[0] == key[0] for child in loader.graph.node_map[key].children)
    )


def state_at(loader: MigrationLoader, applied: Iterable[Key], subject: str) -> ProjectState:
    return loader.project_state(last_migrations(loader, applied, subject))
