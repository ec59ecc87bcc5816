"""Parsing a blog's dates. An ambiguous day order is asked about, and an assumed time zone is reported."""

import re
from dataclasses import dataclass
from datetime import datetime, time, tzinfo
from typing import Any

from common import values
from common.errors import AmbiguousInputError, Choice, InputError
from common.time_zones import AMBIGUOUS_ABBREVIATIONS, parse_time_zone, split_time_zone

DATE_ORDERS = ("dmy", "mdy")
NO_ZONE = "a time has no zone, so it is read in this site's time zone"
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)[/.-](\d\d?)[/.-](\d{4})(?!\d)")


@dataclass(frozen=True)
class DateParser:
    """`zone` is the old site's, if its settings name one. Without it, a date that names no zone stays naive."""

    date_order: str = ""
    zone: tzinfo | None = None

    def parse(self, value: Any, name: str, notes: list[str]) -> datetime | None:
        parsed = self.parse_as_written(value, name, notes)
        if parsed is None or parsed.tzinfo:
            return parsed
        if self.zone is None and parsed.time() != time.min:
            notes.append(NO_ZONE)
        return parsed.replace(tzinfo=self.zone)

    def parse_as_written(self, value: Any, name: str, notes: list[str]) -> datetime | None:
        if not isinstance(value, str) or len(value) > 100:
            return values.moment(value, name)
        text, zone_name = split_time_zone(_NUMERIC_DATE.sub(self._to_iso_date, value.strip()))
        parsed = values.moment(text, name)
        if parsed is None or parsed.tzinfo or not zone_name:  # in "-0500 CDT" the offset decides
            return parsed
        return parsed.replace(tzinfo=self._get_zone(zone_name, parsed, notes))

    def _to_iso_date(self, match: re.Match[str]) -> str:
        first, second, year = map(int, match.groups())
        readings = {"dmy": f"{year}-{second:02}-{first:02}", "mdy": f"{year}-{first:02}-{second:02}"}
        if first > 12 or second > 12 or first == second:
            return readings["dmy" if first > 12 else "mdy"]
        if self.date_order:
            return readings[self.date_order]
        raise AmbiguousInputError(
            f"the date “{match[0]}” could have the day or the month first.",
            "date_order",
            [Choice("dmy", "Day first", readings["dmy"]), Choice("mdy", "Month first", readings["mdy"])],
        )

    def _get_zone(self, name: str, local_time: datetime, notes: list[str]) -> tzinfo | None:
        if self.zone and local_time.replace(tzinfo=self.zone).tzname() == name:
            return self.zone
        if (zone := parse_time_zone(name)) is None:
            notes.append(f"the time zone “{name}” is unknown, so the time is read as if it named none")
        elif name in AMBIGUOUS_ABBREVIATIONS:
            notes.append(f"“{name}” names several time zones, and is read as {zone}")
        return zone


def parse_date_or_report(value: Any, name: str, notes: list[str]) -> datetime | None:
    """For machine-written exports, where an invalid date must cost no more than that date."""
    try:
        return DateParser().parse_as_written(value, name, notes)
    except InputError:
        notes.append(f"“{name}” is not a valid date, and was left out")
        return None
