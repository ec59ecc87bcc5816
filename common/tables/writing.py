"""CSV and xlsx files in which people's text stays text when a spreadsheet opens them."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import IO

from common.errors import InputError

Cell = str | int | float | None

XLSX_MAX_ROWS, XLSX_MAX_COLUMNS = 1_048_576, 16_384
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
PLAIN_NUMBER = re.compile(r"[+-][\d.,]*")


def as_text(cell: Cell) -> Cell:
    """Put an apostrophe before what a spreadsheet would run as a formula. Signed numbers are left alone."""
    if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) and not PLAIN_NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def as_typed(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and as_text(cell[1:]) == cell else cell


def write_csv(stream: IO[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write to a text stream opened with `newline=""`. Excel needs the encoding "utf-8-sig"."""
    csv.writer(stream).writerows(map(as_text, row) for row in rows)


def write_xlsx(stream: IO[bytes], rows: Iterable[Sequence[Cell]]) -> None:
    """Write one sheet, a row at a time. The first row is the header."""
    import xlsxwriter

    with xlsxwriter.Workbook(stream, {"constant_memory": True, "nan_inf_to_errors": True, "use_zip64": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True})
        for number, row in enumerate(rows):
            if number == XLSX_MAX_ROWS or len(row) > XLSX_MAX_COLUMNS:
                raise InputError("There is more here than an xlsx sheet can hold. Export CSV instead.")
            for column, cell in enumerate(row):
                if isinstance(cell, int | float):
                    sheet.write_number(number, column, cell)
                elif cell:
                    sheet.write_string(number, column, cell, None if number else bold)
