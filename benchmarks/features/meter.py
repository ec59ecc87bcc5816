"""Processor time inside the site's process, with that of its children (ffmpeg and the SPARQL engine)."""

import json
import resource
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import psutil
from django.utils import timezone

from benchmarks.pages_site import cpu_seconds
from common.jobs import runner
from common.models import Job

REPEATS = 5


def _children() -> list[int]:
    return [child.pid for child in psutil.Process().children()]


def _elsewhere(children: list[int]) -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) + cpu_seconds(children)


def _timed(step: Callable[[], Any], children: Callable[[], list[int]] = _children) -> tuple[float, Any]:
    elsewhere, started = _elsewhere(children()), time.process_time()
    result = step()
    seconds = time.process_time() - started + _elsewhere(children()) - elsewhere
    if getattr(result, "status_code", 200) >= 400:
        sys.exit(f"{result.request['PATH_INFO']} answered {result.status_code}: {result.content[:300]!r}")
    return seconds, result


def _report(door: str, title: str, seconds: float) -> None:
    print(json.dumps([door, title, seconds]), flush=True)


def once(door: str, title: str, step: Callable[[], Any]) -> Any:
    seconds, result = _timed(step)
    _report(door, title, seconds)
    return result


def warm(door: str, title: str, step: Callable[[], Any]) -> None:
    """The median of a few runs, after one that loads code and templates."""
    _timed(step, list)
    children = _children()
    _report(door, title, statistics.median(_timed(step, lambda: children)[0] for _ in range(REPEATS)))


def _run(job: Job) -> float:
    Job.objects.filter(pk=job.pk).update(run_at=timezone.now())
    seconds, _ = _timed(lambda: runner.run(job.pk))
    job.refresh_from_db()
    if job.state != Job.State.DONE:
        sys.exit(f"{job} failed: {job.error}")
    return seconds


def jobs(titles: dict[str, str], combine: Callable[[list[float]], float] = sum) -> None:
    """Run the waiting jobs of each name, and those that they queue, as a worker would but with no delay."""
    for name, title in titles.items():
        waiting = Job.objects.filter(name=name, state=Job.State.WAITING).order_by("pk")
        if not waiting.exists():
            sys.exit(f"Nothing asked for {name}.")
        _report("job", title, combine([_run(job) for job in iter(waiting.first, None)]))
