"""Each database's own index of `search_entry`. It follows the table by itself, so plain inserts restore it."""

from collections.abc import Callable
from typing import Any

from django.db import migrations

FORGET = "INSERT INTO search_fts (search_fts, rowid, words) VALUES ('delete', old.post_id, old.words);"
LEARN = "INSERT INTO search_fts (rowid, words) VALUES (new.post_id, new.words);"

MAKE = {
    "sqlite": [
        """CREATE VIRTUAL TABLE search_fts USING fts5(
            words, content=search_entry, content_rowid=post_id, tokenize="ascii tokenchars '+#.&^'")""",
        f"CREATE TRIGGER search_fts_insert AFTER INSERT ON search_entry BEGIN {LEARN} END",
        f"CREATE TRIGGER search_fts_update AFTER UPDATE ON search_entry BEGIN {FORGET} {LEARN} END",
        f"CREATE TRIGGER search_fts_delete AFTER DELETE ON search_entry BEGIN {FORGET} END",
    ],
    "postgresql": [
        # A literal, since PostgreSQL's own parser would take C++ and Thai apart.
        """CREATE OR REPLACE FUNCTION search_vector(words text) RETURNS tsvector LANGUAGE sql IMMUTABLE AS $$
            SELECT coalesce(string_agg(word || ':' || least(place, 16383), ' '), '')::tsvector
            FROM unnest(string_to_array(words, ' ')) WITH ORDINALITY AS found (word, place) $$""",
        "ALTER TABLE search_entry ADD vector tsvector GENERATED ALWAYS AS (search_vector(words)) STORED",
        # Long values go out of line, so that listing the matches reads a small table.
        "ALTER TABLE search_entry SET (toast_tuple_target = 128), ALTER vector SET STORAGE EXTERNAL",
        "CREATE INDEX search_by_word ON search_entry USING gin (vector) WITH (gin_pending_list_limit = 512)",
    ],
}
REMOVE = {
    "sqlite": [
        *(f"DROP TRIGGER search_fts_{event}" for event in ("insert", "update", "delete")),
        "DROP TABLE search_fts",
    ],
    "postgresql": ["ALTER TABLE search_entry DROP vector", "DROP FUNCTION search_vector"],
}


def run(statements: dict[str, list[str]]) -> Callable[..., None]:
    def step(apps: Any, schema_editor: Any) -> None:
        for statement in statements[schema_editor.connection.vendor]:
            schema_editor.execute(statement, None)

    return step


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial")]
    operations = [migrations.RunPython(run(MAKE), run(REMOVE))]
