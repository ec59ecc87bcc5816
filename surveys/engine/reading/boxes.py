"""Joining the columns of a multiple choice that an export has spread out, one for each box."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from surveys.engine.columns import Column, answer_key, encode, is_missing
from surveys.engine.kinds import Answer, Kind, answer_text
from surveys.engine.reading.headers import Heading
from surveys.engine.reading.tools import QUALTRICS, SURVEYMONKEY, TAGVINE, XFORM_TOOLS

TICK_MARKS = {"x", "✓", "✔", "☑", "✅", "checked", "selected"}
YES = {"yes", "y", "oui", "ja", "sí", "si", "sì", "sim", "1", "1.0", "1,0", "true", "ใช่", "はい", *TICK_MARKS}
NO = {"no", "n", "non", "nein", "nee", "não", "0", "0.0", "0,0", "false", "unchecked", "not selected", "ไม่ใช่", "いいえ"}
OTHER = re.compile(r"others?|autres?|otr[oa]s?|outr[oa]s?|sonstiges|andere|อื่น ?ๆ|その他")
BLANK, UNTICKED, TICKED = 0, 1, 2
UNLISTED = "\0"  # stands for the answers of a column that cannot be a box; no cell or heading contains it
BOX_SEPARATOR = " / "
MAX_LEVELS = 12
MAX_TITLE_LENGTH = 200


@dataclass(frozen=True)
class Candidate:
    """A column that may be a box. `keys` has the answer key of each level, or "" for a blank."""

    index: int
    heading: Heading
    column: Column
    keys: list[str] | None  # None if the column is the tool's own, or has too many levels

    @property
    def answer_keys(self) -> set[str]:
        return {UNLISTED} if self.keys is None else set(self.keys) - {""}

    def get_states(self, ticks: Collection[str]) -> np.ndarray | None:
        """The state of each row, or None if some answer is neither in `ticks` nor a "no"."""
        if self.keys is None or not self.answer_keys <= {*ticks, *NO}:
            return None
        states = [TICKED if key in ticks else UNTICKED if key else BLANK for key in self.keys]
        return np.array(states, np.int8)[self.column.codes]

    def get_filled_states(self) -> np.ndarray:
        """The state of each row, where any answer is a tick and a blank is none."""
        return np.array([TICKED if key else UNTICKED for key in self.keys or ()], np.int8)[self.column.codes]


# The indexes of the columns to replace, and the column that replaces them.
Replacement = tuple[list[int], Column]


def join_boxes(
    headings: Sequence[Heading], columns: Sequence[Column], tool: str, separate_titles: Collection[str]
) -> list[Column]:
    """The columns, with each set of boxes as one. Those named in `separate_titles` are left as they are."""
    remaining = {
        index: _build_candidate(index, heading, column)
        for index, (heading, column) in enumerate(zip(headings, columns, strict=True))
    }
    result = dict(enumerate(columns))
    titles = {column.title for column in columns}
    for find in (_find_grouped_boxes, _find_prefixed_boxes, _find_ungrouped_boxes):
        for indexes, joined in list(find(list(remaining.values()), tool, separate_titles)):
            for index in indexes:
                del remaining[index]
                titles.discard(result.pop(index).title)
            title, suffix = joined.title, 1
            while title in titles:
                title = f"{joined.title} ({(suffix := suffix + 1)})"
            titles.add(title)
            result[indexes[0]] = replace(joined, key=title, title=title, group=joined.group and title)
    return [result[index] for index in sorted(result)]


def label_prefixed_boxes(headings: Sequence[Heading], columns: Sequence[Column]) -> list[Heading]:
    """The headings, with `part` set on each `Came by/Bus` that is a box of one of the joined `columns`."""
    parts = {f"{column.title}/{option}": option for column in columns for option in column.options}
    return [replace(heading, part=parts.get(heading.label, heading.part)) for heading in headings]


def _build_candidate(index: int, heading: Heading, column: Column) -> Candidate:
    if len(column.levels) > MAX_LEVELS or heading.kind:
        return Candidate(index, heading, column, None)
    keys = [answer_key(answer_text(level)) for level in column.levels]
    label = answer_key(heading.box_label)  # a box may be labelled "N/A"
    return Candidate(index, heading, column, ["" if is_missing(key) and key != label else key for key in keys])


def _find_grouped_boxes(candidates: list[Candidate], tool: str, separate: Collection[str]) -> Iterator[Replacement]:
    """Columns under one question, as in `Came by [Bus]`."""
    members = (one for one in candidates if not one.heading.is_typed and one.column.title not in separate)
    for group, run in groupby(members, key=lambda one: one.heading.group):
        if group and (boxes := _read_boxes([(one.heading.part, one) for one in run])):
            yield [box.index for box, _ in boxes.values()], _build_multiple_choice(group, boxes)


def _find_prefixed_boxes(candidates: list[Candidate], tool: str, separate: Collection[str]) -> Iterator[Replacement]:
    """XForm tools write `Came by/Bus` columns, usually after a `Came by` column that repeats them as one text."""
    runs: list[tuple[str, Candidate | None, list[Candidate]]] = []
    previous = None
    for one in candidates:
        label = one.heading.label
        if runs and runs[-1][2][-1] is previous and label.startswith(f"{runs[-1][0]}/"):
            runs[-1][2].append(one)
        elif previous and previous.heading.label and label.startswith(f"{previous.heading.label}/"):
            runs.append((previous.heading.label, previous, [one]))
        elif tool in XFORM_TOOLS and "/" in label and one.keys is not None and one.answer_keys <= {"0", "1"}:
            runs.append((label.rpartition("/")[0], None, [one]))
        previous = one
    for prefix, summary, run in runs:
        members = [(one.heading.label[len(prefix) + 1 :], one) for one in run if one.column.title not in separate]
        if boxes := _read_boxes(members):
            indexes = [box.index for box, _ in boxes.values()]
            title = summary.column.title if summary else prefix
            yield [summary.index, *indexes] if summary else indexes, _build_multiple_choice(title, boxes)


def _find_ungrouped_boxes(candidates: list[Candidate], tool: str, separate: Collection[str]) -> Iterator[Replacement]:
    """Columns that hold their own heading, or a tick mark, or else a blank. Typeform omits their question."""
    for run, following in _find_tick_runs(candidates, tool, separate):
        boxes = {one.heading.box_label: (one, one.get_filled_states()) for one in run}
        table = np.stack([states for _, states in boxes.values()])
        # Without this evidence, "yes" or a blank may be a question that the others did not reach.
        if not (table != table[0]).any() and not all(map(_holds_tick_marks, run)):
            continue
        if len(run) == 1 and (table == TICKED).all():
            continue
        title = run[0].column.title if len(run) == 1 else BOX_SEPARATOR.join(boxes)[:MAX_TITLE_LENGTH]
        yield [one.index for one in run], _build_multiple_choice(title, boxes)
        if following and OTHER.fullmatch(answer_key(following.heading.label)) and not _holds_tick_marks(following):
            yield [following.index], replace(following.column, kind=Kind.TEXT)


def _find_tick_runs(
    candidates: list[Candidate], tool: str, separate: Collection[str]
) -> Iterator[tuple[list[Candidate], Candidate | None]]:
    """Each run of adjacent boxes, with the column that ends it. A box that nobody ticked counts between two others."""
    run: list[Candidate] = []
    unticked: list[Candidate] = []
    labels: set[str] = set()
    for one in candidates:
        label = answer_key(one.heading.box_label)
        holds_yes = len(one.answer_keys) == 1 and one.answer_keys <= YES and "" in (one.keys or ())
        is_box = _holds_tick_marks(one) or (holds_yes and tool not in (QUALTRICS, SURVEYMONKEY, TAGVINE))
        if is_box and (one.column.title in separate or one.heading.group):
            yield [one], None
            continue
        if run and not (one.answer_keys or OTHER.fullmatch(label) or label.endswith(("?", ":")) or label in labels):
            unticked.append(one)
            labels.add(label)
            continue
        if run and (not is_box or label in labels):
            yield run, None if unticked or is_box else one
            run, unticked, labels = [], [], set()
        if is_box:
            run += [*unticked, one]
            unticked = []
            labels.add(label)
    if run:
        yield run, None


def _holds_tick_marks(one: Candidate) -> bool:
    keys = one.answer_keys
    return keys == {answer_key(one.heading.box_label)} or (bool(keys) and keys <= TICK_MARKS and "" in (one.keys or ()))


def _read_boxes(members: list[tuple[str, Candidate]]) -> dict[str, tuple[Candidate, np.ndarray]]:
    """The states of the members by label, or nothing if they are not boxes. One member may hold other answers."""
    own_codes = [one.answer_keys for _, one in members if one.answer_keys - {"0"}]
    codes = {code for keys in own_codes for code in keys - {"0"}}
    # A numeric export writes each box's own code.
    is_coded = len(codes) == len(own_codes) > 2 and all(len(keys - {"0"}) == 1 for keys in own_codes)
    ticks = YES | {code for code in codes if code.isdecimal()} if is_coded else YES
    read = [(label, one, one.get_states({answer_key(label), *ticks})) for label, one in members]
    boxes = {label: (one, states) for label, one, states in read if states is not None}
    if len(boxes) < max(2, len(members) - 1) or len({label for label, _ in members}) < len(members):
        return {}
    table = np.stack([states for _, states in boxes.values()])
    is_empty = np.stack(
        [np.array([not level for level in one.column.levels])[one.column.codes] for one, _ in boxes.values()]
    )
    # In a yes/no grid people skip single rows, and a skipped row is not a "no".
    has_skipped_rows = (is_empty.any(axis=0) & (table == UNTICKED).any(axis=0)).any()
    is_constant_grid = is_coded and not (table != table[0]).any()
    return boxes if (table == TICKED).any() and not has_skipped_rows and not is_constant_grid else {}


def _build_multiple_choice(title: str, boxes: dict[str, tuple[Candidate, np.ndarray]]) -> Column:
    codes, patterns = encode(map(bytes, np.stack([states for _, states in boxes.values()], axis=1)))
    levels: list[Answer] = [
        tuple(part for part, state in zip(boxes, pattern, strict=True) if state == TICKED) if any(pattern) else ""
        for pattern in patterns
    ]
    return Column(title, title, codes, levels, Kind.MULTIPLE, list(boxes), title).map(lambda answer: answer)
