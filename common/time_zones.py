"""Time zones as they are written after a time: an abbreviation, an IANA name, or `GMT+7`."""

import re
from contextlib import suppress
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

AMBIGUOUS_ABBREVIATIONS = {"AST", "BST", "CST", "IST"}
_UTC_OFFSET_HOURS = {
    name: hours
    for hours, names in {
        -10: "HST", -9: "AKST", -8: "AKDT PST", -7: "PDT MST", -6: "MDT CST", -5: "CDT EST", -4: "EDT AST",
        -3.5: "NST", -3: "ADT BRT", -2.5: "NDT", 0: "Z UT UTC GMT WET", 1: "BST WEST CET WAT", 2: "CEST EET SAST CAT",
        3: "EEST MSK EAT", 5: "PKT", 5.5: "IST", 7: "ICT WIB", 8: "AWST HKT SGT PHT WITA", 9: "JST KST", 9.5: "ACST",
        10: "AEST", 10.5: "ACDT", 11: "AEDT", 12: "NZST", 13: "NZDT",
    }.items()
    for name in names.split()
}  # fmt: skip
_TIME = re.compile(r"\d:\d\d|\d ?[AaPp][Mm]\b")
_MONTHS_AND_WEEKDAYS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun"
_ZONE_SUFFIX = re.compile(
    rf"(?:(?<=\d)|\s)\(?(?!(?i:[ap]m\b|(?:{_MONTHS_AND_WEEKDAYS})[a-z]*+(?!/)))"
    r"(?P<zone>(?:[A-Za-z]+(?:/[\w+-]+)+|[A-Za-z]{1,5})(?: ?[+-]\d\d?:?(?:\d\d)?)?)\)?"
    r"(?P<year> \d{4})?(?: \([^()]*\))?$"  # JavaScript ends with the zone's full name in parentheses
)
_NAMED_OFFSET = re.compile(r"[A-Z]+ ?([+-])(\d\d?):?(\d\d)?")


def split_time_zone(text: str) -> tuple[str, str]:
    """Return `text` without the zone name that follows its time, and that name, which is empty if there is none."""
    suffix = _ZONE_SUFFIX.search(text) if _TIME.search(text) else None
    if suffix is None:
        return text, ""
    name = suffix["zone"]
    return text[: suffix.start()] + (suffix["year"] or ""), name if "/" in name else name.upper()


def parse_time_zone(name: str) -> tzinfo | None:
    """Parse a name from `split_time_zone`. Return `None` if it is unknown."""
    if match := _NAMED_OFFSET.fullmatch(name):  # "GMT+7" is east of Greenwich, though dateutil reads it as west
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] == "-" else offset) if offset < timedelta(days=1) else None
    if name in _UTC_OFFSET_HOURS:
        return timezone(timedelta(hours=_UTC_OFFSET_HOURS[name]))
    return get_time_zone(name) if "/" in name else None


def get_time_zone(name: str) -> ZoneInfo | None:
    with suppress(LookupError, ValueError, OSError):
        return ZoneInfo(name)
    return None
