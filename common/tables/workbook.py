"""Rows of text from a spreadsheet workbook."""

import datetime
import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from common.errors import AmbiguousInputError, Choice, InputError

ZIP_START, OLD_EXCEL_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
WORKBOOK_MEMBERS = {"[content_types].xml", "xl/workbook.xml", "content.xml"}
# The foreign keys by which KoboToolbox and ODK link the sheet of a repeat group to the main sheet.
PARENT_KEY_COLUMNS = {"_parent_index", "_parent_table_name", "PARENT_KEY"}


class NumericCell(str):
    """A fractional number that the workbook stores as a number. Its decimal mark is the point, in any locale."""

    __slots__ = ()


@dataclass
class WorkbookReport:
    """Filled in while rows are read: the selected sheet, all sheets with data, and what was left out."""

    sheet: str = ""
    sheets: list[Choice] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP_START, OLD_EXCEL_START))


def workbook_rows(
    content: bytes, name: str, max_bytes: int, sheet_name: str | None, report: WorkbookReport
) -> Iterator[list[str]]:
    """The rows of the sheet `sheet_name`, or else of the only visible sheet that holds a top-level table."""
    try:
        if content.startswith(ZIP_START):
            _check_archive(content, name, max_bytes)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = _select_sheet(book, name, sheet_name, report)
        if sheet is not None:
            yield from _fill_merged_cells(_iter_text_rows(sheet, report), sheet)
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(f"{name}: the workbook is damaged, too large or has a password ({error}).") from error


def _select_sheet(
    book: CalamineWorkbook, name: str, sheet_name: str | None, report: WorkbookReport
) -> CalamineSheet | None:
    hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
    sheets = {title: sheet for title in book.sheet_names if (sheet := _load_sheet(book, title)).height}
    headers = {title: _get_first_row(sheet) for title, sheet in sheets.items()}
    report.sheets = [
        Choice(
            title,
            f"{title} (hidden)" if title in hidden else title,
            f"{sheet.height:,} rows: {', '.join(headers[title])[:120]}",
        )
        for title, sheet in sheets.items()
    ]
    if sheet_name:
        candidates = [title for title in sheets if title.strip().casefold() == sheet_name.strip().casefold()]
        problem = f"there is no sheet {sheet_name!r} with data."
    elif not sheets:
        return None
    else:
        visible = [title for title in sheets if title not in hidden]
        # A sheet with one cell is a cover or a note.
        tables = [title for title in visible if sheets[title].height * sheets[title].width > 1] or visible
        candidates = [title for title in tables if PARENT_KEY_COLUMNS.isdisjoint(headers[title])] or tables
        problem = f"{len(sheets)} sheets hold data." if visible else "only hidden sheets hold data."
    if len(candidates) != 1:
        raise AmbiguousInputError(f"{name}: {problem} Choose the sheet to read.", "sheet", report.sheets)
    report.sheet = candidates[0]
    if others := [f"“{choice.label}”" for choice in report.sheets if choice.value != report.sheet]:
        report.notes.append(f"The sheet “{report.sheet}” was read. Sheets left out: {', '.join(others)}.")
    return sheets[report.sheet]


def _load_sheet(book: CalamineWorkbook, title: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(title, load_merged_cells=False)


def _get_first_row(sheet: CalamineSheet) -> list[str]:
    return [_format_cell(cell) for cell in next(filter(any, sheet.iter_rows()), []) if cell != ""]


def _iter_text_rows(sheet: CalamineSheet, report: WorkbookReport) -> Iterator[list[str]]:
    error_count, first_error = 0, ""
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for row_number, row in enumerate(rows, start=1):
        if CellError in set(map(type, row)):
            errors = [cell.value for cell in row if isinstance(cell, CellError)]
            error_count, first_error = error_count + len(errors), first_error or f"{errors[0]} in row {row_number}"
        yield [cell if isinstance(cell, str) else _format_cell(cell) for cell in row]
    if error_count:
        report.notes.append(f"Cells with a formula error, read as blank: {error_count:,}. The first is {first_error}.")


def _fill_merged_cells(rows: Iterator[list[str]], sheet: CalamineSheet) -> Iterator[list[str]]:
    """Repeat a vertically merged value in each of its rows. A row with no cell of its own stays empty."""
    try:
        merged_ranges = sheet.merged_cell_ranges
    except CalamineError:  # ODS
        merged_ranges = []
    column_offset = sheet.start[1] if sheet.start else 0
    ranges_by_top_row = defaultdict(list)
    for (top, left), (bottom, _) in merged_ranges:
        if bottom > top and 0 <= left - column_offset < sheet.width:
            ranges_by_top_row[top].append((left - column_offset, bottom))
    open_ranges: dict[int, tuple[str, int]] = {}
    for row_index, row in enumerate(rows):
        if open_ranges and any(row):
            open_ranges = {column: entry for column, entry in open_ranges.items() if entry[1] >= row_index}
            for column, (value, _) in open_ranges.items():
                row[column] = row[column] or value
        for column, bottom in ranges_by_top_row.get(row_index, ()):
            open_ranges[column] = row[column], bottom
        yield row


def _check_archive(content: bytes, name: str, max_bytes: int) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if WORKBOOK_MEMBERS.isdisjoint(map(str.lower, archive.namelist())):
            raise InputError(f"{name}: this is a zip archive, not a workbook. Unpack it, and use the file inside.")
        if sum(member.file_size for member in archive.infolist()) > max_bytes:
            raise InputError(f"{name}: unpacked, the workbook is larger than the limit of {max_bytes / 2**20:g} MB.")


def _format_cell(cell: object) -> str:
    """A cell as a CSV file would hold it. Workbooks keep every number as a float."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else NumericCell(repr(cell))
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(sep=" ", timespec="seconds")
    return "" if isinstance(cell, CellError) else str(cell)
