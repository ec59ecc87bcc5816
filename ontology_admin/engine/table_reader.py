"""Concepts from a spreadsheet with a parent column, or from any list with a path per row."""

import hashlib
import re
from collections import defaultdict
from urllib.parse import quote

from common.errors import InputError
from common.language.normalise import fold
from ontology_admin.engine.hierarchy import CycleError, top_down
from ontology_admin.engine.namespaces import BY_NAME, BY_NUMBER
from ontology_admin.engine.records import FLAGS, MAX_DEPTH, PREFERRED, Record, Skip, Term, Vocabulary
from ontology_admin.engine.table_rows import NO_PARENT, URI, Row, read_table_rows

Links = dict[int, list[int]]


def read_table(cells: list[list[str]], name: str) -> Vocabulary:
    rows, skipped = read_table_rows(cells, name)
    sheet = _Sheet(rows, name, skipped)
    parents = (
        sheet.links_by_path() if any(row.path for row in rows) and not sheet.has_parents else sheet.links("parents")
    )
    related = sheet.links("related")
    sheet.give_uris(parents)
    vocabulary = Vocabulary(skipped=skipped)
    for index, row in enumerate(sheet.rows):
        row.record.parents += [sheet.rows[other].record.uri for other in parents.get(index, ())]
        row.record.related += [sheet.rows[other].record.uri for other in related.get(index, ())]
        record = vocabulary.records.setdefault(row.record.uri, row.record)
        if record is not row.record:
            _merge_row(record, row, skipped)
    return vocabulary


def _merge_row(record: Record, row: Row, skipped: list[Skip]) -> None:
    """Add a further row about the same concept to `record`."""
    known = {(term.language, fold(term.text)) for term in record.labels} | {("", fold(record.name))}
    record.labels += [term for term in row.record.labels if (term.language, fold(term.text)) not in known]
    record.parents += row.record.parents
    record.related += row.record.related
    record.is_implied &= row.record.is_implied
    for flag in FLAGS:
        setattr(record, flag, getattr(record, flag) or getattr(row.record, flag))
    for language, text in row.record.definitions.items():
        if record.definitions.setdefault(language, text) != text:
            skipped.append(Skip(f"Row {row.number}: {text[:80]}", "An earlier row defines the same concept."))


class _Sheet:
    def __init__(self, rows: list[Row], name: str, skipped: list[Skip]) -> None:
        self.rows, self.name, self.skipped = rows, name, skipped
        self.has_parents = any(row.record.parents for row in rows)
        self.by_key: dict[str, int] = {}
        self.by_name: dict[str, list[int]] = defaultdict(list)
        self.by_synonym: dict[str, list[int]] = defaultdict(list)
        for index, row in enumerate(rows):
            for key in filter(None, (row.id, row.record.uri)):
                first = rows[self.by_key.setdefault(key, index)]
                if fold(first.record.name) != fold(row.record.name):
                    raise InputError(f"{name}, row {row.number}: row {first.number} already uses “{key}”.")
            for text in {fold(term.text) for term in row.record.labels if term.kind == PREFERRED}:
                self.by_name[text].append(index)
            for text in {fold(term.text) for term in row.record.labels if term.kind != PREFERRED}:
                self.by_synonym[text].append(index)
        self.by_key = {row.slug: index for index, row in enumerate(rows) if row.slug} | self.by_key
        self.parents_are_ids = any(parent in self.by_key for row in rows for parent in row.record.parents)

    def add_row(self, label: str, number: int) -> int:
        """A parent that the sheet names but gives no row."""
        self.rows.append(Row(number, Record("", [Term(PREFERRED, "", label)], is_implied=True)))
        return len(self.rows) - 1

    def links_by_path(self) -> Links:
        by_path = {tuple(map(fold, row.path)): index for index, row in reversed(list(enumerate(self.rows)))}
        for index, row in enumerate(self.rows):  # A path may name a step by another of its labels.
            for term in row.record.labels:
                by_path.setdefault((*map(fold, row.path[:-1]), fold(term.text)), index)
        parents: Links = {}
        for index, row in enumerate(list(self.rows)):
            if len(row.path) > MAX_DEPTH + 1:
                raise InputError(f"{self.name}, row {row.number}: the path is deeper than the limit of {MAX_DEPTH}.")
            child, keys = index, tuple(map(fold, row.path))
            for length in range(len(keys) - 1, 0, -1):
                known = keys[:length] in by_path
                if not known:
                    by_path[keys[:length]] = self.add_row(row.path[length - 1], row.number)
                parents[child] = [by_path[keys[:length]]]
                if known:
                    break
                child = by_path[keys[:length]]
        return parents

    def links(self, role: str) -> Links:
        """The rows that each row points at. URIs of concepts outside the sheet stay on the record."""
        links: Links = defaultdict(list)
        for index, row in enumerate(list(self.rows)):
            written, outside = getattr(row.record, role), []
            for value in written:
                if (found := self.find(value, index, role)) is not None:
                    links[index].append(found)
                elif match := URI.fullmatch(value):
                    outside.append(match[1])
            setattr(row.record, role, outside)
        return links

    def find(self, value: str, index: int, role: str) -> int | None:
        row = self.rows[index]
        # A column of numbers with gaps in it often comes back from other programs as 12.0.
        for key in (value, re.sub(r"(?<=\d)[.,]0+$", "", fold(value))):
            if key in self.by_key:
                return self.by_key[key]
        named = self.by_name.get(fold(value), [])
        named = [other for other in named if other != index] or named
        if not named and value.lower() not in NO_PARENT:
            named = [other for other in self.by_synonym.get(fold(value), ()) if other != index]
            if len({fold(self.rows[other].record.name) for other in named}) > 1:
                raise InputError(
                    f"{self.name}, row {row.number}: “{value}” is a synonym in several rows. Give the name instead."
                )
        if len({self.rows[other].id or self.rows[other].record.uri for other in named}) > 1:
            raise InputError(f"{self.name}, row {row.number}: several rows are named “{value}”. Give its id instead.")
        if named:
            return named[0]
        if URI.fullmatch(value) or value.lower() in NO_PARENT:
            return None
        if role == "related" or (row.id and (any(map(str.isdigit, value)) or self.parents_are_ids)):
            self.skipped.append(Skip(f"{row.record.name} → {value}", "No row has that id or name."))
            return None
        self.by_name[fold(value)].append(self.add_row(value, row.number))
        return len(self.rows) - 1

    def give_uris(self, parents: Links) -> None:
        try:
            order = top_down({index: parents.get(index, ()) for index in range(len(self.rows))})
        except CycleError as cycle:
            path = " → ".join(self.rows[index].record.name for index in cycle.path)
            raise InputError(f"{self.name}, row {self.rows[cycle.path[0]].number}: a cycle: {path}.") from cycle
        tops: dict[int, str] = {}
        places: dict[int, str] = {}
        for index in order:
            row, above = self.rows[index], parents.get(index)
            key = fold(row.record.name)
            tops[index] = tops[above[0]] if above else _digest(key)
            # In a list of paths, one name in two places is two concepts. With a parent column it has two parents.
            places[index] = _digest(places[above[0]] + key if above and not self.has_parents else key)
            if row.id:
                same = self.rows[self.by_key[row.id]].record
                same.uri = same.uri or f"{BY_NUMBER}{tops[index]}:{quote(row.id, safe='')}"
                row.record.uri = row.record.uri or same.uri
            row.record.uri = row.record.uri or BY_NAME + places[index]


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
