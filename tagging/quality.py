"""How good the tagger is: as measured, and as people have answered its advice."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import TruncWeek
from django.utils import timezone
from django.utils.translation import gettext as _

from common.errors import InputError
from ontology_admin.models import Concept
from tagging import documents
from tagging.jobs import measure_tagger, retrain_tagger
from tagging.learning.store import is_due_or_running, site_method, stored_model
from tagging.models import Assignment, Feedback, Measurement

WEEKS = 26
MOST_REJECTED = 15
_COUNTS = {"accepted": Count("pk", filter=Q(is_accepted=True)), "rejected": Count("pk", filter=Q(is_accepted=False))}


def _with_rate(row: Any) -> dict[str, Any]:
    total = row["accepted"] + row["rejected"]
    return dict(row, rate=row["accepted"] / total if total else None)


def answers() -> list[dict[str, Any]]:
    """For each recent week that had any, oldest first."""
    recent = Feedback.objects.filter(was_suggested=True, given_at__gte=timezone.now() - timedelta(weeks=WEEKS))
    weeks = recent.values(week=TruncWeek("given_at")).annotate(**_COUNTS).order_by("week")
    return [_with_rate(row) | {"week": row["week"].date()} for row in weeks]


def _overall(**filters: bool) -> dict[str, Any]:
    return _with_rate(Feedback.objects.filter(was_suggested=True, **filters).aggregate(**_COUNTS))


def most_rejected() -> list[dict[str, Any]]:
    counted: QuerySet[Any, Any] = Feedback.objects.filter(was_suggested=True).values("concept").annotate(**_COUNTS)
    rows = list(counted.filter(rejected__gt=0).order_by("-rejected", "accepted", "concept")[:MOST_REJECTED])
    concepts = Concept.objects.in_bulk([row["concept"] for row in rows])
    return [
        _with_rate(row) | {"uri": concept.uri, "label": concept.label, "is_barred": concept.is_barred}
        for row in rows
        if (concept := concepts.get(row["concept"]))
    ]


def report() -> dict[str, Any]:
    return {
        "model": stored_model(),
        "measurement": Measurement.objects.filter(method=site_method()).order_by("-pk").first(),
        "is_measuring": is_due_or_running(measure_tagger),
        "is_training": is_due_or_running(retrain_tagger),
        "overall": _overall(),
        "automatic": _overall(was_automatic=True),
        "weeks": answers(),
        "most_rejected": most_rejected(),
    }


def measure_soon() -> None:
    """Too few posts are refused here, where someone is listening, and not by a failed job."""
    from tagging.engine.evaluation import MIN_POSTS

    confirmed = Assignment.objects.filter(content_object=OuterRef("pk"), is_confirmed=True)
    if (count := documents.source.taggable().filter(Exists(confirmed)).count()) < MIN_POSTS:
        message = _("Measuring needs %(needed)d posts with confirmed tags; there are %(count)d.")
        raise InputError(message % {"needed": MIN_POSTS, "count": count})
    measure_tagger.enqueue()
