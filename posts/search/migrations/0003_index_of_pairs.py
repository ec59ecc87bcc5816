"""PostgreSQL's text index holds no word order, so a second one holds a hash of each pair of neighbouring words."""

from importlib import import_module

from django.db import migrations

run = import_module("posts.search.migrations.0002_text_index").run

MAKE = [
    # Sixteen bits keep the index small. The cost keeps the planner from working the pairs out row by row,
    # and is low enough not to set off its compiler.
    """CREATE OR REPLACE FUNCTION search_pairs(words text) RETURNS int[] LANGUAGE sql IMMUTABLE COST 2000 AS $$
        SELECT array_agg(hashtext(word || ' ' || following) & 65535)
        FROM string_to_array(words, ' ') AS list, unnest(list, list[2:]) AS pair (word, following)
        WHERE following IS NOT NULL $$""",
    "CREATE INDEX search_by_pair ON search_entry USING gin (search_pairs(words)) WITH (gin_pending_list_limit = 512)",
]
REMOVE = ["DROP INDEX search_by_pair", "DROP FUNCTION search_pairs"]


class Migration(migrations.Migration):
    dependencies = [("search", "0002_text_index")]
    operations = [
        migrations.RunPython(run({"sqlite": [], "postgresql": MAKE}), run({"sqlite": [], "postgresql": REMOVE}))
    ]
