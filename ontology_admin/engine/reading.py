"""Reading a vocabulary file of any supported format into checked records."""

import re
from pathlib import Path
from urllib.parse import quote

from common.decoding import decode_text
from common.errors import InputError
from common.files import plain_suffix, read_input
from common.tables import iter_rows, read_rows
from common.tables.workbook import WorkbookReport, is_workbook
from ontology_admin.engine.columns import read_header
from ontology_admin.engine.namespaces import escape_iri, is_valid_iri
from ontology_admin.engine.rdf_reader import read_rdf
from ontology_admin.engine.records import (
    MAX_CONCEPTS,
    MAX_DEFINITION_LENGTH,
    MAX_DEPTH,
    MAX_FILE_BYTES,
    MAX_LABEL_LENGTH,
    MAX_URI_LENGTH,
    PREFERRED,
    Record,
    Skip,
    Term,
    Vocabulary,
    is_language,
    tidy_labels,
)
from ontology_admin.engine.table_reader import read_table
from ontology_admin.engine.table_rows import PATH_STEP
from ontology_admin.engine.triples import read_triples, transcode_rdf

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xls", ".ods")
BULLET = re.compile(r"^[-*•] +")


def check_read_options(path: str | Path, encoding: str | None = None, sheet: str | None = None) -> None:
    """Raise the `AmbiguousInputError` that `read_vocabulary` would, without parsing the concepts."""
    if plain_suffix(path) in TABLE_SUFFIXES:
        next(iter_rows(path, MAX_FILE_BYTES, encoding=encoding, sheet=sheet), None)
    else:
        transcode_rdf(read_input(path, MAX_FILE_BYTES), Path(path).name, encoding)


def read_vocabulary(path: str | Path, encoding: str | None = None, sheet: str | None = None) -> Vocabulary:
    name, suffix = Path(path).name, plain_suffix(path)
    if suffix in TABLE_SUFFIXES:
        report = WorkbookReport()
        vocabulary = read_table(_table_cells(path, suffix, encoding, sheet, report), name)
        vocabulary.skipped[:0] = [Skip(note, "Part of the workbook was not read.") for note in report.notes]
    else:
        # Relative IRIs must come out the same wherever the file is kept.
        base = f"https://vocabulary.invalid/{quote(name.partition('.')[0])}"
        vocabulary = read_rdf(read_triples(read_input(path, MAX_FILE_BYTES), name, base, encoding))
    if not vocabulary.records:
        cause = [f"{what}: {why}" for what, why in vocabulary.skipped[-1:]]
        expected = "Expected SKOS concepts, OWL classes or rows of names."
        raise InputError(" ".join([f"{name}: there are no concepts in it.", *cause, expected]))
    if len(vocabulary.records) > MAX_CONCEPTS:
        raise InputError(f"{name}: it has more concepts than the limit of {MAX_CONCEPTS:,}.")
    records = [_checked(record, name, vocabulary.skipped) for record in vocabulary.records.values()]
    return Vocabulary({record.uri: record for record in records}, vocabulary.skipped)


def _table_cells(
    path: str | Path, suffix: str, encoding: str | None, sheet: str | None, report: WorkbookReport
) -> list[list[str]]:
    if suffix in (".txt", ".tsv", ".tab") and not is_workbook(content := read_input(path, MAX_FILE_BYTES)):
        # In a plain list, commas belong to the names. Only a header shows that they part columns.
        lines = read_rows(path, MAX_FILE_BYTES, separators="\t", encoding=encoding)
        if not any(len(read_header(re.split("[,;]", line[0]))) > 1 for line in lines[:3] if line):
            return _as_outline(lines, decode_text(content, encoding).encode().splitlines())
    return read_rows(path, MAX_FILE_BYTES, encoding=encoding, sheet=sheet, report=report)


def _as_outline(lines: list[list[str]], written: list[bytes]) -> list[list[str]]:
    """A list that is indented with spaces, as if with tabs. Only the written lines still have the spaces."""
    if len(lines) != len(written) or any(len(line) > 1 or PATH_STEP.search("".join(line)) for line in lines):
        return lines
    rows: list[list[str]] = []
    margins: list[int] = []
    for text, raw in zip(map("".join, lines), written, strict=True):
        if text:
            margin = (len(raw) - len(raw.lstrip(b" "))) // 2  # One stray space is no indent.
            margins = [*(above for above in margins if above < margin), margin][: MAX_DEPTH + 2]
        rows.append([""] * (len(margins) - 1) + [BULLET.sub("", text)])
    return rows


def _checked(record: Record, name: str, skipped: list[Skip]) -> Record:
    record.uri = escape_iri(record.uri)
    if not is_valid_iri(record.uri):
        raise InputError(f"{name}: “{record.uri[:200]}” is not a valid URI of at most {MAX_URI_LENGTH} characters.")
    record.labels = tidy_labels([term for label in record.labels if (term := _checked_label(label, skipped))])
    record.definitions = {
        language if is_language(language) else "": _shortened(text, MAX_DEFINITION_LENGTH, skipped)
        for language, text in record.definitions.items()
    }
    record.parents = list(dict.fromkeys(map(escape_iri, record.parents)))
    record.related = [uri for uri in dict.fromkeys(map(escape_iri, record.related)) if uri != record.uri]
    return record


def _checked_label(term: Term, skipped: list[Skip]) -> Term | None:
    if not is_language(term.language):
        skipped.append(
            Skip(f"{term.text[:80]} @{term.language[:40]}", "Not a language tag: the label is kept without.")
        )
        term = term._replace(language="")
    if len(term.text) <= MAX_LABEL_LENGTH:
        return term
    shortened = term._replace(text=_shortened(term.text, MAX_LABEL_LENGTH, skipped))
    return shortened if term.kind == PREFERRED else None


def _shortened(text: str, limit: int, skipped: list[Skip]) -> str:
    if len(text) > limit:
        skipped.append(Skip(f"{text[:80]}…", f"It is longer than the limit of {limit:,} characters."))
        return text[: limit - 1] + "…"
    return text
