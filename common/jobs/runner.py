"""The worker's side: claim a row, keep its lease, and record how it ended."""

import logging
import os
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.db import Error as DatabaseError
from django.db import IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from common.errors import InputError
from common.jobs import dispatch
from common.jobs.registry import KINDS
from common.jobs.run import LeaseLostError, Run
from common.models import Job
from common.outages import ServiceUnavailableError
from common.redaction import redact_secrets
from common.site import use_site_time_zone

LEASE = timedelta(seconds=30)
HEARTBEAT_SECONDS = 5
MAX_ATTEMPTS = 5
MAX_OUTAGE = timedelta(days=3)  # also the lifetime of an e-mailed link
MIN_OUTAGE_DELAY, MAX_OUTAGE_DELAY = timedelta(seconds=2), timedelta(minutes=1)
WORKER_ID_VARIABLE = "TAGVINE_WORKER_ID"  # set by the supervisor, and used as the prefix of a worker's claims

logger = logging.getLogger("tagvine.jobs")


class WorkerShutdown(SystemExit):
    """Raised in a running job when its worker is told to stop. As a `SystemExit`, it cancels a PostgreSQL query."""


def run(job_id: int) -> None:
    """Run a job if it is due and nobody else has it. A doubled or stale message does nothing."""
    if (job := _claim(job_id)) is None:
        return
    attempt, started = Run(job), time.monotonic()
    try:
        with _keeping_lease(attempt):
            _perform(attempt)
    except LeaseLostError:
        logger.warning("%s went to another worker.", job)
    except WorkerShutdown:
        release_jobs(attempt.row)
        return
    except ServiceUnavailableError as error:
        logger.warning("%s cannot run. %s", job, error)
        _record_outage(attempt, str(error))
    except InputError as error:
        record_failure(attempt.row, job, str(error), final=True)
    except Exception as error:
        logger.exception("%s failed.", job)
        record_failure(attempt.row, job, f"{type(error).__name__}: {error}")
    else:
        logger.info("%s is done.", job, extra={"job": job.name, "seconds": round(time.monotonic() - started, 3)})
    if following := _due_twins(job).first():
        dispatch.send(following)


def _due_twins(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(name=job.name, key=job.key, state=Job.State.WAITING, run_at__lte=timezone.now())


def _claim(job_id: int) -> Job | None:
    due = Job.objects.filter(pk=job_id, state=Job.State.WAITING, run_at__lte=timezone.now())
    if not due.exists():  # spares a stale message the write lock
        return None
    claim_id = (os.environ.get(WORKER_ID_VARIABLE, "") + secrets.token_hex(16))[:32]
    claim = {"claim": claim_id, "lease_until": timezone.now() + LEASE, "attempts": F("attempts") + 1}
    # The IntegrityError means that the same job is running for the same key; its worker sends this one next.
    with suppress(IntegrityError), transaction.atomic():
        if due.update(state=Job.State.RUNNING, **claim):
            job = Job.objects.get(pk=job_id)
            served = list(_due_twins(job).select_for_update(skip_locked=True).values_list("pk", flat=True))
            Job.objects.filter(pk__in=served).delete()
            return job
    return None


def _perform(attempt: Run) -> None:
    if (kind := KINDS.get(attempt.job.name)) is None:
        raise InputError("This version of Tagvine has no such job.")
    with use_site_time_zone():
        kind.handler(attempt)
    if not attempt.is_finished:
        with attempt.finishing():
            pass


@contextmanager
def _keeping_lease(attempt: Run) -> Iterator[None]:
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            with suppress(DatabaseError):
                attempt.row.update(lease_until=timezone.now() + LEASE)
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def release_jobs(rows: QuerySet[Job], **changes: object) -> None:
    """Return the running jobs among `rows` to the queue, without counting their current attempt."""
    rows.filter(state=Job.State.RUNNING).update(
        state=Job.State.WAITING, attempts=F("attempts") - 1, sent_at=None, lease_until=None, **changes
    )


def compute_outage_delay(waiting_since: datetime) -> timedelta:
    return min(max((timezone.now() - waiting_since) / 2, MIN_OUTAGE_DELAY), MAX_OUTAGE_DELAY)


def _record_outage(attempt: Run, cause: str) -> None:
    job, now = attempt.job, timezone.now()
    if job.created_at < now - MAX_OUTAGE:
        record_failure(attempt.row, job, cause)
    else:
        release_jobs(attempt.row, error=_sanitize_error(cause), run_at=now + compute_outage_delay(job.created_at))


def _sanitize_error(cause: str) -> str:
    return redact_secrets(cause.replace("\0", ""))[:2000]


def record_failure(row: QuerySet[Job], job: Job, cause: str, *, final: bool = False) -> None:
    """Try again after a growing pause, or stop for good."""
    now, cause = timezone.now(), _sanitize_error(cause)
    if final or job.attempts >= MAX_ATTEMPTS:
        row.update(state=Job.State.FAILED, error=cause, finished_at=now, lease_until=None)
    else:
        pause = timedelta(seconds=2 ** (job.attempts - 1))
        row.update(state=Job.State.WAITING, error=cause, run_at=now + pause, sent_at=None, lease_until=None)


def retry(job: Job) -> None:
    """Give a failed job a fresh set of attempts."""
    failed = Job.objects.filter(pk=job.pk, state=Job.State.FAILED)
    if not failed.update(state=Job.State.WAITING, attempts=0, run_at=timezone.now(), sent_at=None, finished_at=None):
        raise InputError("Only a failed job can be retried.")
    transaction.on_commit(lambda: dispatch.send(job))
