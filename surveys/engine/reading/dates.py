"""A column of dates and times, in any one spelling."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from dateutil import parser

DATE = re.compile(
    r"(?P<day>\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)"
    r"|([a-z]+,? )?(\d\d?[ -][a-z]{3,9}\.?[ -]|[a-z]{3,9}\.? \d\d?,? )(\d{4}|\d\d))"
    r"(,?[ t](?P<hour>\d\d?)[:.](?P<minute>\d\d)([:.](?P<second>\d\d)[.\d]*)?"
    r"\s?(?P<half>[ap](?=\.?\s?m)|ก่อนเที่ยง|หลังเที่ยง)?.{0,20})?",
    re.IGNORECASE,
)
YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d+)")
BUDDHIST_YEAR, BUDDHIST_OFFSET = re.compile(r"2[4-6]\d\d"), 543
SPREADSHEET_DAY = re.compile(r"[3-6]\d{4}([.,]\d+)?")
SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")


@dataclass(frozen=True)
class DateEvidence:
    """Some date needs each of `required_orders`. `doubtful` is a date that each of `orders` reads differently."""

    required_orders: set[str]
    orders: tuple[str, ...]
    doubtful: str

    @property
    def order(self) -> str:
        return next(iter(self.required_orders)) if len(self.required_orders) == 1 else ""


def find_date_evidence(texts: Sequence[str]) -> DateEvidence:
    """A number over 12 is a day. Dotted and Buddhist dates have their day first wherever they are used."""
    text_by_day = {parts[0]: text for text in texts if (parts := YEAR_LAST.match(text))}
    dates = [parts for day, text in text_by_day.items() if DATE.fullmatch(text) and (parts := YEAR_LAST.match(day))]
    # In 24/05/02, 24/05/03 and 24/05/04 the part that stays the same is likelier to be the year.
    allows_ymd = all(len(p[4]) == 2 == len(p[1]) and int(p[3]) <= 12 and int(p[4]) <= 31 for p in dates)
    if allows_ymd and len({parts[1] for parts in dates}) <= 2 < len({parts[4] for parts in dates}):
        return DateEvidence(set(), ("dmy", "mdy", "ymd"), dates[0].string)
    required = {"mdy" for parts in dates if int(parts[3]) > 12 >= int(parts[1])}
    required |= {"dmy" for parts in dates if int(parts[1]) > 12 >= int(parts[3])}
    if not required and any(parts[2] == "." or BUDDHIST_YEAR.fullmatch(parts[4]) for parts in dates):
        required = {"dmy"}
    doubtful = (p.string for p in dates if int(p[1]) != int(p[3]) and max(int(p[1]), int(p[3])) <= 12)
    return DateEvidence(required, ("dmy", "mdy"), next(doubtful, ""))


def parse_dates(texts: Sequence[str], order: str) -> list[str]:
    """Each date in ISO form, and other texts as they are. `order` applies to dates that allow more than one.

    Times stay as written and lose any zone. Stored row fingerprints depend on this form.
    """
    days = dict.fromkeys(parts["day"] for text in texts if (parts := DATE.fullmatch(text)))
    known = {day: _iso_day(day, order) for day in days}  # dateutil is slow, and days are few.
    return [_iso(text, known) for text in texts]


def _iso_day(day: str, order: str) -> str:
    day = BUDDHIST_YEAR.sub(lambda year: str(int(year[0]) - BUDDHIST_OFFSET), day)
    order = order if YEAR_LAST.match(day) else ""
    try:
        return parser.parse(day, dayfirst=order == "dmy", yearfirst=order == "ymd").date().isoformat()
    except ValueError, OverflowError:
        return ""


def _iso(text: str, days: dict[str, str]) -> str:
    parts = DATE.fullmatch(text)
    if parts and days[parts["day"]]:
        hour = int(parts["hour"] or 0)
        if parts["half"]:
            hour = hour % 12 + 12 * (parts["half"].lower() in ("p", "หลังเที่ยง"))
        return f"{days[parts['day']]} {hour:02}:{parts['minute'] or '00'}:{parts['second'] or '00'}"
    if SPREADSHEET_DAY.fullmatch(text):
        return str(SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400)))
    return text
