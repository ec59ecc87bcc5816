import logging
import signal
import threading
from itertools import count
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection

from blogsite.query_timeout import enable_query_timeout
from common.commands import SiteCommand
from common.jobs import sweeper

TICK_SECONDS = 0.5
TICKS_BETWEEN_RECURRING = 120

logger = logging.getLogger("tagvine.jobs")


class Command(SiteCommand):
    help = "Run the scheduler alone: it sends jobs that are due, and sends again those that stalled."

    def handle(self, *args: Any, **options: Any) -> None:
        enable_query_timeout()
        stopping = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopping.set())
        for tick in count():
            try:
                sweeper.sweep()
                if tick % TICKS_BETWEEN_RECURRING == 0:
                    sweeper.enqueue_recurring()
            except DatabaseError as error:
                logger.warning("The scheduler cannot use the database (%s), and will try again.", error)
                connection.close()
                stopping.wait(2)
            if stopping.wait(TICK_SECONDS):
                return
