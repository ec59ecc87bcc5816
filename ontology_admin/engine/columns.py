"""What the columns of a vocabulary spreadsheet hold, judged from their headings."""

import re
from typing import NamedTuple

from ontology_admin.engine.records import HIDDEN, PREFERRED, SYNONYM, clean_language

THING = r"(concept|term|tag|topic|category|subject|node|item|taxonomy)"
HEADINGS = {
    "uri": rf"({THING} )?(uri|iri)",
    "id": rf"((unique|{THING}) )?(id|identifier|code|key|notation)",
    "parents": rf"(parents?|broader|bt)( {THING}s?)?( (ids?|uris?|codes?|names?|labels?|slugs?))?|หมวด(หมู่)?(แม่|หลัก)",
    "path": rf"((full|{THING}) )?(path|hierarchy|breadcrumbs?)",
    "level": rf"({THING} )?(tier|level|lvl|l|{THING}) ?\d\d?( name)?|(sub ?)+{THING}",
    PREFERRED: rf"((pref|preferred|{THING}) ?)?(label|name|title|term)|{THING}s?|child|narrower|ชื่อ",
    SYNONYM: r"synonyms?|(alt|alternative|alternate) ?(label|name|term)s?|alias(es)?|keywords?|used for|uf|คำพ้อง",
    HIDDEN: r"hidden( ?labels?)?",
    "definition": r"definition|description|scope ?note",
    "related": r"related( (terms?|concepts?))?|rt",
    "slug": "slug",
    "is_domain": "(is )?domain",
    "is_barred": "(is )?barred",
    "is_retired": "(is )?(retired|deprecated)",
    "is_invented": "(is )?invented",
}
PATTERNS = {role: re.compile(pattern) for role, pattern in HEADINGS.items()}
WITH_LANGUAGE = re.compile(
    r"(.+?)(?: ?@|[ _:.(\[]+)([a-z]{2,3}(?:[-_][a-z0-9]{2,8}){0,3})[)\]]?|(.+?)@([a-z][-a-z0-9]*)"
)
LANGUAGE_NAMES = {"english": "en", "thai": "th"}


class Column(NamedTuple):
    role: str
    language: str = ""


def read_heading(heading: str) -> Column | None:
    text = re.sub(r"^(skos|rdfs):", "", heading.strip().lower()[:100])
    if role := _role(text):
        return Column(role)
    for name, tag in LANGUAGE_NAMES.items():
        if name in text:
            role = _role(text.replace(name, "").strip(" ()_") or "label")
            return Column(role, tag) if role else None
    if (match := WITH_LANGUAGE.fullmatch(text)) and (role := _role(match[1] or match[3])):
        language = clean_language(match[2] or match[4])
        # "Tag url" and "Term id" end in what could be a language, but only "@" makes three letters one.
        if role in (PREFERRED, SYNONYM, HIDDEN, "definition") and ("@" in text or len(language.split("-")[0]) == 2):
            return Column(role, language)
    return None


def _role(text: str) -> str | None:
    text = " ".join(re.split(r"[\s_-]+", text))
    return next((role for role, pattern in PATTERNS.items() if pattern.fullmatch(text)), None)


def read_header(cells: list[str]) -> dict[int, Column]:
    """The known columns by position, or nothing if this row cannot be the header."""
    columns = {index: column for index, cell in enumerate(cells) if (column := read_heading(cell))}
    names = [index for index, column in columns.items() if column == Column(PREFERRED)]
    roles = {column.role for column in columns.values()}
    levels = [index for index, column in columns.items() if column.role == "level"]
    if not roles & {"parents", "path"} and (len(names) > 1 or (names and levels and names[0] < levels[0])):
        # "Category, Subcategory, Tag": each is a step of the path.
        steps = [index for index in names if re.fullmatch(THING + "s?", cells[index].strip().lower())]
        columns |= dict.fromkeys(steps, Column("level"))
    return columns if roles & {PREFERRED, "path", "level"} else {}
