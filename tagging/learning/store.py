"""The model's file in storage, and the row that names it."""

import uuid
from datetime import datetime

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from common.jobs.registry import KINDS, JobKind
from common.models import Job, SiteSettings
from tagging import engine
from tagging.models import StoredModel

RETRAIN_JOB = "tagging.retrain"
SHORTEST_PAUSE = 5
# Retraining waits for this many times its own cost, so it never takes more than a tenth of a core.
PAUSE_FACTOR = 10
_METHODS: dict[str, str] = {
    SiteSettings.TaggingMethod.PAPER: "paper",
    SiteSettings.TaggingMethod.PAPER_WEIGHT: "paper-no-frequency",
}


def site_method() -> str:
    return _METHODS.get(SiteSettings.load().tagging_method, engine.DEFAULT_METHOD)


def stored_model() -> StoredModel | None:
    return StoredModel.objects.filter(pk=1).first()


def read(stored: StoredModel, concepts: list[engine.Concept]) -> engine.Tagger:
    """Raises `ModelError` if the file is missing, damaged or outdated."""
    try:
        with default_storage.open(stored.file) as file:
            content = file.read()
    except FileNotFoundError as error:
        raise engine.ModelError("The tagger's model is missing from storage.") from error
    return engine.load(content, concepts)


def replace(tagger: engine.Tagger, posts: int, seconds: float, started_at: datetime) -> StoredModel:
    """Write a new file, then point the row at it: a reader finds either the old model or the whole new one."""
    name = default_storage.save(f"tagger/{uuid.uuid4().hex}.model", ContentFile(tagger.to_bytes()))
    values = {"method": tagger.method, "file": name, "posts": posts, "seconds": seconds, "started_at": started_at}
    with transaction.atomic():
        stored, is_first = StoredModel.objects.select_for_update().get_or_create(pk=1, defaults=values)
        spare = None if is_first else stored.file
        StoredModel.objects.filter(pk=1).update(**values)
    if spare:
        default_storage.delete(spare)
    return StoredModel(pk=1, **values)


def retrain_soon(at_once: bool = False) -> None:
    """Ask for a retraining. All that changes before it starts shares the one run."""
    stored = None if at_once else stored_model()
    KINDS[RETRAIN_JOB].enqueue(delay=0 if at_once else _pause_after(stored))


def is_due_or_running(kind: JobKind) -> bool:
    return kind.rows().filter(state__in=[Job.State.WAITING, Job.State.RUNNING], run_at__lte=timezone.now()).exists()


def rebuild(unreadable: StoredModel) -> None:
    """Automatic tags wait for this, so the pause counts from the last training, and is usually over."""
    waited = (timezone.now() - unreadable.started_at).total_seconds()
    KINDS[RETRAIN_JOB].enqueue(delay=max(_pause_after(unreadable) - waited, 0))


def _pause_after(stored: StoredModel | None) -> float:
    return max(SHORTEST_PAUSE, PAUSE_FACTOR * stored.seconds if stored else 0)
