"""Telling what a column holds, from its title and its answers."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import islice

import numpy as np

from surveys.engine.columns import Column, answer_key
from surveys.engine.kinds import Kind
from surveys.engine.matching import Meanings
from surveys.engine.reading.choices import SEPARATORS, asks_for_several, find_separator
from surveys.engine.reading.dates import DATE, SPREADSHEET_DAY
from surveys.engine.reading.headers import Heading
from surveys.engine.reading.numbers import parse_numbers
from surveys.engine.reading.scales import scale_order

SAMPLE_ROWS = 5_000
MAX_CODE_OPTIONS = 20
ID_TITLE = re.compile(r"(.* )?(id|uuid|token)|id .*|respondent|respondentid|responseid|#|no|nr|row|index|case|ลำดับ")
TIME_TITLE = re.compile(r".*\b(timestamp|date|submitted|submitdate|horodateur|zeitstempel)\b.*|.*time|ประทับเวลา")
CONTACT_TITLE = re.compile(
    r"(what is |what's )?(your )?((first|last|full|given|family|user|sur) ?)?name\W*|ชื่อ(\W*(นาม)?สกุล)?"
    r"|นามสกุล|ชื่อเล่น|vorname|nachname|plz|postleitzahl|prénom|nom|code postal|código postal|รหัสไปรษณีย์"
    r"|(what is |what's )?(your )?(e.?mail|ip|home|street|postal)( ?addr(ess)?)?\W*|(your )?address|อีเมล|เบอร์โทร.*"
    r"|(what is |what's )?(your )?(tele|mobile |cell ?)?phone( number)?\W*|(your )?(zip|post|postal) ?code"
)
CONTACT = re.compile(
    r"[^@\s]+@[^@\s]+\.\w+|\d{1,3}(\.\d{1,3}){3}|https?://\S+|(\+\d|\(?0\d)[\d ().-]{7,16}\d|\(?\d{3}\)?[ -]\d{3}-\d{4}"
)
WEIGHT_TITLE = re.compile(r"(respondent |survey |sample )?weights?(?<!^weight)")
TOOL_TITLE = re.compile(
    r"collector ?id|custom data.*|last ?page|start ?language|seed|referrer url|total time|(group|question) time.*"
    r"|dernière page|langue de départ|tête de série|letzte seite|start-sprache|zufallsgeneratorstartwert|gesamtzeit"
    rf"|última página|lenguaje inicial|semilla|temps total|{WEIGHT_TITLE.pattern}"
)
LANGUAGE_TITLE = re.compile(r"(user )?(language|langue|sprache|idioma)")
WRITE_IN_TITLE = re.compile(
    r".*\[(other|autre|otro|sonstiges|comment|อื่น ?ๆ)\b.*\]|.*\b(comments?|feedback)\b.*|.*ข้อเสนอแนะ.*"
)


def _get_title_key(title: str) -> str:
    return answer_key(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", title))[:300]


def is_weight_title(title: str) -> bool:
    return bool(WEIGHT_TITLE.fullmatch(_get_title_key(title)))


def detect_response_kind(column: Column) -> Kind | None:
    """The kind of a column that describes the response, or None if it holds answers."""
    return _about_the_response(_get_title_key(column.title), _sample_answers(column))


def detect_question_kind(column: Column, heading: Heading, file_mark: str, meanings: Meanings | None) -> Kind:
    counts = _sample_answers(column)
    kind = _question(_get_title_key(column.title), counts, file_mark, meanings)
    if heading.is_typed:  # typed answers are not a list of options
        is_numeric = kind == Kind.SINGLE and not np.isnan(parse_numbers(list(counts), file_mark).values).any()
        return Kind.WORD if kind == Kind.SINGLE and not is_numeric else kind
    has_separator = any(separator in text for text in counts for separator in SEPARATORS)
    if (
        kind in (Kind.SINGLE, Kind.WORD, Kind.TEXT)
        and has_separator
        and not heading.group
        and asks_for_several(heading)
    ):
        return Kind.MULTIPLE
    return kind


def _sample_answers(column: Column) -> dict[str, int]:
    step = max(1, len(column.codes) // SAMPLE_ROWS)
    return column.take(np.arange(0, len(column.codes), step)).answered()


def _about_the_response(title: str, counts: Mapping[str, int]) -> Kind | None:
    """The kind of a column that is not an answer."""
    total = sum(counts.values())
    varied = len(counts) >= 0.5 * total
    if _share(counts, DATE.fullmatch) > 0.8 or (
        TIME_TITLE.fullmatch(title) and _share(counts, SPREADSHEET_DAY.fullmatch) > 0.8
    ):
        return Kind.TIMESTAMP
    if TOOL_TITLE.fullmatch(title) or (
        LANGUAGE_TITLE.fullmatch(title) and _share(counts, re.compile(r"\w\w(-\w+)?").fullmatch) > 0.9
    ):
        return Kind.METADATA
    if CONTACT_TITLE.fullmatch(title) and list(counts) == ["anonymous"]:  # Microsoft Forms, with no sign-in
        return Kind.CONTACT
    if ID_TITLE.fullmatch(title) and varied:
        return Kind.ID
    if (CONTACT_TITLE.fullmatch(title) and (varied or len(counts) > 30)) or _share(counts, CONTACT.fullmatch) > 0.7:
        return Kind.CONTACT
    return Kind.ID if len(counts) == total >= 10 and _are_serials(list(counts)) else None


def _share(counts: Mapping[str, int], test: Callable[[str], object]) -> float:
    some = dict(islice(counts.items(), 300))
    return sum(rows for text, rows in some.items() if len(text) < 200 and test(text)) / max(1, sum(some.values()))


def _are_serials(texts: list[str]) -> bool:
    """Numbers that count up, or codes of one length."""
    numbers = parse_numbers(texts).values
    steps = np.diff(numbers)
    is_long = numbers[0] <= 1 or len(numbers) >= 100  # A few sorted ages also count up.
    if is_long and (steps > 0).all() and (numbers % 1 == 0).all() and np.mean(steps == steps.min()) > 0.6:
        return True
    codes = all(re.fullmatch(r"(?=.*\d)\w[\w-]+", text) for text in texts)
    return codes and (bool(np.isnan(numbers).all()) or (len(set(map(len, texts))) == 1 and len(texts[0]) >= 8))


def _question(title: str, counts: Mapping[str, int], file_mark: str, meanings: Meanings | None) -> Kind:
    if not counts:
        return Kind.TEXT
    if _has_leading_zeros(counts):
        return Kind.SINGLE if len(counts) <= MAX_CODE_OPTIONS else Kind.TEXT
    rows = np.array(list(counts.values()))
    numbers = parse_numbers(list(counts), file_mark).values
    known = ~np.isnan(numbers)
    if (
        rows[known].sum() >= 0.9 * rows.sum()
        and not _are_listed_codes(counts)
        and (known.all() or not scale_order(counts))
    ):
        return _numeric(np.unique(numbers[known]))
    if find_separator(counts):
        return Kind.MULTIPLE
    return Kind.SCALE if scale_order(counts) else _verbal(title, counts, meanings)


def _has_leading_zeros(counts: Mapping[str, int]) -> bool:
    """Codes such as the postcode 02134 are not quantities, and would lose a digit as numbers."""
    lengths = {len(text) for text in counts if re.fullmatch(r"0\d{3,}", text)}
    return bool(lengths) and _share(counts, lambda text: text.isdecimal() and len(text) in lengths) > 0.9


def _are_listed_codes(counts: Mapping[str, int]) -> bool:
    """ "1,3" is a number, unless others in its column read "1,2,4"."""
    return any(re.fullmatch(r"\d\d?(,\d\d?){2,}", text) for text in counts)


def _numeric(values: np.ndarray) -> Kind:
    if len(values) <= 2:
        return Kind.SINGLE
    is_rating = (values % 1 == 0).all() and values[0] >= -5 and values[-1] <= 10
    return Kind.SCALE if is_rating else Kind.NUMBER


def _verbal(title: str, counts: Mapping[str, int], meanings: Meanings | None) -> Kind:
    answers: Counter[str] = Counter()
    for text, rows in counts.items():
        answers[answer_key(text)] += rows
    total = answers.total()
    once = sum(rows == 1 for rows in answers.values()) / total
    short = sum(rows for key, rows in answers.items() if len(key) <= 30 and key.count(" ") < 4) >= 0.8 * total
    if meanings and short and len(answers) > 2:
        matches = meanings.match(answers)
        matched = sum(answers[word] for word, match in matches.items() if match.concept is not None) / total
        if matched >= (0.4 if len(answers) > 20 else 0.75):
            return Kind.WORD
    if (once > 0.5 and (total >= 20 or not short)) or (WRITE_IN_TITLE.fullmatch(title) and once > 0.2):
        return Kind.TEXT
    return Kind.WORD if short and len(answers) > 20 else Kind.SINGLE
