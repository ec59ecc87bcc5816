"""The scheduler's side: send what is due, and send again what stalled. Several sweepers may run at once."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from common.jobs import dispatch
from common.jobs.registry import KINDS, Queue
from common.jobs.runner import record_failure
from common.models import Job

RESEND_AFTER = timedelta(seconds=10)
# Only the head of each queue is sent, so a backlog neither floods the broker nor holds up a fresh save for long.
BATCH = 50


def sweep() -> None:
    _reclaim_abandoned()
    for queue in Queue:
        _send_due(queue)


def _reclaim_abandoned() -> None:
    abandoned = Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=timezone.now())
    if abandoned.exists():
        with transaction.atomic():
            for job in abandoned.select_for_update(skip_locked=True):
                record_failure(Job.objects.filter(pk=job.pk), job, "The worker stopped before it finished.")


def _send_due(queue: Queue) -> None:
    now = timezone.now()
    sent = []
    for job in Job.objects.filter(state=Job.State.WAITING, queue=queue, run_at__lte=now).order_by("run_at")[:BATCH]:
        if job.sent_at is None or job.sent_at < now - RESEND_AFTER:
            if not dispatch.send(job):
                break
            sent.append(job.pk)
    if sent:
        with transaction.atomic():
            free = Job.objects.filter(pk__in=sent, state=Job.State.WAITING).select_for_update(skip_locked=True)
            Job.objects.filter(pk__in=list(free.values_list("pk", flat=True))).update(sent_at=now)


def enqueue_recurring() -> None:
    for kind in KINDS.values():
        if kind.every:
            last = kind.rows().aggregate(last=Max("created_at"))["last"]
            if last is None or last < timezone.now() - kind.every:
                kind.enqueue()
