import logging
import os
import socket
import warnings
from argparse import ArgumentParser
from typing import Any

from blogsite.operations.supervisor import supervise
from common.commands import SiteCommand
from common.jobs import Queue
from common.jobs.registry import WARM_UPS

logger = logging.getLogger("tagvine.jobs")


class Command(SiteCommand):
    help = "Run Celery workers alone, and restart any that ends."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queues", nargs="+", choices=[queue.value for queue in Queue])
        parser.add_argument("--processes", type=int, default=1, help="Jobs to run at once.")
        parser.add_argument("--once", action="store_true", help="Be one worker, which something else restarts.")

    def handle(self, *args: Any, queues: list[str], processes: int, once: bool, **options: Any) -> None:
        if once:
            _warm_up(queues)
            _work(queues)
        else:
            supervise([["worker", *queues, "--once"]] * processes)


def _warm_up(queues: list[str]) -> None:
    for load in (load for queue in queues for load in WARM_UPS[Queue(queue)]):
        try:
            load()
        except Exception:
            logger.exception("A worker could not prepare itself; its first job will try again.")


def _work(queues: list[str]) -> None:
    """One job at a time, in this process, as Celery's own pool can stop taking work for good.

    With its event loop that follows a reconnection to Redis, and without it the death of an idle process.
    """
    from celery.exceptions import SecurityWarning

    from blogsite.celery import app

    warnings.simplefilter("ignore", SecurityWarning)  # one paragraph per worker whenever a container runs as root
    app.Worker(
        hostname=f"{'-'.join(queues)}-{os.getpid()}@{socket.gethostname()}",
        queues=queues,
        pool_cls="solo",
        use_eventloop=False,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
