"""Reading a file's comment dates without guessing their day and month order or their missing parts."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from common import values
from common.errors import AmbiguousInputError, Choice, InputError

DATE_ORDERS = {"dmy": "Day, month, year", "mdy": "Month, day, year"}
NUMERIC_DATE = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(\d{4})(?!\d),?")
PARTIAL_DATE = re.compile(r"\d{4}(?:[/.-]\d{1,2})?|(?:\d{1,2}[/.-]|[^\W\d]+[.,]? ?)\d{4}")
# Scrapers save what the page showed: "3 weeks ago".
RELATIVE_DATE = re.compile(r"\bago\b|^just now|^yesterday|^today|ที่แล้ว|ที่ผ่านมา|^เมื่อ", re.IGNORECASE)


def resolve_date_order(dates: Iterable[tuple[str, Any]], date_order: str | None) -> str | None:
    """`date_order`, or else the order that a day above 12 proves. `dates` are pairs of location and value."""
    if date_order:
        return values.choice(date_order, "date order", tuple(DATE_ORDERS))
    evidence: dict[str, str] = {}
    ambiguous: tuple[str, str] | None = None
    for location, value in dates:
        if isinstance(value, str) and (match := NUMERIC_DATE.match(value.strip())):
            first, second = int(match[1]), int(match[3])
            if min(first, second) <= 12 < max(first, second):
                evidence.setdefault("dmy" if first > 12 else "mdy", f"{location}: “{match[0]}”")
            elif first != second and max(first, second) <= 12:
                ambiguous = ambiguous or (location, match[0].rstrip(","))
    if len(evidence) > 1:
        day_first, month_first = (evidence[order] for order in DATE_ORDERS)
        raise InputError(f"{day_first} has the day first, but {month_first} has the month first. Use one order.")
    if ambiguous and not evidence:
        location, text = ambiguous
        choices = [
            Choice(order, label, f"{text} = {_convert_to_iso(text, order)}") for order, label in DATE_ORDERS.items()
        ]
        message = f"{location}: the date “{text}” could have the day or the month first. Choose the order."
        raise AmbiguousInputError(message, "date_order", choices)
    return next(iter(evidence), None)


def parse_date(value: Any, date_order: str | None) -> datetime | None:
    text = values.line(value, "date")
    if PARTIAL_DATE.fullmatch(text):
        raise InputError(f"the date “{text}” has no day. Write it as 2024-05-31.")
    if match := NUMERIC_DATE.match(text):
        try:
            datetime.fromisoformat(day := _convert_to_iso(text, date_order))
        except ValueError as error:  # dateutil would swap the day and the month to make it fit
            raise InputError(f"“{text[:40]}” is not a date in the order {date_order or 'dmy or mdy'}.") from error
        text = day + text[match.end() :]
    return values.moment(text, "date")


def _convert_to_iso(text: str, date_order: str | None) -> str:
    """The date at the start of `text`, which must match `NUMERIC_DATE`."""
    first, second, year = map(int, re.findall(r"\d+", text)[:3])
    month, day = (second, first) if date_order == "dmy" else (first, second)
    return f"{year:04}-{month:02}-{day:02}"
