from django.db import connection
from django.db.models import Q
from django.utils import timezone

from benchmarks.operations.servers import wait_for
from common.jobs import runner
from common.models import Job


def run_jobs(*names, allow_failure=False):
    """Run waiting jobs here, as a worker would, until none is left. Delays are skipped; appointments are not."""
    waiting = Job.objects.filter(Q(is_appointment=False) | Q(run_at__lte=timezone.now()), state="waiting")
    for _ in range(5000):
        _let_live_workers_finish()
        job = (waiting.filter(name__in=names) if names else waiting).order_by("pk").first()
        if job is None:
            return _let_live_workers_finish()
        row = Job.objects.filter(pk=job.pk)
        row.update(run_at=timezone.now())
        runner.run(job.pk)
        _let_live_workers_finish()
        failed = row.exclude(error="").first()
        assert allow_failure or not failed, f"{failed}: {failed.error}"
    raise AssertionError("Jobs keep queueing each other.")


def _let_live_workers_finish():
    """A live site's workers take jobs from the same table. They cannot see into a test's own transaction."""
    if not connection.in_atomic_block:
        wait_for(lambda: not Job.objects.filter(state="running", lease_until__gt=timezone.now()).exists())
