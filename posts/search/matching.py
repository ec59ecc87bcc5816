"""Asking the database's text index: FTS5 in SQLite, a tsvector in PostgreSQL."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from common.prepared import id_list
from posts.models import Post
from posts.reading.conditions import Selection, listing_under
from posts.reading.overlap import Overlap, is_often_met_lately
from posts.search.engine.expressions import (
    Expression,
    as_fts5,
    as_pairs_condition,
    as_tsquery,
    build_text_condition,
    terms_of,
)

SQLITE = """
SELECT rowid, {rank} FROM search_fts WHERE search_fts MATCH %s AND {conditions} ORDER BY rowid DESC LIMIT %s
"""
# The planner takes reading a vector to be free, and would scan them all. So the query is hidden from it in a subquery,
# and each OFFSET keeps a step whole: ask the index, sort, filter, and only then read entries, until there are enough.
POSTGRESQL = """
SELECT post_id, {rank} FROM (
    SELECT post_id, is_oversized FROM (
        SELECT post_id, is_oversized FROM (
            SELECT post_id, false AS is_oversized FROM (
                (SELECT post_id FROM search_entry WHERE vector @@ (SELECT %s::tsquery) AND NOT {oversized} OFFSET 0)
                {pairs}
            ) by_vector
            UNION ALL
            SELECT post_id, true FROM search_entry WHERE {oversized} AND search_terms(words) && (SELECT %s::text[])
        ) matches
        ORDER BY post_id DESC OFFSET 0
    ) newest WHERE {conditions} ORDER BY post_id DESC OFFSET 0
) allowed WHERE {entry_matches} ORDER BY post_id DESC LIMIT %s
"""
# Such an entry may not fit a tsvector. This must equal the predicate of the `search_oversized` index.
OVERSIZED = "octet_length(words) > 400000"
# Where the vector lacks positions or words, the text itself is searched. That is exact, but slower for many phrases.
ENTRY_MATCHES = """(
    SELECT CASE WHEN lacks_positions OR {oversized}
        THEN (SELECT {text_condition} FROM (SELECT ' ' || words || ' ' AS padded OFFSET 0) entry)
        ELSE vector @@ %s::tsquery END
    FROM search_entry WHERE post_id = allowed.post_id
)"""
WITH_PAIRS = "INTERSECT (SELECT post_id FROM search_entry WHERE {} OFFSET 0)"
VECTOR = "(SELECT vector FROM search_entry WHERE post_id = allowed.post_id)"

Condition = tuple[str, tuple[Any, ...]]


class Matcher:
    """Serves one search, which asks several times about the same tags."""

    def __init__(self) -> None:
        self._is_sqlite = connection.vendor == "sqlite"
        # The plus keeps SQLite from running the text query once for each id in a list.
        self._post = "+search_fts.rowid" if self._is_sqlite else "newest.post_id"
        self._shared = cache(_shared_posts)

    def match(
        self, expression: Expression, selection: Selection, limit: int, *, ranked: bool = False
    ) -> dict[int, float]:
        """The last public posts to be added that match, with their relevance if `ranked`."""
        return self._ask(expression, list(self._conditions(selection)), limit, ranked)

    def match_among(self, expression: Expression, ids: list[int]) -> list[int]:
        """Those of a few posts that match."""
        listed = ", ".join(map(str, ids))
        if self._is_sqlite:
            among = f"rowid >= {min(ids)} AND +rowid IN ({listed})"
            sql = f"SELECT rowid FROM search_fts WHERE search_fts MATCH %s AND {among}"
            parameters = [as_fts5(expression)]
        else:
            condition, parameters = build_text_condition(expression)
            entries = f"SELECT post_id, ' ' || words || ' ' AS padded FROM search_entry WHERE post_id IN ({listed})"
            sql = f"SELECT post_id FROM ({entries}) entries WHERE {condition}"
        with connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return [post for (post,) in cursor.fetchall()]

    def _conditions(self, selection: Selection) -> Iterator[Condition]:
        post = RawSQL(self._post, [])
        if (shared := self._shared(selection.tags)) is not None:
            yield f"{self._post} IN ({shared.sql})", tuple(shared.params)
        else:
            # With EXISTS, PostgreSQL would first gather all of the tag's posts.
            yield from (_sql("0 <", listing_under(concept, post).values("tag")[:1]) for concept in selection.tags)
        posts = Post.objects.public().filter(kind=selection.kind) if selection.kind else Post.objects.public()
        if selection.kind == Post.Kind.VIDEO:
            yield _sql(f"{self._post} IN", posts.values("pk"))
        elif selection.kind or not selection.tags:  # only public posts are listed under a tag
            yield _sql("EXISTS", posts.filter(pk=post).values("pk"))

    def _ask(self, expression: Expression, conditions: list[Condition], limit: int, ranked: bool) -> dict[int, float]:
        # IS TRUE keeps a condition a filter, where PostgreSQL might have made it a join that loses the order.
        where = " AND ".join(f"({sql}) IS TRUE" for sql, _params in conditions)
        values = [value for _sql, params in conditions for value in params]
        if self._is_sqlite:
            sql = SQLITE.format(rank="-bm25(search_fts)" if ranked else "1", conditions=where)
            values = [as_fts5(expression), *values]
        else:
            loose, exact = (as_tsquery(expression, in_order=in_order) for in_order in (False, True))
            rank = f"ts_rank({VECTOR}, %s::tsquery, 1)" if ranked else "1"
            text_condition, substrings = build_text_condition(expression)
            entry_matches = ENTRY_MATCHES.format(oversized=OVERSIZED, text_condition=text_condition)
            if exact == loose:  # there is no phrase, so the index of vectors is exact
                entry_matches = f"(NOT is_oversized OR {entry_matches})"
            condition, paired = as_pairs_condition(expression) or ("", [])
            pairs = WITH_PAIRS.format(condition) if condition else ""
            sql = POSTGRESQL.format(
                rank=rank, oversized=OVERSIZED, pairs=pairs, conditions=where, entry_matches=entry_matches
            )
            values = [*[loose] * (1 + ranked), *paired, sorted(terms_of(expression)), *values, *substrings, exact]
        with connection.cursor() as cursor:
            cursor.execute(sql, [*values, limit])
            return dict(cursor.fetchall())


def _shared_posts(tags: tuple[int, ...]) -> RawSQL | None:
    """The posts under all the tags, unless enough matches will have them that looking each match up is quicker."""
    rules = Selection(tags).rules
    return None if not rules or is_often_met_lately(rules) else id_list(Overlap(rules).posts(Selection()))


def _sql(operator: str, rows: QuerySet[Any, Any]) -> Condition:
    sql, params = rows.query.sql_with_params()
    return f"{operator} ({sql})", params
