"""Checks for load balancers and monitors."""

import logging
from collections.abc import Callable
from datetime import timedelta
from functools import cache

from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from common.jobs import Queue
from common.models import Job, SiteSettings

OVERDUE = timedelta(minutes=1)

logger = logging.getLogger("tagvine.health")


def stalled_queues() -> list[str]:
    """Queues with overdue jobs on which nothing has run lately."""
    now = timezone.now()
    return [
        queue
        for queue in Queue
        if Job.objects.filter(state=Job.State.WAITING, queue=queue, run_at__lt=now - OVERDUE).exists()
        and not Job.objects.filter(state=Job.State.RUNNING, queue=queue, lease_until__gt=now).exists()
        and not Job.objects.filter(state=Job.State.DONE, queue=queue, finished_at__gt=now - OVERDUE).exists()
    ]


@cache  # only a success is remembered, as a failure raises
def _check_migrations() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise RuntimeError("Migrations are waiting. Run `migrate`.")


def _passes(check: Callable[[], object]) -> bool:
    try:
        check()
    except Exception as error:
        logger.warning("A readiness check failed: %s", error)
        return False
    return True


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    can_serve = _passes(SiteSettings.load)
    return JsonResponse({"database": can_serve}, status=200 if can_serve else 503)


@never_cache
def readyz(request: HttpRequest) -> JsonResponse:
    """Stalled workers are reported but are no reason to take a web process out of service."""
    checks = {
        "database": _passes(SiteSettings.load),
        "migrations": _passes(_check_migrations),
        "storage": _passes(lambda: default_storage.exists("readyz")),
    }
    is_ready = all(checks.values())
    return JsonResponse(checks | {"workers": is_ready and not stalled_queues()}, status=200 if is_ready else 503)
