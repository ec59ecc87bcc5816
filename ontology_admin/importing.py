"""Bringing a vocabulary file in: all of it or none, and adding to what editors have done rather than wiping it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext as _

from common.errors import ConflictError, InputError
from common.language.normalise import fold
from common.models import User
from common.values import at
from ontology_admin.bulk import select
from ontology_admin.changes.closure import ancestry_after
from ontology_admin.changes.draft import Draft, changing
from ontology_admin.changes.tables import label_key
from ontology_admin.concepts import ids_by_uri
from ontology_admin.engine.facts import DEFINITION, PARENT, RELATED, URI, Fact, terms, values
from ontology_admin.engine.namespaces import BY_NAME, BY_NUMBER
from ontology_admin.engine.records import FLAGS, PREFERRED, Record, Skip, Vocabulary, infer_language
from ontology_admin.models import Change, Label
from ontology_admin.reports import ImportReport, report_import


class Imported(NamedTuple):
    report: ImportReport
    change: Change | None


class StalePreviewError(ConflictError):
    """The import would not make the changes that its preview showed."""


def import_file(
    path: str | Path,
    user: User | None = None,
    *,
    dry_run: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Imported:
    from ontology_admin.engine.reading import read_vocabulary

    return import_vocabulary(read_vocabulary(path, encoding, sheet), Path(path).name, user, dry_run=dry_run)


def import_vocabulary(
    vocabulary: Vocabulary, name: str, user: User | None = None, *, dry_run: bool = False, version: str | None = None
) -> Imported:
    """`version`, from the report of a dry run, rejects the import if it would now make other changes."""
    with at(name), _previewing() if dry_run else changing(user) as draft:
        skipped = [*vocabulary.skipped, *_Import(draft, vocabulary.records).run()]
        if version and version != draft.patch.compute_digest():
            raise StalePreviewError
        report = report_import(draft, len(vocabulary.records), skipped)
        if dry_run:
            report["version"] = draft.patch.compute_digest()
        draft.describe(Change.Action.IMPORT, name)
    return Imported(report, None if dry_run else draft.change)


@contextmanager
def _previewing() -> Iterator[Draft]:
    yield (draft := Draft())
    ancestry_after(draft.patch)


class _Import:
    def __init__(self, draft: Draft, records: dict[str, Record]) -> None:
        self.draft, self.records = draft, records
        self.ids = ids_by_uri({*records, *(uri for r in records.values() for uri in (*r.parents, *r.related))})
        draft.load(self.ids.values())
        self.skipped: list[Skip] = []

    def run(self) -> list[Skip]:
        draft = self.draft
        merged = {
            uri for uri, concept in self.ids.items() if values(draft.facts(concept), URI) != [uri]
        } & self.records.keys()
        self.adopt_namesakes()
        self.resolve_implied_parents()
        live = [self.match_languages(record) for uri, record in self.records.items() if uri not in merged]
        for record in live:
            if record.uri not in self.ids:
                self.ids[record.uri] = draft.create(record.uri, record.labels)
            elif not record.is_implied:
                self.update_labels(self.ids[record.uri], record)
        described = {self.ids[uri] for uri in self.records}
        for record in live:
            self.update_details(self.ids[record.uri], record)
            self.update_links(self.ids[record.uri], record, described, merged)
        why = _("It was merged into “%(name)s”.")
        return self.skipped + [
            Skip(self.records[uri].name, why % {"name": draft.name(self.ids[uri])}) for uri in sorted(merged)
        ]

    def adopt_namesakes(self) -> None:
        """A spreadsheet row with no URI means the concept of that name, unless their parents tell them apart."""
        rows = [r for uri, r in self.records.items() if uri.startswith((BY_NAME, BY_NUMBER)) and uri not in self.ids]
        uses = Counter(label_key(record.name) for record in rows)
        namesakes = defaultdict(set)
        for key, concept in select(Label.objects.filter(kind=PREFERRED), "key", uses, "key", "concept"):
            namesakes[key].add(concept)
        self.draft.load(concept for concepts in namesakes.values() for concept in concepts)
        claimed = {self.ids.get(uri) for uri in self.records}
        for record in rows:
            key = label_key(record.name)
            fitting = [
                c for c in namesakes[key] if c not in claimed and self.fits(c, record, is_only_row=uses[key] == 1)
            ]
            if len(fitting) == 1:
                self.ids[record.uri] = fitting[0]
                claimed.add(fitting[0])

    def resolve_implied_parents(self) -> None:
        """A parent without a row means the site's concept with that label, be it a name, a synonym or a hidden one."""
        implied = [record for uri, record in self.records.items() if record.is_implied and uri not in self.ids]
        uses = Counter(label_key(record.name) for record in implied)
        labels = defaultdict(list)
        for key, concept, kind in select(Label.objects.all(), "key", uses, "key", "concept", "kind"):
            labels[key].append((concept, kind))
        children = defaultdict(set)
        for uri, record in self.records.items() if labels else ():
            for parent in record.parents:
                children[parent].add(self.ids.get(uri))
        for record in implied:
            key = label_key(record.name)
            matches = [
                (concept, kind)
                for concept, kind in labels[key]
                if concept not in children[record.uri]
                and (not record.parents or self.fits(concept, record, is_only_row=uses[key] == 1))
            ]
            concepts = {concept for concept, kind in matches if kind == PREFERRED} or {c for c, _kind in matches}
            if len(concepts) > 1:
                message = _("The parent “%(name)s” fits several of the site's concepts. Give its URI instead.")
                raise InputError(message % {"name": record.name})
            if concepts:
                self.ids[record.uri] = concepts.pop()

    def match_languages(self, record: Record) -> Record:
        """Text typed on the site has the language of its script. Treat the file's untagged text the same way."""
        if record.uri not in self.ids:
            return record
        facts = self.draft.facts(self.ids[record.uri])
        is_typed = values(facts, URI)[0].startswith("urn:uuid:") or self.draft.has_flag(
            self.ids[record.uri], "is_invented"
        )
        if not is_typed or any(fact[1:3] == (PREFERRED, "") for fact in facts):
            return record
        stored = {fact[1:] for fact in facts}
        explicit = {term[:2] for term in record.labels} | {(DEFINITION, language) for language in record.definitions}

        def get_language(kind: str, language: str, text: str) -> str:
            if language or (kind, "", text) in stored or (kind, inferred := infer_language(text)) in explicit:
                return language
            return inferred

        return replace(
            record,
            labels=[term._replace(language=get_language(*term)) for term in record.labels],
            definitions={get_language(DEFINITION, *item): item[1] for item in record.definitions.items()},
        )

    def fits(self, concept: int, record: Record, is_only_row: bool) -> bool:
        (uri,) = values(self.draft.facts(concept), URI)
        if record.uri.startswith(BY_NUMBER) and not uri.startswith("urn:uuid:"):
            return False  # A numbered list is a vocabulary of its own. It takes over only tags that were made here.
        here = {fold(t.text) for parent in self.draft.parents(concept) for t in terms(self.draft.facts(parent))}
        there = {fold(self.records[parent].name) for parent in record.parents if parent in self.records}
        return bool(here & there) or (is_only_row and not (here and there))

    def update_labels(self, concept: int, record: Record) -> None:
        """The file's names win, language by language. Synonyms are only ever added."""
        draft = self.draft
        own = terms(draft.facts(concept))
        names = {term.language: term.text for term in record.labels if term.kind == PREFERRED}
        known = {fold(term.text) for term in own if term.kind == PREFERRED and term.language}
        if "" in names and len(names) == 1 and fold(names[""]) in known:
            del names[""]  # A spreadsheet's "rice" only points at Rice@en.
        is_stand_in = draft.has_flag(concept, "is_invented") and not record.is_invented and bool(names)
        for term in own:
            is_superseded = term.language in names or (not term.language and is_stand_in)
            if term.kind == PREFERRED and is_superseded:
                draft.remove(Fact(concept, *term))
        for term in record.labels:
            if term.kind != PREFERRED or term.language in names:
                draft.add(Fact(concept, *term))

    def update_details(self, concept: int, record: Record) -> None:
        draft = self.draft
        for language, text in record.definitions.items():
            for fact in [fact for fact in draft.facts(concept) if fact[1:3] == (DEFINITION, language)]:
                draft.remove(fact)
            draft.add(Fact(concept, DEFINITION, language, text))
        for flag in FLAGS:
            # A file can set a flag but not clear it, so what was retired stays retired. It never hides a concept.
            if getattr(record, flag) and (flag != "is_invented" or concept < 0):
                draft.set_flag(concept, flag, True)
        if concept > 0 and not record.is_invented:
            draft.set_flag(concept, "is_invented", False)

    def update_links(self, concept: int, record: Record, described: set[int], merged: set[str]) -> None:
        """Where the file gives parents, they replace those among its own concepts. Links to others stay."""
        parents = [self.ids[uri] for uri in record.parents if uri in self.ids]
        if concept > 0 and merged.intersection(record.parents):
            parents = []  # The merge has settled where this one goes.
        for parent in self.draft.parents(concept) if parents and concept > 0 else ():
            if parent in described and parent not in parents:
                self.draft.remove(Fact(concept, PARENT, "", parent))
        for parent in parents:
            self.draft.add(Fact(concept, PARENT, "", parent))
        for uri in record.related:
            if self.ids.get(uri, concept) != concept:
                self.draft.add(Fact(concept, RELATED, "", self.ids[uri]))
        for uri in (uri for uri in (*record.parents, *record.related) if uri not in self.ids):
            why = (
                _("This parent is neither in the file nor on the site.")
                if uri in record.parents
                else _("This related concept is neither in the file nor on the site.")
            )
            self.skipped.append(Skip(f"{record.name} → {uri}", why))
