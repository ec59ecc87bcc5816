from tagging.models.catalogue import CatalogueRun, Change
from tagging.models.learning import Analysis, ChangedConcept, Measurement, StoredModel, Vector
from tagging.models.tags import Assignment, Feedback, Suggestion

__all__ = [
    "Analysis",
    "Assignment",
    "CatalogueRun",
    "Change",
    "ChangedConcept",
    "Feedback",
    "Measurement",
    "StoredModel",
    "Suggestion",
    "Vector",
]
