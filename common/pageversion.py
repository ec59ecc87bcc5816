"""A value that changes with every committed write to anything that pages show.

Triggers keep it, in the writer's own transaction, so no process, host or bulk update can leave it behind. It is random
rather than a count, so that a restored database never repeats an earlier value.
"""

import secrets

from django.apps import apps
from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections, transaction

SQLITE_TRIGGER = """
CREATE TRIGGER IF NOT EXISTS "{table}_{event}_version" AFTER {event} ON "{table}"
BEGIN UPDATE page_version SET token = random(); END
"""
# Each open transaction takes a row that no other holds, so writers never wait for one another here.
POSTGRESQL_FUNCTION = """
CREATE OR REPLACE FUNCTION change_page_version() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('tagvine.version_changed', true) IS DISTINCT FROM 'yes' THEN
        PERFORM set_config('tagvine.version_changed', 'yes', true);
        UPDATE page_version SET token = random() * 1e15
        WHERE ctid = (SELECT ctid FROM page_version LIMIT 1 FOR UPDATE SKIP LOCKED);
        IF NOT FOUND THEN
            INSERT INTO page_version VALUES (random() * 1e15);
        END IF;
    END IF;
    RETURN NULL;
END $$
"""
POSTGRESQL_TRIGGER = """
CREATE OR REPLACE TRIGGER page_version AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON "{table}"
FOR EACH STATEMENT EXECUTE FUNCTION change_page_version()
"""


def current_version() -> int | None:
    """None when it cannot be trusted: inside a transaction, or when the database does not answer."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.in_atomic_block:
        return None
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT sum(token) FROM page_version")
            return cursor.fetchone()[0]
    except DatabaseError:  # the view will meet the same fault, and explain it
        return None


def watched_tables() -> set[str]:
    ignored = set(settings.PAGE_CACHE_IGNORES)
    options = [model._meta for model in apps.get_models(include_auto_created=True)]
    return {meta.db_table for meta in options if not ignored & {meta.app_label, meta.label}}


def install_triggers(using: str) -> None:
    """Run after every migration: new tables need triggers, and SQLite drops those of a table that it rebuilds."""
    connection = connections[using]
    with transaction.atomic(using), connection.cursor() as cursor:
        tables = sorted(watched_tables().intersection(connection.introspection.table_names(cursor)))
        cursor.execute("CREATE TABLE IF NOT EXISTS page_version (token bigint NOT NULL)")
        cursor.execute("DELETE FROM page_version")  # new code may show the same rows differently
        cursor.execute("INSERT INTO page_version VALUES (%s)", [secrets.randbits(48) + 1])
        if connection.vendor == "sqlite":
            events = ("INSERT", "UPDATE", "DELETE")
            statements = [SQLITE_TRIGGER.format(table=table, event=event) for table in tables for event in events]
        else:
            cursor.execute(
                "SELECT relname FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid WHERE tgname = 'page_version'"
            )
            missing = set(tables).difference(name for (name,) in cursor.fetchall())  # making one locks its table
            statements = [POSTGRESQL_FUNCTION, *(POSTGRESQL_TRIGGER.format(table=table) for table in sorted(missing))]
        for statement in statements:
            cursor.execute(statement)
