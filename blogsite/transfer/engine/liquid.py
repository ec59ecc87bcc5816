"""The part of Liquid that decides what a Jekyll page shows: variables, conditions and branches."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

UNKNOWN = object()  # a value that only Jekyll can compute, such as `site.posts`
_LITERALS = {"true": "true", "false": "false", "nil": None, "null": None, "jekyll.environment": "production"}
_COMPUTED_SITE_KEYS = set("categories collections data documents github pages posts static_files tags time".split())
_COMPUTED_PAGE_KEYS = set("categories collection content date excerpt id name next path previous tags url".split())
_OPERAND = r""""[^"]*+"|'[^']*+'|[\w.-]++"""
_COMPARISON = re.compile(rf"({_OPERAND})(?:\s*+(==|!=|contains)\s*+({_OPERAND}))?")


@dataclass
class Scope:
    """`variables` has `site`, `page`, and whatever `assign` and `capture` have set. Booleans are text, as in YAML."""

    variables: dict[str, Any]

    def get_value(self, expression: str) -> Any:
        if expression in _LITERALS:
            return _LITERALS[expression]
        if re.fullmatch(r""""[^"]*"|'[^']*'""", expression):
            return expression[1:-1]
        if re.fullmatch(r"-?\d+", expression):
            return expression
        if not re.fullmatch(r"[\w-]+(?:\.[\w-]+)*", expression):
            return UNKNOWN
        root, *keys = expression.lower().split(".")
        value = self.variables.get(root, UNKNOWN)
        computed_keys = {"site": _COMPUTED_SITE_KEYS, "page": _COMPUTED_PAGE_KEYS}.get(root, ())
        if keys and keys[0] in computed_keys and keys[0] not in value:
            return UNKNOWN
        for key in keys:
            if not isinstance(value, Mapping):
                return None if value is None else UNKNOWN
            value = next((item for name, item in value.items() if str(name).lower() == key), None)
        return str(value).lower() if isinstance(value, bool) else value

    def evaluate_condition(self, condition: str) -> bool | None:
        """Return None if the result is unknown. Liquid applies `and` and `or` from right to left."""
        *rest, last = re.split(r"\s(and|or)\s", condition)
        result = self._compare(last)
        for comparison, operator in zip(rest[-2::-2], rest[::-2], strict=True):
            operands, decisive = (self._compare(comparison), result), operator == "or"
            result = decisive if decisive in operands else None if None in operands else not decisive
        return result

    def _compare(self, comparison: str) -> bool | None:
        if not (match := _COMPARISON.fullmatch(comparison.strip())):
            return None
        left, right = self.get_value(match[1]), self.get_value(match[3] or "nil")
        if left is UNKNOWN or right is UNKNOWN or isinstance(right, list | Mapping):
            return None
        if match[2] == "contains":
            return isinstance(left, str | list) and isinstance(right, str) and right in left
        return (left == right) == (match[2] == "==") if match[2] else left not in (None, "false")


@dataclass
class Block:
    """An open `if`, `unless`, `case`, `for` or `capture`, or an enclosing shortcode that hides its content."""

    name: str
    argument: str = ""
    is_shown: bool = True
    has_matched: bool | None = False  # whether an earlier branch was taken; None if unknown
    parts: list[str] = field(default_factory=list)

    def enter_branch(self, condition: bool | None) -> None:
        """A branch is shown only if its condition is known to hold, and every earlier one known not to."""
        self.is_shown = self.has_matched is False and condition is True
        if self.has_matched is False or condition:
            self.has_matched = condition
