"""Rows that are not respondents: titles above the header, units or labels below it, and totals at the end."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse, zip_longest

from surveys.engine.columns import answer_key, is_missing
from surveys.engine.reading.dates import DATE
from surveys.engine.reading.headers import header_rows
from surveys.engine.reading.numbers import is_number
from surveys.engine.reading.scales import NO_OPINION

DASHES = re.compile(r"[:|]?[-–—=_]+[:|]?")
TOTAL = re.compile(r"(grand |sub)?totals?:?|sum|summe|gesamt|รวม|รวมทั้งหมด|合計|```", re.IGNORECASE)
STATISTIC = re.compile(r"(mean|average|avg|median|count|min|max|sd|std\.? ?dev\.?|เฉลี่ย|ค่าเฉลี่ย|平均):?", re.IGNORECASE)
FOOTNOTE = re.compile(r"(sources?|notes?|หมายเหตุ|ที่มา) ?:|(exported|generated|downloaded) |[*#©] ?\w", re.IGNORECASE)


def count_title_rows(rows: list[list[str]]) -> int:
    """How many rows stand above the header. A title, or a row of group names, fills few of the table's columns."""
    filled = [{index for index, cell in enumerate(row) if cell.strip()} for row in rows]
    for start, own in enumerate(filled[:-1]):
        width = len(set().union(*filled[start + 1 :]))
        tool, height = header_rows(rows[start:])
        if len(own) > 1 and (tool or height > 1):
            return start
        is_detail = len(own) == 2 < width and (
            rows[start][min(own)].strip().endswith(":") or is_number(rows[start][max(own)][:2])
        )
        if not (len(own) * 2 <= width or is_detail or rows[start][0].startswith("```")):
            return start
    return len(rows) - 1


def is_dash_row(row: Sequence[str]) -> bool:
    cells = [cell.strip() for cell in row if cell.strip()]
    return len(row) > 1 and all(map(DASHES.fullmatch, cells))


def classify_first_row(rows: list[list[str]]) -> str:
    """What the first of the rows below the header holds: "answers", "labels" such as units, or "" if it is unclear."""
    if len(rows) <= 2 or len(rows[0]) == 1:
        return "answers"
    roles: Counter[str] = Counter()
    for first, *rest in zip_longest(*rows, fillvalue=""):
        if not (is_missing(first) or DASHES.fullmatch(first.strip())):
            roles[_classify_first_cell(first.strip(), list(filterfalse(is_missing, rest)))] += 1
    if roles["answer"] or not roles["unit"]:
        return "answers"
    if roles.keys() == {"unit"}:
        return "labels"
    return "" if roles["unit"] > 1 or roles["label"] else "answers"


def _classify_first_cell(cell: str, answers: list[str]) -> str:
    """A "unit" is a word above numbers or dates. A "label" is otherwise unlike `answers`, and "text" may be either."""
    keys = set(map(answer_key, answers))
    if _is_quantity(cell) or answer_key(cell) in keys or NO_OPINION.fullmatch(answer_key(cell)):
        return "answer"
    if sum(map(_is_quantity, answers)) >= 0.9 * len(answers) > 0:
        return "label" if cell[0].isdigit() else "unit"
    return "label" if len(answers) >= 3 * len(keys) > 0 else "text"


def _is_quantity(cell: str) -> bool:
    return is_number(cell) or bool(DATE.fullmatch(cell.strip()))


def get_footer_label(row: Sequence[str], earlier_rows: Sequence[Sequence[str]], follows_gap: bool) -> str:
    """The label of a closing row of totals, statistics or notes, or "" if the row is a respondent."""
    (index, label), *others = [(index, cell.strip()) for index, cell in enumerate(row) if cell.strip()]
    if TOTAL.fullmatch(label):
        return label
    if STATISTIC.fullmatch(label) and others and all(is_number(cell) for _, cell in others):
        # "Average" is also a rating, and then it stands among other ratings.
        column = {answer_key(earlier[index]) for earlier in earlier_rows}
        is_rating = not column.isdisjoint({answer_key(label), "good", "poor", "excellent", "high", "low"})
        return "" if is_rating else label
    footnote = FOOTNOTE.match(label)
    return "a footnote" if footnote and follows_gap and not others and len(row) > 1 else ""
