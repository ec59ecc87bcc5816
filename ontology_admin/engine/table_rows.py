"""A spreadsheet's rows, each brought to one shape whichever layout the sheet has."""

import re
from dataclasses import dataclass, field

from common.errors import InputError
from common.language.normalise import fold
from ontology_admin.engine.columns import Column, read_header, read_heading
from ontology_admin.engine.records import FLAGS, HIDDEN, PREFERRED, SYNONYM, Record, Skip, Term, clean_label, clean_text

HEADER_SEARCH_ROWS = 20
MAX_TITLE_ROWS = 3
PLAIN_HEADINGS = {"name", "label", "path"}  # unlikely to be the name of a concept
DEPENDENT_ROLES = {"parents", "definition", "uri", SYNONYM}  # headings that need a name column beside them
PATH_STEP = re.compile(r"\s*(?:-+>|>+|›|»|→)\s*")
NUMBERED = re.compile(r"(\d+) - (.+)")
URI = re.compile(r"<?((?:https?://|urn:)[^<>\s]+)>?")
# The apostrophe that keeps a spreadsheet from running a cell as a formula.
FORMULA_GUARD = re.compile(r"^'(?= *[=+@\t\r-])")
YES, NO = {"yes", "y", "true", "1", "x", "ใช่"}, {"no", "n", "false", "0", "", "-", "ไม่"}
NO_PARENT = {"0", "-", "-1", "null", "nan", "none", "n/a", "root"}


@dataclass
class Row:
    """`record` has its parents and related concepts as they were written, and no URI unless the sheet gave one."""

    number: int
    record: Record
    id: str = ""
    slug: str = ""
    path: list[str] = field(default_factory=list)


def read_table_rows(cells: list[list[str]], name: str) -> tuple[list[Row], list[Skip]]:
    lines = [(n, row) for n, row in enumerate(cells, start=1) if any(map(str.strip, row))]
    skipped = [Skip(f"Row {n}: {row[0][:80]}", "It is a comment.") for n, row in lines if _is_comment(row)]
    lines = [(n, row) for n, row in lines if not _is_comment(row)]
    start, columns = _find_header(lines)
    if columns:
        header = dict(enumerate(map(str.strip, lines[start - 1][1])))
        unknown = {index: cell for index, cell in header.items() if cell and index not in columns}
        skipped += [Skip(f"Column “{cell}”", "Tagvine does not know this heading.") for cell in unknown.values()]
        skipped += [
            Skip(f"Column “{header[index]}”", "Addresses are made from names. Slugs only identify parents.")
            for index, column in columns.items()
            if column.role == "slug"
        ]
        skipped += [Skip(f"Row {n}: {_quote_row(row)}", "It is above the header.") for n, row in lines[: start - 1]]
    else:
        lines, unknown = [(number, _split_line(row)) for number, row in lines], {}
        _reject_unusable_header(lines, name)
        columns = _guess_columns([row for _, row in lines], name)

    rows: list[Row] = []
    for number, line in lines[start:]:
        row = _read_row(number, line, columns, rows[-1].path if rows else [], name)
        if not row.record.labels:
            skipped.append(Skip(f"Row {number}", "It has no name."))
            continue
        rows.append(row)
        skipped += [
            Skip(f"Row {number}: {cell[:80]}", "This cell has no heading.")
            for index, cell in enumerate(line)
            if index not in columns and index not in unknown and cell.strip()
        ]
    return rows, skipped


def _quote_row(row: list[str]) -> str:
    return ", ".join(filter(None, map(str.strip, row)))[:80]


