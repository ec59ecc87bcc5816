"""The form for a concept's labels, definitions and flags. It has a row for each language."""

from dataclasses import dataclass
from itertools import starmap, zip_longest

from django.http import QueryDict
from django.utils.translation import get_language_info
from django.utils.translation import gettext_lazy as _

from common.errors import InputError
from ontology_admin.changes.tables import load_facts
from ontology_admin.editing import Details, version_of
from ontology_admin.engine.facts import DEFINITION, terms
from ontology_admin.engine.records import FLAGS, HIDDEN, PREFERRED, SYNONYM, Term, language_rank
from ontology_admin.models import Concept
from ontology_admin.pages.shared import number

FLAG_LABELS = {
    "is_domain": _("A domain that posts are classified into"),
    "is_barred": _("Never add it automatically"),
    "is_retired": _("Retired: kept on old posts, no longer offered"),
    "is_invented": _("Hidden until a published post has it"),
}


@dataclass
class LanguageRow:
    language: str = ""
    name: str = ""
    synonyms: str = ""
    hidden: str = ""
    definition: str = ""

    @property
    def title(self) -> str:
        try:
            return str(get_language_info(self.language)["name_translated"])
        except KeyError:
            return self.language

    @property
    def is_main(self) -> bool:
        return self.language.partition("-")[0] in ("", "en", "th")

    def labels(self) -> list[Term]:
        lines = {PREFERRED: [self.name], SYNONYM: self.synonyms.splitlines(), HIDDEN: self.hidden.splitlines()}
        return [Term(kind, self.language, text) for kind, texts in lines.items() for text in texts if text.strip()]


class DetailsForm:
    GONE = _("That concept has just been merged or deleted.")

    def __init__(self, concept: Concept, data: QueryDict | None) -> None:
        self.concept, self.data, self.is_bound = concept, data, data is not None
        self.error: InputError | None = None
        if data is None:
            self.rows, self.slug = _stored_rows(concept), concept.slug
        else:
            columns = (data.getlist(name) for name in LanguageRow.__dataclass_fields__)
            self.rows, self.slug = list(starmap(LanguageRow, zip_longest(*columns, fillvalue=""))), data.get("slug", "")
        self.flags = [(f, FLAG_LABELS[f], getattr(concept, f) if data is None else f in data) for f in FLAGS]
        self.blank_row = LanguageRow()

    def version(self) -> int:
        return version_of(self.concept.pk) if self.data is None else number(self.data, "version") or 0

    def details(self) -> Details:
        details = Details(
            labels=[term for row in self.rows for term in row.labels()],
            definitions={row.language: row.definition for row in self.rows if row.definition.strip()},
        )
        details.update({flag: is_set for flag, _label, is_set in self.flags})  # type: ignore[typeddict-item]
        if self.slug != self.concept.slug:  # Otherwise the address follows the name.
            details["slug"] = self.slug
        return details


def _stored_rows(concept: Concept) -> list[LanguageRow]:
    facts = set(load_facts([concept.pk]))
    labels, definitions = terms(facts), {fact.key: fact.value for fact in facts if fact.kind == DEFINITION}
    languages = {term.language for term in labels} | definitions.keys()
    bases = {language.partition("-")[0] or "en" for language in languages}

    def row(language: str) -> LanguageRow:
        texts = (
            "\n".join(t.text for t in labels if t[:2] == (kind, language)) for kind in (PREFERRED, SYNONYM, HIDDEN)
        )
        return LanguageRow(language, *texts, definition=definitions.get(language, ""))  # type: ignore[misc]

    rows = [
        row(language)
        for language in sorted(languages | ({"en", "th"} - bases), key=lambda tag: language_rank(tag, "en"))
    ]
    return sorted(rows, key=lambda row: not row.is_main)
