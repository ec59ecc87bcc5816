"""Reading single values as people and other programs write them. Each raises InputError without a place."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

from dateutil import parser

from common.errors import InputError
from common.time_zones import AMBIGUOUS_ABBREVIATIONS, parse_time_zone, split_time_zone

LAST_YEAR = 2400  # later years are slips, or of the Buddhist era
_DEFAULT_DATE = datetime.min.replace(year=2000)  # noqa: DTZ901
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_NO_DATE = re.compile(r"0000-00-00|0001-01-01|-0001|.{,10} Nov -0001 ")  # as MySQL, Go and PHP write one


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put the place in front of the message of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)  # in place, so that a subclass keeps its type and fields
        raise


def folded_keys(record: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in record.items()}


def text(value: Any, name: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"“{name}” must be text.")
    return _UNSTORABLE.sub("", str(value))


def line(value: Any, name: str) -> str:
    return " ".join(text(value, name).split())


def flag(value: Any, name: str, default: bool = False) -> bool:
    if value is None or value == "":
        return default
    if (truth := _TRUTH.get(str(value).strip().lower() if isinstance(value, str | int) else "")) is None:
        raise InputError(f"“{name}” must be true or false.")
    return truth


def choice(value: Any, name: str, choices: tuple[str, ...]) -> str:
    """One of `choices`; the first is the default."""
    word = line(value, name).lower() or choices[0]
    if word not in choices:
        raise InputError(f"“{name}” is “{word[:40]}”, but must be one of: {', '.join(choices)}.")
    return word


def listed(value: Any) -> list[Any]:
    """A list, where a single value may stand for a list of one."""
    if value is None or value == "":
        return []
    return value if isinstance(value, list) else [value]


def moment(value: Any, name: str) -> datetime | None:
    """A date and time, naive if the source names no zone. An unknown or ambiguous zone name is an error."""
    if isinstance(value, datetime):
        value = value.isoformat()
    written = str(value).strip() if hasattr(value, "isoformat") else line(value, name)
    if not written or _NO_DATE.match(written):
        return None
    try:
        parsed = _parse_moment(written)
        parsed.utcoffset()  # raises for an offset of more than a day
    except (ValueError, OverflowError, OSError, ArithmeticError) as error:
        raise InputError(f"“{name}” is “{written[:40]}”, which is not a date. Write it as 2024-05-31.") from error
    if not 1000 <= parsed.year <= LAST_YEAR:
        raise InputError(f"“{name}” is in the year {parsed.year}. Use the Common Era, as in 2024-05-31.")
    return parsed


def _parse_moment(written: str) -> datetime:
    if re.fullmatch(r"\d{9,13}(\.\d+)?", written):
        seconds = float(written)
        return datetime.fromtimestamp(seconds / 1000 if seconds > 1e11 else seconds, UTC)
    try:
        return datetime.fromisoformat(written)
    except ValueError:
        if len(written) > 100 or not re.search(r"\d{4}", written):
            raise
    local_text, zone_name = split_time_zone(written)
    parse = partial(parser.parse, local_text, default=_DEFAULT_DATE, tzinfos=_resolve_zone)
    parsed = parse()
    if not re.match(r"\d{4}", written) and parsed != parse(dayfirst=True):
        raise InputError(f"the date “{written}” could have the day or the month first. Write it as 2024-05-31.")
    return parsed.replace(tzinfo=_resolve_zone(zone_name)) if zone_name and not parsed.tzinfo else parsed


def _resolve_zone(name: str | None, offset_seconds: int | None = None) -> tzinfo | None:
    """Also dateutil's `tzinfos` callback. Without one, it ignores a zone name that it does not know."""
    if offset_seconds is not None:
        return timezone(timedelta(seconds=offset_seconds))
    if not name:
        return None
    if name in AMBIGUOUS_ABBREVIATIONS or (zone := parse_time_zone(name)) is None:
        raise InputError(f"the time zone “{name}” is unknown or ambiguous. Write it as an offset, such as +07:00.")
    return zone


def in_utc(when: datetime | None) -> datetime | None:
    return when.replace(tzinfo=UTC) if when and when.tzinfo is None else when


def path_of(address: str) -> str:
    """An address without its host, decoded: `/2020/rice/` or `/?p=7`."""
    try:
        parts = urlsplit(address.strip())
    except ValueError:
        return ""
    path = "/" + unquote(parts.path).lstrip("/")
    return _UNSTORABLE.sub("", f"{path}?{parts.query}" if parts.query else path)
