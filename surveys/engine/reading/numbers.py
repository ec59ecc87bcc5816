"""Numbers as people and spreadsheets write them: 1,234.5, 1.234,5, 1 234,5, $12, 40%, 3 nights."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from common.tables.workbook import NumericCell
from surveys.engine.columns import Floats

LARGEST = 1e100
MAX_VOTES = 2_000
CURRENCY = re.compile("[$€£¥฿]")
MULTIPLIERS = {"k": 1e3, "thousand": 1e3, "million": 1e6, "万": 1e4, "พัน": 1e3, "หมื่น": 1e4, "แสน": 1e5, "ล้าน": 1e6}
ONE_GROUP = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![\d.,]*\d|[eE][-+]?\d)")
NUMBER = re.compile(
    r"(?P<open>[-+(]?)\s?[$€£¥฿]?\s?(?P<sign>[-+]?)(?P<digits>[.,]?\d(?:[\d.,]|[ '’](?=\d{3}))*)"
    r"(?P<exponent>[eE][-+]?\d+)?\s?(?P<unit>[%$€£¥฿]|[^\d\s.,;()+-]{1,12}\.?)?\)?"
)
# With each decimal mark: digits that are ungrouped, or grouped in threes (in India, twos then three).
WITH_MARK = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{group} '’]\d{{2,3}})*[{group} '’]\d{{3}})([{mark}]\d*)?")
    for mark, group in (".,", ",.")
}


@dataclass(frozen=True)
class Numbers:
    """NaN stands for what is no number. `doubtful` is a text whose decimal mark the others do not show."""

    values: Floats
    doubtful: str = ""
    unit: str = ""  # the commonest one
    has_other_units: bool = False


def is_number(text: str) -> bool:
    return bool((parts := _parts(text)) and _marks(parts["digits"]))


def decimal_mark(texts: Iterable[str]) -> str:
    """The mark that the texts need, or "" if none of them tells or they disagree."""
    marked = (_parts(text) for text in texts if ("," in text or "." in text) and not isinstance(text, NumericCell))
    votes = (marks[0] for parts in marked if parts and len(marks := _marks(parts["digits"])) == 1)
    distinct = set(islice(votes, MAX_VOTES))
    return distinct.pop() if len(distinct) == 1 else ""


def parse_numbers(texts: Sequence[str], file_mark: str = "") -> Numbers:
    """Read a column's distinct texts. Its own evidence of the decimal mark outranks the rest of the file's."""
    own_mark = decimal_mark(texts)
    mark = own_mark or file_mark or "."
    values = np.array(
        [_plain(text) if mark == "." or isinstance(text, NumericCell) else np.nan for text in texts], float
    )
    rest = {index: parts for index in np.flatnonzero(np.isnan(values)).tolist() if (parts := _parts(texts[index]))}
    # "2 days" and "2 weeks" cannot both be 2, nor can "$2" and "€2".
    units = Counter(filter(None, map(_unit, rest.values())))
    currencies = Counter(filter(None, map(_get_currency, rest.values())))
    unit, currency = (max(counts, key=counts.__getitem__, default="") for counts in (units, currencies))
    for index, parts in rest.items():
        if _unit(parts) in ("", unit) and _get_currency(parts) in ("", currency):
            values[index] = _value(parts, mark)
    values[np.abs(values) > LARGEST] = np.nan
    doubtful = (
        text
        for text, value in zip(texts, values, strict=True)
        if ("," in text or "." in text)
        and value == value
        and not isinstance(text, NumericCell)
        and ONE_GROUP.search(text)
    )
    written_unit = unit if len(units) > 1 else currency
    return Numbers(values, "" if own_mark else next(doubtful, ""), written_unit, len(units) > 1 or len(currencies) > 1)


def number_text(value: float) -> str:
    """Twelve digits, so that a number saved again by a spreadsheet is still the same answer."""
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else f"{value:.12g}"


def _plain(text: str) -> float:
    try:
        return np.nan if "_" in text else float(text)
    except ValueError:
        return np.nan


def _parts(text: str) -> re.Match[str] | None:
    return NUMBER.fullmatch(unicodedata.normalize("NFKC", text).replace("−", "-").strip()) if len(text) < 60 else None


def _unit(parts: re.Match[str]) -> str:
    unit = (parts["unit"] or "").lower()
    return "" if unit in MULTIPLIERS or CURRENCY.fullmatch(unit) else unit.rstrip(".").removesuffix("s") or unit


def _get_currency(parts: re.Match[str]) -> str:
    return symbol[0] if (symbol := CURRENCY.search(parts.string)) else ""


def _marks(digits: str) -> list[str]:
    return [mark for mark, pattern in WITH_MARK.items() if pattern.fullmatch(digits)]


def _value(parts: re.Match[str], mark: str) -> float:
    marks = _marks(parts["digits"])
    if not marks:
        return np.nan
    mark = mark if mark in marks else marks[0]
    number = float(re.sub(rf"[^\d{mark}]", "", parts["digits"]).replace(",", ".") + (parts["exponent"] or ""))
    number *= MULTIPLIERS.get((parts["unit"] or "").lower(), 1)
    return -number if parts["open"] in ("-", "(") or parts["sign"] == "-" else number
