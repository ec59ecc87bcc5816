"""Prometheus metrics and a log line per request. Both cost nothing until they are turned on."""

import logging
import os
import shutil
import time
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.db.models import Count, Min
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache

from common.jobs import Queue
from common.models import Job

METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

logger = logging.getLogger("tagvine.requests")


@cache
def _request_seconds() -> Any:
    from prometheus_client import Histogram

    buckets = (0.005, 0.02, 0.05, 0.15, 0.5, 2, 10)
    return Histogram("tagvine_request_seconds", "Time to answer.", ["view", "method", "status"], buckets=buckets)


class MetricsMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        if not (settings.METRICS_TOKEN or logger.isEnabledFor(logging.INFO)):
            raise MiddlewareNotUsed
        self.get_response = get_response
        self.seconds = _request_seconds() if settings.METRICS_TOKEN else None

    def __call__(self, request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = self.get_response(request)
        seconds = time.perf_counter() - started
        # The route and not the path: paths hold secrets such as password links, and are too many to count.
        route = request.resolver_match.route if request.resolver_match else "-"
        method = request.method if request.method in METHODS else "other"
        if self.seconds:
            self.seconds.labels(route, method, response.status_code).observe(seconds)
        facts = {"method": method, "route": route, "status": response.status_code, "seconds": round(seconds, 4)}
        logger.info("%s /%s %s", method, route, response.status_code, extra=facts)
        return response


class QueueCollector:
    def collect(self) -> Iterator[Any]:
        from prometheus_client.core import GaugeMetricFamily

        jobs = GaugeMetricFamily("tagvine_jobs", "Rows in the job table.", labels=["queue", "state"])
        delay = GaugeMetricFamily("tagvine_queue_delay_seconds", "Wait of the oldest due job.", labels=["queue"])
        counts = {
            (queue, state): n for queue, state, n in Job.objects.values_list("queue", "state").annotate(Count("pk"))
        }
        now = timezone.now()
        for queue in Queue:
            for state in Job.State:
                jobs.add_metric([queue, state], counts.get((queue, state), 0))
            due = Job.objects.filter(state=Job.State.WAITING, queue=queue, run_at__lte=now)
            delay.add_metric([queue], (now - (due.aggregate(oldest=Min("run_at"))["oldest"] or now)).total_seconds())
        yield from (jobs, delay)


def share_metrics_between_processes(port: int) -> None:
    """Call before the web server starts, so that any of its processes can report for all."""
    if settings.METRICS_TOKEN:
        folder = settings.DATA_DIR / "metrics" / str(port)  # several servers may share a data directory
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    offered = request.headers.get("Authorization", "")
    if not (settings.METRICS_TOKEN and constant_time_compare(offered, f"Bearer {settings.METRICS_TOKEN}")):
        raise Http404
    from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest, multiprocess

    registry = CollectorRegistry()
    registry.register(QueueCollector())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        multiprocess.MultiProcessCollector(registry)
    else:
        registry.register(_request_seconds())
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
