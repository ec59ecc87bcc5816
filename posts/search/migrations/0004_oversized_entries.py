"""A tsvector holds 256 positions of a word, none past 16,383, and 1 MB. PostgreSQL must find the rest without it."""

from importlib import import_module

from django.db import migrations

run = import_module("posts.search.migrations.0002_text_index").run

VECTOR_FUNCTION = """
CREATE OR REPLACE FUNCTION search_vector(words text) RETURNS tsvector LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(string_agg(word || ':' || least(position, 16383), ' '), '')::tsvector
    FROM unnest({array}) WITH ORDINALITY AS terms (word, position) $$
"""
ALL_WORDS = "string_to_array(words, ' ')"
# A vector is at most about twice the size of its text. That of an oversized entry is used only for ranking.
LEADING_WORDS = "trim_array(string_to_array(left(words, 100000), ' '), 1)"

MAKE = [
    VECTOR_FUNCTION.format(array=f"CASE WHEN octet_length(words) > 400000 THEN {LEADING_WORDS} ELSE {ALL_WORDS} END"),
    """CREATE OR REPLACE FUNCTION search_lacks_positions(words text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
        SELECT coalesce(max(repeats) > 255 OR sum(repeats) >= 16383, false) FROM (
            SELECT count(*) AS repeats FROM unnest(string_to_array(words, ' ')) AS word GROUP BY word
        ) terms $$""",
    "ALTER TABLE search_entry ADD lacks_positions boolean GENERATED ALWAYS AS (search_lacks_positions(words)) STORED",
    # The cost keeps the planner from computing the array row by row.
    """CREATE OR REPLACE FUNCTION search_terms(words text) RETURNS text[] LANGUAGE sql IMMUTABLE COST 2000 AS $$
        SELECT array_agg(DISTINCT word COLLATE "C") FROM unnest(string_to_array(words, ' ')) AS word $$""",
    """CREATE INDEX search_oversized ON search_entry USING gin (search_terms(words)) WITH (fastupdate = off)
        WHERE octet_length(words) > 400000""",
]
REMOVE = [
    "DROP INDEX search_oversized",
    "ALTER TABLE search_entry DROP lacks_positions",
    "DROP FUNCTION search_terms, search_lacks_positions",
    VECTOR_FUNCTION.format(array=ALL_WORDS),
]


class Migration(migrations.Migration):
    dependencies = [("search", "0003_index_of_pairs")]
    operations = [
        migrations.RunPython(run({"sqlite": [], "postgresql": MAKE}), run({"sqlite": [], "postgresql": REMOVE}))
    ]
