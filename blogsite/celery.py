"""The Celery application. Its one task runs a row of the job table."""

import faulthandler
import resource
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from typing import Any

from celery import Celery, signals
from django.conf import settings
from django.db import close_old_connections

from common.jobs import Queue, registry, runner
from common.models import Job

RESTART_ABOVE_BYTES = 2**30  # so that a worker that trained a large model gives its memory back
RETRY_SECONDS = 2
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# An idle worker only waits for a reply, so it needs TCP keepalive to detect that the Redis host is gone.
KEEPALIVE_OPTIONS = {"TCP_KEEPIDLE": 10, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 3, "TCP_USER_TIMEOUT": 25_000}

_publishing_resumes_at = 0.0

app = Celery("tagvine", set_as_current=False, fixups=[])
app.conf.update(
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    # A polling worker stalls on any prefetch limit. It still hoards nothing, as it polls only between jobs.
    worker_prefetch_multiplier=0,
    worker_redirect_stdouts=False,
)
if settings.REDIS_URL:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        broker_transport_options={
            "socket_connect_timeout": 5,
            "socket_timeout": 10,
            "socket_keepalive": True,
            "socket_keepalive_options": {
                getattr(socket, name): value for name, value in KEEPALIVE_OPTIONS.items() if hasattr(socket, name)
            },
        },
    )
else:
    app.conf.update(
        broker_transport="blogsite.broker:Transport",
        broker_url="memory://localhost",
        broker_transport_options={"path": str(settings.DATA_DIR / "queue.sqlite3")},
    )


@app.task(name="tagvine.run_job")
def run_job(job_id: int, seconds: int) -> None:
    close_old_connections()
    # A quick job is left to finish, so that a stop does not send an e-mail twice.
    is_quick = (run_job.request.delivery_info or {}).get("routing_key") == Queue.QUICK
    with _time_limit(seconds), nullcontext() if is_quick else _interrupt_on_stop():
        runner.run(job_id)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if peak > RESTART_ABOVE_BYTES:
        signal.raise_signal(signal.SIGTERM)


@contextmanager
def _interrupt_on_stop() -> Iterator[None]:
    """Raise `WorkerShutdown` in the block on a stop signal, then pass the signal to Celery, which would only wait."""
    received_signals: list[int] = []

    def interrupt_job(signal_number: int, frame: object) -> None:
        received_signals.append(signal_number)
        if len(received_signals) == 1:  # a repeated signal must not interrupt the cleanup
            raise runner.WorkerShutdown

    previous_handlers = {number: signal.signal(number, interrupt_job) for number in STOP_SIGNALS}
    try:
        with suppress(runner.WorkerShutdown):
            yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
        if received_signals:
            signal.raise_signal(signal.SIGTERM)


@contextmanager
def _time_limit(seconds: int) -> Iterator[None]:
    """The solo pool has no time limits. Code stuck where an exception cannot reach it ends the process."""

    def expire(*args: object) -> None:
        raise TimeoutError(f"The job took more than {seconds} seconds.")

    signal.signal(signal.SIGALRM, expire)
    signal.alarm(seconds)
    faulthandler.dump_traceback_later(seconds + 30, exit=True, file=2)
    try:
        yield
    finally:
        signal.alarm(0)
        faulthandler.cancel_dump_traceback_later()


@signals.setup_logging.connect
def keep_django_logging(**kwargs: Any) -> None:
    """Celery configures logging itself unless this signal has a receiver."""


@cache
def _publishers() -> Any:
    # By default a hung Redis blocks the sender, which is a web request, for over 45 seconds.
    return app.connection_for_write(transport_options={"max_retries": 0, **settings.REDIS_TIMEOUTS}).Pool(limit=None)


def send(job: Job) -> None:
    global _publishing_resumes_at
    if time.monotonic() < _publishing_resumes_at:  # otherwise a request would wait one timeout for each of its jobs
        raise ConnectionError(f"publishing failed less than {RETRY_SECONDS} seconds ago")
    with _publishers().acquire() as connection:
        time_limit = kind.time_limit if (kind := registry.KINDS.get(job.name)) else 60
        try:
            run_job.apply_async((job.pk, time_limit), queue=job.queue, connection=connection)
        except Exception:
            _publishing_resumes_at = time.monotonic() + RETRY_SECONDS
            connection.collect()  # so that the next send connects afresh
            raise
