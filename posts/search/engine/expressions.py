"""What to look for, and its spelling for each database. Terms hold no quote or backslash, so they need no escaping."""

from dataclasses import dataclass

from posts.search.engine.terms import IN_TITLE

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Group:
    is_all: bool
    members: tuple[Expression, ...]


Expression = Phrase | Group


def all_of(*members: Expression) -> Group:
    return Group(True, tuple(dict.fromkeys(members)))


def any_of(*members: Expression) -> Group:
    return Group(False, tuple(dict.fromkeys(members)))


def in_title(expression: Expression) -> Expression:
    if isinstance(expression, Group):
        return Group(expression.is_all, tuple(map(in_title, expression.members)))
    return tuple(IN_TITLE + term for term in expression)


def terms_of(expression: Expression) -> set[str]:
    return set().union(*map(terms_of, expression.members)) if isinstance(expression, Group) else set(expression)


def as_fts5(expression: Expression) -> str:
    if isinstance(expression, Group):
        return f"({(' AND ' if expression.is_all else ' OR ').join(map(as_fts5, expression.members))})"
    return f'"{" ".join(expression)}"'


def as_tsquery(expression: Expression, *, in_order: bool) -> str:
    """Without `in_order` a phrase asks only for its words, which the index can answer alone."""
    if isinstance(expression, Group):
        members = (as_tsquery(member, in_order=in_order) for member in expression.members)
        return f"({(' & ' if expression.is_all else ' | ').join(members)})"
    return (" <-> " if in_order else " & ").join(f"'{term}'" for term in expression)


def build_text_condition(expression: Expression) -> tuple[str, list[str]]:
    """Return PostgreSQL's exact condition on `padded`, an entry's words between spaces, and its parameters."""
    if not isinstance(expression, Group):
        return "strpos(padded, %s) > 0", [f" {' '.join(expression)} "]
    return _join_conditions([build_text_condition(member) for member in expression.members], expression.is_all)


def as_pairs_condition(expression: Expression) -> tuple[str, list[str]] | None:
    """PostgreSQL's condition that a post holds the phrases' neighbouring words, or None if it need hold none."""
    if not isinstance(expression, Group):
        return ("search_pairs(words) @> search_pairs(%s)", [" ".join(expression)]) if len(expression) > 1 else None
    members = [as_pairs_condition(member) for member in expression.members]
    needed = [member for member in members if member]
    if not needed or (None in members and not expression.is_all):
        return None
    return _join_conditions(needed, expression.is_all)


def _join_conditions(conditions: list[tuple[str, list[str]]], is_all: bool) -> tuple[str, list[str]]:
    sql = (" AND " if is_all else " OR ").join(sql for sql, _parameters in conditions)
    return f"({sql})", [parameter for _sql, parameters in conditions for parameter in parameters]
