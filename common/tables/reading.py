"""Rows of text from a CSV, TSV or xlsx file, gzipped or not."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path

from common import values
from common.decoding import decode_text
from common.errors import InputError
from common.files import read_input
from common.tables.workbook import WorkbookReport, is_workbook, workbook_rows

MAX_BYTES = 512 * 2**20
MAX_COLUMNS = 5_000
MAX_HELD_ROWS, MAX_HELD_CELLS = 2**20, 10_000_000  # in memory, a tiny row takes many times its bytes
SEPARATORS = ",;\t|"
SAMPLE_CHARACTERS = 100_000
SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n', re.IGNORECASE)


def read_rows(
    path: str | Path,
    max_bytes: int = MAX_BYTES,
    separators: str = SEPARATORS,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    report: WorkbookReport | None = None,
) -> list[list[str]]:
    """Every row of the file. Rows may differ in length, and empty ones are kept so that row numbers stay true."""
    rows, cells = [], 0
    for row in iter_rows(path, max_bytes, separators, encoding=encoding, sheet=sheet, report=report):
        rows.append(row)
        cells += len(row)
        if len(rows) > MAX_HELD_ROWS or cells > MAX_HELD_CELLS:
            limit = f"{MAX_HELD_ROWS:,} rows or {MAX_HELD_CELLS:,} cells"
            raise InputError(f"{Path(path).name}: there are more than the limit of {limit}.")
    return rows


def iter_rows(
    path: str | Path,
    max_bytes: int = MAX_BYTES,
    separators: str = SEPARATORS,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    report: WorkbookReport | None = None,
) -> Iterator[list[str]]:
    """`read_rows`, one row at a time."""
    name = Path(path).name
    content = read_input(path, max_bytes)
    if is_workbook(content):
        rows = workbook_rows(content, name, max_bytes, sheet, report or WorkbookReport())
    elif sheet:
        raise InputError(f"{name}: this is not a workbook, so it has no sheet {sheet!r}.")
    else:
        rows = _text_rows(content, name, separators, encoding)
    del content
    for number, row in enumerate(rows, start=1):
        if len(row) > MAX_COLUMNS:
            raise InputError(f"{name}, row {number}: there are more than the limit of {MAX_COLUMNS:,} columns.")
        yield row


def _text_rows(content: bytes, name: str, separators: str, encoding: str | None) -> Iterator[list[str]]:
    with values.at(name):
        text = decode_text(content, encoding)
    sample = text[:SAMPLE_CHARACTERS]
    hint = SEPARATOR_HINT.match(sample)
    separator = hint[1] if hint else max(separators, key=lambda candidate: _regularity(sample, candidate))
    content = text.encode()
    del text
    # Many programs write TSV without quoting, so a cell there may start with a literal quotation mark.
    is_strict = separator != "\t" or _is_well_quoted(content, separator)
    reader = csv.reader(_open_lines(content), delimiter=separator, skipinitialspace=True, strict=is_strict)
    start = 1
    try:
        for row in reader:
            if not is_strict and reader.line_num > start and any("\t" in cell for cell in row):
                raise csv.Error("it is not closed in its row")
            yield [] if hint and start == 1 else row
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {start}: a quotation mark is out of place or a cell is too long ({error})."
        ) from error


def _open_lines(content: bytes) -> io.TextIOWrapper:
    """A wrapper decodes as it goes; StringIO would hold four bytes a character."""
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")


def _is_well_quoted(content: bytes, separator: str) -> bool:
    if b'"' in content:
        try:
            deque(csv.reader(_open_lines(content), delimiter=separator, skipinitialspace=True, strict=True), maxlen=0)
        except csv.Error:
            return False
    return True


def _regularity(sample: str, separator: str) -> tuple[float, int]:
    """The share of rows that this separator cuts to one width, and that width. Titles and notes do not sway it."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    widths = [len(row) for row in reader if any(row)]
    commonest = Counter(width for width in widths if width > 1).most_common(1)
    if not commonest or commonest[0][0] not in widths[:20]:
        return 0, 0
    width, rows = commonest[0]
    return round(rows / len(widths), 1), width
