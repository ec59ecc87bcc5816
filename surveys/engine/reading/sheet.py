"""Finding the table in a file: below any title, under one to three header rows, above any totals."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from common.errors import Choice, InputError
from common.tables import iter_rows
from common.tables.workbook import WorkbookReport
from surveys.engine.columns import Coder, Column
from surveys.engine.reading.extra_rows import classify_first_row, count_title_rows, get_footer_label, is_dash_row
from surveys.engine.reading.headers import Heading, header_rows, read_headings
from surveys.engine.reading.options import Ambiguity, ReadOptions

MAX_RESPONDENTS = 5_000_000
MAX_CELLS = 100_000_000
HEAD_ROWS = 60
MAX_FOOTER_ROWS = 10
CHUNK_CELLS = 20_000
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    """The file's own columns, with their cells as they were written."""

    tool: str
    headings: list[Heading]
    columns: list[Column]
    notes: list[str]
    ambiguities: Sequence[Ambiguity] = ()

    def __len__(self) -> int:
        return len(self.columns[0].codes)

    @property
    def added_titles(self) -> set[str]:
        return {heading.title for heading in self.headings if heading.is_added}


def read_sheet(path: str | Path, options: ReadOptions) -> Sheet:
    name, workbook = Path(path).name, WorkbookReport()
    cells = iter_rows(path, encoding=options.encoding or None, sheet=options.sheet or None, report=workbook)
    rows = ((number, row) for number, row in enumerate(cells, start=1) if "".join(row).strip())
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise InputError(f"{name}: the file is empty.")
    titles = count_title_rows([row for _, row in head])
    head = head[titles:]
    notes = [f"Row {head[0][0]} is taken as the header, and what stands above it as a title."] if titles else []
    tool, height = header_rows([row for _, row in head])
    width = max(len(row) for _, row in head[:height])
    raw_header, head_body = [row for _, row in head[:height]], head[height:]
    header = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in raw_header]
    if width > 1 and sum(map(_is_number, header[0])) > width / 2 and not _counts_up(header[0]):
        raise InputError(f"{name}, row {head[0][0]}: these look like answers. Add a header row that names the columns.")
    ambiguities = _drop_label_rows(head_body, options, notes)
    if _are_all_boxes(raw_header[0], [row for _, row in head_body]):
        raw_header = []
    body = _drop_footer(_iter_answer_rows(chain(head_body, rows), raw_header, width, name, notes), head_body, notes)
    columns = _columns(body, read_headings(tool, header), name)
    if not len(columns[0][1].codes):
        raise InputError(f"{name}: there are no answers below the header.")
    if len(workbook.sheets) > 1:
        ambiguities.insert(0, Ambiguity("sheet", "Several sheets hold data.", workbook.sheets, value=workbook.sheet))
    named = [(h, c) for h, c in columns if h.named or any(str(level).strip() for level in c.levels)]
    return Sheet(tool, [h for h, _ in named], [column for _, column in named], workbook.notes + notes, ambiguities)


def _drop_label_rows(rows: list[Row], options: ReadOptions, notes: list[str]) -> list[Ambiguity]:
    """Remove from the start of `rows` those that hold units or labels."""
    if len(rows) > 1 and is_dash_row(rows[0][1]):
        notes.append(f"Row {rows.pop(0)[0]} holds only dashes, not answers, and was left out.")
    detected = classify_first_row([row for _, row in rows])
    choice = options.first_row or detected
    if not rows or detected == choice == "answers":
        return []
    number, row = rows[0]
    preview = ", ".join(cell for cell in row if cell.strip())[:120]
    if choice == "labels":
        del rows[0]
        notes.append(f"Row {number} holds units or labels, not answers, and was left out.")
    choices = [Choice("labels", "Units or labels", f"leave out: {preview}"), Choice("answers", "A respondent")]
    return [Ambiguity("first_row", f"Row {number} may hold units or labels, or answers.", choices, value=choice)]


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d+([.,]\d+)?", cell))


def _counts_up(header: list[str]) -> bool:
    """Questions may be named 1, 2, 3."""
    numbers = [float(cell.replace(",", ".")) for cell in header if _is_number(cell)]
    return len(numbers) > 2 and numbers == sorted(set(numbers))


def _are_all_boxes(header: list[str], rows: list[list[str]]) -> bool:
    """Where each cell is its heading or a blank, a row equal to the header is a respondent who ticked every box."""
    return all(cell in ("", title) for row in rows for cell, title in zip(row, header, strict=False))


def _iter_answer_rows(
    rows: Iterator[Row], header: list[list[str]], width: int, name: str, notes: list[str]
) -> Iterator[Row]:
    """Rows of one width, without repeats of the header."""
    first_header_row = header[0] if header and width > 1 else None
    repeat_count, first_repeat, last_repeat = 0, 0, -1
    for number, row in rows:
        if row == first_header_row or (number == last_repeat + 1 and row in header):
            repeat_count, first_repeat, last_repeat = repeat_count + 1, first_repeat or number, number
            continue
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise InputError(
                    f"{name}, row {number}: there are {len(row)} cells, but the header has {width}. "
                    "Put quotation marks round answers that hold the separator."
                )
            row = row[:width] + [""] * (width - len(row))
        yield number, row
    if repeat_count:
        notes.append(f"Rows that repeat the header were left out: {repeat_count:,}, from row {first_repeat}.")


def _drop_footer(rows: Iterator[Row], head: list[Row], notes: list[str]) -> Iterator[list[str]]:
    tail = deque(islice(rows, MAX_FOOTER_ROWS))
    for row in rows:
        tail.append(row)
        yield tail.popleft()[1]
    footer_notes = []
    while len(tail) > 1:
        number, cells = tail[-1]
        earlier = [
            row for earlier_number, row in chain(head, tail) if earlier_number < number and len(row) >= len(cells)
        ]
        follows_gap = number - tail[0][0] >= len(tail)
        if not (label := get_footer_label(cells, earlier, follows_gap)):
            break
        footer_notes.append(f"Row {tail.pop()[0]} ({label}) is not a respondent, and was left out.")
    notes.extend(reversed(footer_notes))
    yield from (row for _, row in tail)


def _columns(rows: Iterator[list[str]], headings: list[Heading], name: str) -> list[tuple[Heading, Column]]:
    coders: list[Coder[str]] = [Coder() for _ in headings]
    total, most = 0, min(MAX_RESPONDENTS, MAX_CELLS // len(headings))
    while chunk := list(islice(rows, max(200, CHUNK_CELLS // len(headings)))):
        if (total := total + len(chunk)) > most:
            raise InputError(f"{name}: with {len(headings):,} columns, the limit is {most:,} respondents.")
        for coder, cells in zip(coders, zip(*chunk, strict=True), strict=True):
            coder.add(cells)
    return [
        (heading, Column(heading.title, heading.title, *coder.finish(), kind=heading.kind, group=heading.group))
        for heading, coder in zip(headings, coders, strict=True)
    ]
