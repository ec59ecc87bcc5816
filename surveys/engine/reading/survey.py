"""Reading a survey file into typed, tidy columns."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from rapidfuzz import process

from common.errors import Choice, InputError
from common.tables.workbook import NumericCell
from common.tables.writing import as_typed
from surveys.engine.columns import Column, answer_key, is_missing
from surveys.engine.kinds import CLUSTERED_KINDS, QUESTION_KINDS, Answer, Kind, answer_text
from surveys.engine.matching import Meanings
from surveys.engine.reading.boxes import join_boxes, label_prefixed_boxes
from surveys.engine.reading.choices import classify_commas, split_at_spaces
from surveys.engine.reading.dates import find_date_evidence
from surveys.engine.reading.detection import detect_question_kind, detect_response_kind
from surveys.engine.reading.headers import Heading
from surveys.engine.reading.missing import find_missing_codes
from surveys.engine.reading.normalising import ColumnNormaliser, describe_answers, is_ranking, split_ranking
from surveys.engine.reading.numbers import decimal_mark
from surveys.engine.reading.options import Ambiguity, ReadOptions
from surveys.engine.reading.sheet import Sheet, read_sheet
from surveys.engine.reading.tools import QUALTRICS, TAGVINE, XFORM_TOOLS

SAMPLE_LEVELS = 200
QUALTRICS_TEST_STATUSES = {"survey preview", "survey test", "spam", "1", "2", "8"}


@dataclass(frozen=True)
class SurveyFile:
    """A caller must have the `ambiguities` settled for the columns that it uses."""

    sheet: Sheet
    columns: list[Column]
    ambiguities: Sequence[Ambiguity] = ()
    missing_codes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by title, whether blanked or kept

    @property
    def questions(self) -> int:
        """A grid counts once."""
        return len({column.group or column.title for column in self.columns if column.kind in QUESTION_KINDS})

    def find_columns(self, name: str) -> list[Column]:
        """The column with this title or code, or all those of the grid with this title."""
        headings = {heading.title: heading for heading in self.sheet.headings}
        return [column for column in self.columns if answer_key(name) in _get_names(column, headings.get(column.title))]

    def named(self, name: str) -> list[Column]:
        """`find_columns`, which raises `InputError` if there are none."""
        if columns := self.find_columns(name):
            return columns
        nearest = process.extractOne(name, [column.title for column in self.columns], processor=answer_key)
        raise InputError(f"there is no column “{name}”." + (f" Did you mean “{nearest[0]}”?" if nearest else ""))


def read_survey(
    path: str | Path,
    meanings: Meanings | None = None,
    kinds: Mapping[str, Kind] | None = None,
    options: ReadOptions | None = None,
) -> SurveyFile:
    """`kinds` overrides detection, by the answer key of a column's title."""
    options = options or ReadOptions()
    sheet = read_sheet(path, options)
    return _SurveyReader(sheet, meanings, kinds or {}, options).read_columns()


def _get_names(column: Column, heading: Heading | None) -> list[str]:
    """The answer keys by which the column can be named, the most exact first."""
    return [answer_key(name) for name in (column.title, heading and heading.code, column.group) if name]


