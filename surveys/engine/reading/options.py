"""The choices that settle an ambiguous file. This module is light, so that web code can import it at once."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from common.errors import Choice
from surveys.engine.options.identity import OptionIndex

DECIMAL_MARKS = {"point": ".", "comma": ","}
OPTION_VALUES = {
    "first_row": ("labels", "answers"),
    "commas": ("ticks", "decimals"),
    "decimal_mark": tuple(DECIMAL_MARKS),
    "missing_codes": ("blank", "keep"),
    "date_order": ("dmy", "mdy", "ymd"),
}
FILE_OPTIONS = ("encoding", "sheet", *OPTION_VALUES)
SCALE_ORDER = "scale_order"


@dataclass(frozen=True)
class ReadOptions:
    """An empty value is no choice. Columns are named by the answer key of their title, code or group."""

    encoding: str = ""
    sheet: str = ""
    first_row: str = ""
    commas: str = ""
    decimal_mark: str = ""
    missing_codes: str = ""
    date_order: str = ""
    scale_orders: Mapping[str, Sequence[str]] = field(default_factory=dict)
    known_scales: Mapping[str, OptionIndex] = field(default_factory=dict)  # used only if they cover the answers
    keep_codes: Collection[str] = ()  # columns in which no number is a missing-value code
    separate_columns: Collection[str] = ()  # columns that are not joined into a multiple choice


@dataclass(frozen=True)
class Ambiguity:
    """Something that the file does not settle. Until `option` has a value, the reading is provisional."""

    option: str
    message: str
    choices: Sequence[Choice] = ()
    column: str = ""  # the title, or "" for the whole file
    value: str = ""  # the choice in effect
