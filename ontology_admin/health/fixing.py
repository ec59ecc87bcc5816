"""The fix for each kind of finding. `value` is what the editor typed, if the check asks for anything."""

from django.utils.translation import gettext_lazy as _

from common.errors import InputError
from ontology_admin.concepts import find_unique_concept
from ontology_admin.editing import typed_label
from ontology_admin.engine.facts import PARENT, Fact
from ontology_admin.engine.records import PREFERRED, SYNONYM
from ontology_admin.health.finding import Finding
from ontology_admin.merging import Merger
from ontology_admin.models import Label


def merge(merger: Merger, finding: Finding, value: str) -> None:
    merger.merge(finding.concept, finding.other)


def drop_synonym(merger: Merger, finding: Finding, value: str) -> None:
    label = Label.objects.get(pk=finding.label)
    merger.draft.remove(Fact(finding.concept, label.kind, label.language, label.text))


def place(merger: Merger, finding: Finding, value: str) -> None:
    if not (parent := find_unique_concept(value)):
        raise InputError(_("There is no concept named “%(name)s”.") % {"name": value[:100]})
    merger.draft.put_under(finding.concept, parent.pk)


def retire(merger: Merger, finding: Finding, value: str) -> None:
    merger.draft.set_flag(finding.concept, "is_retired", True)


def translate(merger: Merger, finding: Finding, value: str) -> None:
    term = typed_label(value, PREFERRED, finding.note)
    merger.draft.remove(Fact(finding.concept, SYNONYM, term.language, term.text))
    merger.draft.add(Fact(finding.concept, *term))


def unlink(merger: Merger, finding: Finding, value: str) -> None:
    merger.draft.remove(Fact(finding.concept, PARENT, "", finding.other))