class _SurveyReader:
    def __init__(
        self, sheet: Sheet, meanings: Meanings | None, kinds: Mapping[str, Kind], options: ReadOptions
    ) -> None:
        self.sheet, self.meanings, self.kinds, self.options = sheet, meanings, kinds, options
        self.headings = {heading.title: heading for heading in sheet.headings}
        self.trimmed = [column.map(self._trim_cell) for column in sheet.columns]
        self.normaliser = ColumnNormaliser(options, self._find_decimal_mark(), self._find_date_order())
        self.joined_titles: set[str] = set()
        self.missing_codes: dict[str, Sequence[str]] = {}

    def read_columns(self) -> SurveyFile:
        separate = {
            heading.title
            for heading, column in zip(self.sheet.headings, self.trimmed, strict=True)
            if any(name in self.options.separate_columns for name in _get_names(replace(column, group=""), heading))
        }
        # A separate column that is given another kind keeps its cells, even if they look like ticks.
        fixed = {title for title in separate if self.kinds.get(answer_key(title), Kind.MULTIPLE) != Kind.MULTIPLE}
        boxes = list(map(self._blank_unanswered_boxes, self.trimmed))
        originals = {column.title: column for column in self.trimmed}
        columns = []
        joined = join_boxes(self.sheet.headings, boxes, self.sheet.tool, separate)
        self.joined_titles = {column.title for column in joined if column.options}
        for column in joined:
            is_joined = column.kind in (Kind.MULTIPLE, Kind.TEXT) and column.title not in fixed
            columns += self._read_column(column if is_joined else originals[column.title])
        notes = [*self.sheet.notes, *self._describe_blanks(columns), *self._describe_test_responses()]
        ambiguities = [*self.sheet.ambiguities, *self.normaliser.ambiguities]
        sheet = replace(self.sheet, headings=label_prefixed_boxes(self.sheet.headings, joined), notes=notes)
        return SurveyFile(sheet, columns, ambiguities, self.missing_codes)

    def _trim_cell(self, cell: Answer) -> Answer:
        if isinstance(cell, NumericCell):
            return cell
        text = answer_text(cell).replace("\0", "").strip()
        return as_typed(text) if self.sheet.tool == TAGVINE else text

    def _find_decimal_mark(self) -> str:
        """The mark that all the answers show. A tool's own columns say nothing of how respondents typed."""
        texts: list[str] = []
        for heading, column in zip(self.sheet.headings, self.trimmed, strict=True):
            sample = [answer_text(level) for level in column.levels[:SAMPLE_LEVELS]]
            if not heading.kind and classify_commas(sample, heading) == "decimals":
                texts += sample
        if self.sheet.tool in (TAGVINE, *XFORM_TOOLS) and not any(re.fullmatch(r"[\d.-]+,\d+", t) for t in texts):
            return "."
        return decimal_mark(texts)

    def _find_date_order(self) -> str:
        evidence = [find_date_evidence(list(map(answer_text, c.levels[:SAMPLE_LEVELS]))) for c in self.trimmed]
        orders = {order for one in evidence for order in one.required_orders}
        return orders.pop() if len(orders) == 1 else ""

    def _blank_unanswered_boxes(self, column: Column) -> Column:
        if self.sheet.tool == QUALTRICS and column.group and "-99" in column.levels:
            return column.map(lambda answer: "" if answer == "-99" else answer)
        return column

    def _read_column(self, column: Column) -> list[Column]:
        heading = self.headings.get(column.title) or Heading(column.title)
        # The write-in beside a multiple choice does not take that question's kind.
        names = _get_names(replace(column, group="") if column.group in self.joined_titles else column, heading)
        given = next((self.kinds[name] for name in names if name in self.kinds), None)
        column = replace(column, kind=given or column.kind or detect_response_kind(column))
        if not column.options and (column.kind is None or column.kind in QUESTION_KINDS):
            column = self._blank_missing_codes(column, any(name in self.options.keep_codes for name in names))
            if self.sheet.tool in XFORM_TOOLS and column.kind in (None, Kind.MULTIPLE):
                column = split_at_spaces(column)
        if column.kind is None:
            column = replace(column, kind=self._detect_kind(column, heading))
        column = self.normaliser.normalise(column, names)
        if column.kind == Kind.MULTIPLE and not given and is_ranking(column):
            return [part for rank_column in split_ranking(column) for part in self._read_column(rank_column)]
        return [column]

    def _detect_kind(self, column: Column, heading: Heading) -> Kind:
        texts = list(map(answer_text, column.levels))
        commas = classify_commas(texts, heading) or {".": "ticks", ",": "decimals"}.get(self.normaliser.file_mark)
        if not commas:
            text = next(text for text in texts if "," in text)
            first, second = text.split(",")
            choices = [
                Choice("ticks", "Ticked options", f"{text} is options {first} and {second}"),
                Choice("decimals", "Decimal numbers", f"{text} is {first}.{second}"),
            ]
            self.normaliser.add_ambiguity("commas", column, f"“{text}” may be two ticks or one number.", choices)
        if (commas or self.options.commas) == "ticks":
            return Kind.MULTIPLE
        return detect_question_kind(column, heading, self.normaliser.decimal_mark, self.meanings)

    def _blank_missing_codes(self, column: Column, keeps_codes: bool) -> Column:
        codes = find_missing_codes(column, self.normaliser.decimal_mark, self.sheet.tool == QUALTRICS)
        if self.sheet.tool == TAGVINE or not (codes.certain or codes.possible):
            return column
        self.missing_codes[column.title] = [*codes.certain, *codes.possible]
        if keeps_codes:
            return column
        if codes.possible:
            listed = ", ".join(codes.possible)
            choices = [Choice("blank", "No answer", f"{listed}: blank"), Choice("keep", "Answers", f"{listed}: kept")]
            message = f"{listed} stands apart from the other numbers, and may be a code for no answer."
            self.normaliser.add_ambiguity("missing_codes", column, message, choices)
        blanked = [*codes.certain, *(codes.possible if self.options.missing_codes == "blank" else ())]
        if not blanked:
            return column
        counts = column.answered()
        listed = describe_answers({text: counts[text] for text in blanked})
        column = column.noted(f"Codes for no answer are read as blank: {listed}.")
        return column.map(lambda answer: "" if answer in blanked else answer)

    def _describe_blanks(self, columns: Sequence[Column]) -> list[str]:
        counts: Counter[str] = Counter()
        for column in columns:
            if column.kind in CLUSTERED_KINDS:
                for level, rows in zip(column.levels, column.counts().tolist(), strict=True):
                    if level and is_missing(level):
                        counts[answer_text(level)] += rows
        return [f"These cells count as blank: {describe_answers(counts)}."] if counts else []

    def _describe_test_responses(self) -> list[str]:
        for heading, column in zip(self.sheet.headings, self.trimmed, strict=True):
            if self.sheet.tool == QUALTRICS and heading.code.lower() == "status":
                statuses = column.answered()
                if count := sum(rows for text, rows in statuses.items() if text.lower() in QUALTRICS_TEST_STATUSES):
                    return [f"Rows that Qualtrics marks as previews, tests or spam are included: {count:,}."]
        return []
