"""The stored ontology as plain records and as files."""

from django.db.models import QuerySet
from django.http import HttpResponse

from ontology_admin.changes.tables import load_facts
from ontology_admin.engine.facts import as_record, by_concept
from ontology_admin.engine.namespaces import MEDIA_TYPES
from ontology_admin.engine.records import Record
from ontology_admin.models import Concept


def load_records(concepts: QuerySet[Concept]) -> list[Record]:
    """Links to concepts outside the given ones are left out."""
    uris = dict(concepts.order_by("pk").values_list("pk", "uri"))
    facts = by_concept(load_facts())
    return [record for pk in uris if (record := as_record(facts[pk], uris)).uri]


def export_ontology(extension: str, *, owl: bool = False) -> bytes:
    from ontology_admin.engine.writing import write_vocabulary

    return write_vocabulary(load_records(Concept.objects.all()), extension, owl=owl)


def download(extension: str, *, owl: bool = False) -> HttpResponse:
    content = export_ontology(extension, owl=owl)
    disposition = f'attachment; filename="ontology.{extension}"'
    return HttpResponse(content, content_type=MEDIA_TYPES[extension], headers={"Content-Disposition": disposition})
