from ontology_admin.engine.records import MAX_LABEL_LENGTH
from ontology_admin.models.concept import (
    Closure,
    Concept,
    ConceptQuerySet,
    Definition,
    Edge,
    Label,
    OldAddress,
    Relation,
)
from ontology_admin.models.history import Change, Mention, Revision
from ontology_admin.models.work import Candidate, IgnoredFinding, ImportRun

__all__ = [
    "MAX_LABEL_LENGTH",
    "Candidate",
    "Change",
    "Closure",
    "Concept",
    "ConceptQuerySet",
    "Definition",
    "Edge",
    "IgnoredFinding",
    "ImportRun",
    "Label",
    "Mention",
    "OldAddress",
    "Relation",
    "Revision",
]