def _count_cells(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _reject_unusable_header(lines: list[tuple[int, list[str]]], name: str) -> None:
    """A header without a name column must not be read as data."""
    for position, (number, row) in enumerate(lines[:HEADER_SEARCH_ROWS]):
        roles = [column.role for cell in row if (column := read_heading(cell))]
        is_table_start = _count_cells(row) > 1
        if (is_table_start and len(roles) > 1) or ((is_table_start or not position) and DEPENDENT_ROLES & {*roles}):
            raise InputError(
                f"{name}, row {number}: the header ({_quote_row(row)}) has no column for the concepts' names. "
                "Add one headed “name”, or “path”."
            )
        if is_table_start:
            return


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith(("# ", "```")) and not any(row[1:])


def _find_header(lines: list[tuple[int, list[str]]]) -> tuple[int, dict[int, Column]]:
    """The early row with the most known headings.

    One heading is enough in the first row or, if it is one of `PLAIN_HEADINGS`, below a title.
    """
    rows = [row for _, row in lines[:HEADER_SEARCH_ROWS]]
    headers = [read_header(row) for row in rows]
    if not any(headers):
        return 0, {}
    best = max(range(len(headers)), key=lambda index: len(headers[index]))
    if best and len(headers[best]) == 1:
        is_below_titles = best <= MAX_TITLE_ROWS and all(_count_cells(row) == 1 and row[0] for row in rows[:best])
        is_plain = rows[best][next(iter(headers[best]))].strip().lower() in PLAIN_HEADINGS
        if not (is_below_titles and is_plain):
            return 0, {}
    return best + 1, headers[best]


def _split_line(row: list[str]) -> list[str]:
    match = NUMBERED.fullmatch(row[0].strip()) if not any(row[1:]) else None
    return list(match.groups()) if match else row


def _guess_columns(rows: list[list[str]], name: str) -> dict[int, Column]:
    """With no header: perhaps a URI or a number, then a path, in one cell or a step to a cell."""
    columns: dict[int, Column] = {}
    if all(URI.fullmatch(row[0].strip()) for row in rows):
        return {0: Column("uri"), 1: Column(PREFERRED)}
    if all(row[0].strip().isdigit() and any(row[1:]) for row in rows):
        columns[0] = Column("id")
    first, width = len(columns), max((index + 1 for row in rows for index, cell in enumerate(row) if cell), default=0)
    if width <= first + 1:
        return columns | {first: Column("path")}
    tops = [row[first].strip() for row in rows if row[first].strip()]
    # A first row of several cells that shares its top with no other row may be a header in another language.
    is_indented = len(rows) > 1 and not rows[1][first].strip()
    may_be_header = _count_cells(rows[0][first:]) > 1 and bool(tops) and tops.count(tops[0]) == 1 and not is_indented
    if may_be_header or len(set(tops)) == len(rows) or not any(rows[0][first:]) or any(">" in top for top in tops):
        raise InputError(
            f"{name}: the columns are not recognised. Head them “name” and “parent”, “path”, or “level 1”, “level 2”…"
        )
    return columns | dict.fromkeys(range(first, width), Column("level"))


def _read_row(number: int, cells: list[str], columns: dict[int, Column], above: list[str], name: str) -> Row:
    row = Row(number, Record(""))
    levels = []
    for index, column in columns.items():
        cell = clean_text(FORMULA_GUARD.sub("", cells[index])) if index < len(cells) else ""
        if column.role == "level":
            levels.append(clean_label(cell))
        elif column.role in FLAGS and cell.lower() not in YES | NO:
            raise InputError(f"{name}, row {number}: write yes or no under “{column.role.removeprefix('is_')}”.")
        elif cell:
            _take_cell(row, column, cell)
    if any(levels) and not row.path:
        # In an indented list, the empty cells before the first step repeat the row above.
        indent = next(index for index, level in enumerate(levels) if level)
        row.path = above[:indent] + [level for level in levels if level]
    preferred = [term.text for term in row.record.labels if term.kind == PREFERRED]
    if row.path and not preferred:
        row.record.labels.insert(0, Term(PREFERRED, "", row.path[-1]))
    elif row.path and fold(row.path[-1]) not in map(fold, preferred):
        row.path.append(row.record.name)
    if not row.path and not preferred:
        row.record.labels.clear()
    return row


def _take_cell(row: Row, column: Column, cell: str) -> None:
    record, role = row.record, column.role
    if role == PREFERRED:
        record.labels.append(Term(role, column.language, clean_label(cell)))
    elif role in (SYNONYM, HIDDEN):
        record.labels += [Term(role, column.language, text) for text in split_values(cell)]
    elif role == "definition":
        earlier = record.definitions.get(column.language, cell)  # from another column, such as a scope note
        record.definitions[column.language] = cell if earlier == cell else f"{earlier}\n\n{cell}"
    elif role in ("parents", "related"):
        getattr(record, role).extend(split_values(cell))
    elif role == "path":
        steps = PATH_STEP.split(cell) if PATH_STEP.search(cell) else re.split(r" / |\s*\|\s*", cell)
        row.path = [step for step in map(clean_label, steps) if step]
    elif role in FLAGS:
        setattr(record, role, cell.lower() in YES)
    elif (match := URI.fullmatch(cell)) and role != "slug":
        record.uri = match[1]
    elif role == "uri" and re.fullmatch(r"[A-Za-z][\w+.-]*:\S+", cell):
        record.uri = cell
    else:
        setattr(row, "slug" if role == "slug" else "id", cell)


def split_values(cell: str) -> list[str]:
    """Values are parted by `|`, `;` or line breaks. A backslash keeps the next character."""
    parts = re.findall(r"(?:\\.|\\$|[^|;\n\\])+", cell)
    return [text for part in parts if (text := clean_label(re.sub(r"\\([|;\\])", r"\1", part)))]


def join_values(values: list[str]) -> str:
    return " | ".join(re.sub(r"([|;\\])", r"\\\1", value) for value in values)
