"""Writing a column's numbers and dates one way, splitting its multiple choices, and listing its options."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import chain

from common.errors import Choice, InputError
from surveys.engine.columns import Column, answer_key, is_missing, usual_spellings
from surveys.engine.kinds import Kind, answer_text
from surveys.engine.options.identity import OptionIndex
from surveys.engine.reading.choices import as_multiple
from surveys.engine.reading.dates import find_date_evidence, parse_dates
from surveys.engine.reading.detection import is_weight_title
from surveys.engine.reading.numbers import number_text, parse_numbers
from surveys.engine.reading.options import DECIMAL_MARKS, SCALE_ORDER, Ambiguity, ReadOptions
from surveys.engine.reading.scales import NO_OPINION, scale_order

MAX_OPTIONS = 100
LISTED_ANSWERS = 5
DATE_ORDER_LABELS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}


@dataclass
class ColumnNormaliser:
    """`file_mark` and `file_date_order` are what the whole file shows, or "". Each call may add to `ambiguities`."""

    options: ReadOptions
    file_mark: str
    file_date_order: str
    ambiguities: list[Ambiguity] = field(default_factory=list)

    @property
    def decimal_mark(self) -> str:
        return DECIMAL_MARKS.get(self.options.decimal_mark, self.file_mark)

    def add_ambiguity(self, option: str, column: Column, message: str, choices: Sequence[Choice] = ()) -> None:
        self.ambiguities.append(Ambiguity(option, message, choices, column.title, getattr(self.options, option, "")))

    def normalise(self, column: Column, names: Sequence[str]) -> Column:
        """`names` are the keys by which `options` may refer to the column."""
        if column.kind == Kind.MULTIPLE:
            return _normalise_multiple_choice(column)
        if column.kind in (Kind.NUMBER, Kind.SCALE, Kind.SINGLE, Kind.ID):
            column = self._normalise_numbers(column.map(answer_text))
        elif column.kind == Kind.METADATA and is_weight_title(column.title) and _has_doubtful_number(column):
            return replace(self._normalise_numbers(replace(column, kind=Kind.NUMBER)), kind=Kind.METADATA)
        if column.kind == Kind.TIMESTAMP:
            return self._normalise_dates(column)
        if column.kind == Kind.SINGLE:
            return replace(column, options=_list_commonest(Counter(column.answered())))
        return self._order_scale(column, names) if column.kind == Kind.SCALE else column

    def _normalise_numbers(self, column: Column) -> Column:
        texts = list(map(answer_text, column.levels))
        is_number = column.kind == Kind.NUMBER
        if not is_number and not any(("." in text or "," in text) and text[-1].isdigit() for text in texts):
            return column
        numbers = parse_numbers(texts, self.decimal_mark)
        values = dict(zip(texts, numbers.values.tolist(), strict=True))
        others = [text for text, value in values.items() if math.isnan(value) and not is_missing(text)]
        if not is_number and len(others) > 1:
            return column
        if numbers.doubtful and not self.file_mark:
            if column.kind in (Kind.SINGLE, Kind.ID):  # only equality matters
                return column
            self._add_decimal_mark_ambiguity(column, numbers.doubtful)
        # Stored answers are parsed again, and "2 weeks" must not become 2 once the others have lost their "days".
        unit = f" {numbers.unit}" if numbers.has_other_units else ""
        written = {text: text if math.isnan(value) else number_text(value) + unit for text, value in values.items()}
        if others and is_number:
            counts = column.answered()
            listed = describe_answers({text: counts[text] for text in others})
            column = column.noted(f"Answers that are not numbers count as blank: {listed}.")
        return column.map(lambda answer: written[answer_text(answer)])

    def _add_decimal_mark_ambiguity(self, column: Column, text: str) -> None:
        choices = [
            Choice(name, f"Decimal {name}", f"{text} is {number_text(parse_numbers([text], mark).values.item())}")
            for name, mark in DECIMAL_MARKS.items()
        ]
        message = f"“{text}” may have a decimal mark or a thousands separator, and nothing in the file shows which."
        self.add_ambiguity("decimal_mark", column, message, choices)

    def _normalise_dates(self, column: Column) -> Column:
        texts = list(map(answer_text, column.levels))
        evidence = find_date_evidence(texts)
        file_order = "" if "ymd" in evidence.orders else self.file_date_order
        order = evidence.order or self.options.date_order or file_order
        if evidence.doubtful and not (evidence.order or file_order):
            text = evidence.doubtful
            choices = [
                Choice(one, DATE_ORDER_LABELS[one], f"{text} is {parse_dates([text], one)[0][:10]}")
                for one in evidence.orders
            ]
            self.add_ambiguity("date_order", column, f"No date shows the order of day and month in “{text}”.", choices)
        written = dict(zip(texts, parse_dates(texts, order or "dmy"), strict=True))
        return column.map(lambda answer: written[answer_text(answer)])

    def _order_scale(self, column: Column, names: Sequence[str]) -> Column:
        counts = column.answered()
        given = next((self.options.scale_orders[name] for name in names if name in self.options.scale_orders), None)
        steps = {key: text for key, text in usual_spellings(counts).items() if not NO_OPINION.fullmatch(key)}
        if given and steps and steps.keys().isdisjoint(map(answer_key, given)):
            raise InputError(f"The order of “{column.title[:60]}” has none of its answers: {describe_answers(counts)}.")
        own_scale = next((self.options.known_scales[name] for name in names if name in self.options.known_scales), None)
        known_steps, new_steps = _match_steps(list(steps.values()), own_scale or OptionIndex([]))
        options = (
            given
            or (not new_steps and known_steps)
            or scale_order(counts, min_steps=2)
            or _order_numbers(counts)
            or self._find_covering_scale(steps.keys())
        )
        if not options:
            options = known_steps + new_steps
            if len(options) > 1:
                self.add_ambiguity(SCALE_ORDER, column, "The order of this scale is not known.")
                return replace(column, options=options[:MAX_OPTIONS])
        keys = set(map(answer_key, options))
        if off_scale := {text: rows for text, rows in counts.items() if answer_key(text) not in keys}:
            column = column.noted(f"Answers off the scale count as blank: {describe_answers(off_scale)}.")
        return replace(column, options=list(options))

    def _find_covering_scale(self, keys: Set[str]) -> Sequence[str] | None:
        """The steps of another scale that has all of `keys`, as the rows of a grid do."""
        known = (_match_steps([], index)[0] for index in self.options.known_scales.values())
        scales = chain(self.options.scale_orders.values(), known)
        return next((scale for scale in scales if keys <= set(map(answer_key, scale))), None)


def _match_steps(answers: Sequence[str], scale: OptionIndex) -> tuple[list[str], list[str]]:
    """The steps of `scale`, spelled as `answers` spell them, and the answers that are not among its options."""
    answers_by_id = defaultdict(list)
    for answer in answers:
        answers_by_id[option.id if (option := scale.find_option(answer)) else None].append(answer)
    steps = [option for option in scale.options if not option.is_off_scale]
    return [text for step in steps for text in answers_by_id.get(step.id, [step.text])], answers_by_id[None]


def describe_answers(counts: Mapping[str, int]) -> str:
    """The commonest answers with their counts, and the count of the rest."""
    commonest = Counter(counts).most_common(LISTED_ANSWERS)
    remaining = sum(counts.values()) - sum(rows for _, rows in commonest)
    listed = ", ".join(f"“{' '.join(text[:40].split())}” ({rows:,})" for text, rows in commonest)
    return f"{listed} and {remaining:,} more" if remaining else listed


def validate_number_column(column: Column) -> None:
    """Raise `InputError` if a column that was corrected to a number would lose every answer."""
    counts = column.answered()
    if counts and all(map(math.isnan, parse_numbers(list(counts)).values.tolist())):
        raise InputError(
            f"“{column.title[:60]}” cannot be a number, as none of its answers is one: {describe_answers(counts)}. "
            "Ranges fit the type “scale”."
        )


def is_ranking(column: Column) -> bool:
    """Whether everyone lists every option of a multiple choice, in more than one order."""
    answers = [level for level in column.levels if isinstance(level, tuple)]
    return len(answers) > 1 and len(column.options) > 2 and all(set(one) == set(column.options) for one in answers)


def split_ranking(column: Column) -> list[Column]:
    """A grid with a row for each option, which holds its rank from 1."""

    def build_rank_column(option: str) -> Column:
        ranks = column.map(lambda answer: str(answer.index(option) + 1) if answer else "")
        title = f"{column.title} [{option}]"
        return Column(title, title, ranks.codes, ranks.levels, Kind.SCALE, group=column.title)

    return [build_rank_column(option) for option in sorted(column.options, key=answer_key)]


def _has_doubtful_number(column: Column) -> bool:
    return bool(parse_numbers(list(map(answer_text, column.levels))).doubtful)


def _normalise_multiple_choice(column: Column) -> Column:
    column = as_multiple(column)
    ticks = Counter(option for level in column.levels if isinstance(level, tuple) for option in level)
    if len(ticks) > MAX_OPTIONS:
        column = column.noted(f"Only the {MAX_OPTIONS} commonest of {len(ticks):,} options shape the segments.")
    options = column.options or _list_commonest(ticks)
    if not column.options and all(option.isdecimal() and len(option) < 10 for option in options):
        options = sorted(options, key=int)
    return replace(column, options=options)


def _list_commonest(counts: Counter[str]) -> list[str]:
    return list(usual_spellings(dict(counts.most_common(MAX_OPTIONS))).values())


def _order_numbers(counts: Mapping[str, int]) -> list[str] | None:
    """The numbers from low to high, unless words that could be steps take over a tenth of the answers."""
    values = dict(zip(counts, parse_numbers(list(counts)).values.tolist(), strict=True))
    words = [text for text in counts if math.isnan(values[text]) and not NO_OPINION.fullmatch(answer_key(text))]
    if sum(counts[text] for text in words) > 0.1 * sum(counts.values()):
        return None
    return sorted((text for text in counts if not math.isnan(values[text])), key=values.__getitem__)
