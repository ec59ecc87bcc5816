"""The time zone that a timestamp or its column's header names."""

import re
from datetime import tzinfo
from functools import lru_cache

from common.time_zones import parse_time_zone

_TIME = re.compile(r"\d[,\sTt]+\d\d?[:.]\d\d([:.]\d\d([.,]\d+)?)?(\s?[AaPp]\.?\s?[Mm]\b\.?)?")
_OFFSET = re.compile(r"[-+][01]?\d(:?[0-5]\d)?(?!\d)")
_NAME = re.compile(r"[A-Za-z]+(/[\w-]+)*")
# Google Forms translates the abbreviation.
_GERMAN_NAMES = {"WEZ": "WET", "WESZ": "WEST", "MEZ": "CET", "MESZ": "CEST", "OEZ": "EET", "OESZ": "EEST"}


def extract_zone_suffix(timestamp: str) -> str:
    """Return what follows the time of day, such as `GMT+7`."""
    match = _TIME.search(timestamp)
    return timestamp[match.end() :].strip() if match else ""


@lru_cache(256)
def parse_zone(text: str) -> tzinfo | None:
    """Parse a UTC offset, an abbreviation or an IANA name. `GMT+7` is east of Greenwich."""
    if match := _OFFSET.search(text.replace("−", "-")):
        return parse_time_zone(f"UTC{match[0]}")
    name = match[0] if (match := _NAME.search(text)) else ""
    return parse_time_zone(name if "/" in name else _GERMAN_NAMES.get(name, name.upper()))
