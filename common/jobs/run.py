"""One attempt at a job, as its handler sees it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from common.models import Job


class LeaseLostError(Exception):
    """This worker fell silent for too long, and the job has gone to another."""


class Run:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.key = job.key
        self.is_finished = False
        self._reported_at = 0.0

    @property
    def row(self) -> QuerySet[Job]:
        """The job's row, for as long as this attempt holds it."""
        return Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING, claim=self.job.claim)

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """A transaction that commits the job's effect together with "done", so that the effect happens once."""
        with transaction.atomic():
            if not self.row.update(state=Job.State.DONE, finished_at=timezone.now(), lease_until=None, error=""):
                raise LeaseLostError
            yield
        self.is_finished = True

    def progress(self, done: int, total: int) -> None:
        """Report how far the work has come. Cheap enough to call for every item."""
        if time.monotonic() - self._reported_at > 0.5:
            self._reported_at = time.monotonic()
            self.row.update(progress_done=done, progress_total=total)
