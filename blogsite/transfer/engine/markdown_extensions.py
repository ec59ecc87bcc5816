"""Block syntax that kramdown or Hugo has and GitHub's Markdown lacks, rewritten so that it renders alike."""

import re
from collections.abc import Callable

from blogsite.transfer.engine.markdown_html import convert_inline_markdown
from posts.engine.formulas import mask_formulas
from posts.engine.html_source import mask_code

_BLOCK_START = r"(?:\A\n?|(?<=\n\n))"
_TERM = r"[^\s:<>#|][^\n]*+"
_DEFINITION = r"\n\n?: ++[^\n]++(?:\n ++\S[^\n]*+)*+"
_DEFINITION_LIST = re.compile(rf"{_BLOCK_START}{_TERM}(?:{_DEFINITION})++(?:\n\n?{_TERM}(?:{_DEFINITION})++)*+")
_TABLE = re.compile(rf"{_BLOCK_START}\|[^\n]*+(?:\n\|[^\n]*+)*+(?=\n\n|\n?\Z)")
_DELIMITER_ROW = re.compile(r"^[|:+ ]*+-[-|:+ ]*+$", re.MULTILINE)
_ABBREVIATION = re.compile(r"^\*\[[^\]\n]++\]:[^\n]*+\n?", re.MULTILINE)


def convert_definition_lists(markdown: str) -> str:
    return _replace_outside_code(_DEFINITION_LIST, _build_definition_list, markdown) if "\n: " in markdown else markdown


def add_table_headers(markdown: str) -> str:
    """kramdown needs no header row, and takes `+` between the columns of a delimiter row."""
    return _replace_outside_code(_TABLE, _build_table, markdown) if "|" in markdown else markdown


def remove_abbreviations(markdown: str, notes: list[str]) -> str:
    """kramdown showed `*[HTML]: ...` only as a tooltip."""
    shortened = _replace_outside_code(_ABBREVIATION, lambda _line: "", markdown) if "*[" in markdown else markdown
    if shortened != markdown:
        notes.append("the tooltips of abbreviations were left out")
    return shortened


def _replace_outside_code(pattern: re.Pattern[str], replace: Callable[[str], str], markdown: str) -> str:
    parts, position = [], 0
    for match in pattern.finditer(mask_formulas(mask_code(markdown))):
        parts += [markdown[position : match.start()], replace(markdown[match.start() : match.end()])]
        position = match.end()
    return "".join(parts) + markdown[position:]


def _build_definition_list(source: str) -> str:
    lines = filter(None, re.sub(r"\n +", " ", source).split("\n"))
    items = (("dd", line[2:]) if line.startswith(": ") else ("dt", line) for line in lines)
    return "<dl>\n" + "".join(f"<{tag}>{convert_inline_markdown(text)}</{tag}>\n" for tag, text in items) + "</dl>\n"


def _build_table(source: str) -> str:
    if _DELIMITER_ROW.search(source):
        return _DELIMITER_ROW.sub(lambda row: row[0].replace("+", "|"), source)
    rows = source.lstrip("\n")
    column_count = max(len(re.split(r"(?<!\\)\|", row.strip().strip("|"))) for row in rows.split("\n"))
    return f"{'| ' * column_count}|\n{'|-' * column_count}|\n{rows}" if column_count > 1 else source
