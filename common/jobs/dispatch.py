"""Telling workers about a job. A failure here only delays it: the sweeper tries again."""

import logging
from collections.abc import Callable

from common.models import Job

logger = logging.getLogger("tagvine.jobs")
_broker: Callable[[Job], None]


def use_broker(send_message: Callable[[Job], None]) -> None:
    global _broker
    _broker = send_message


def send(job: Job) -> bool:
    try:
        _broker(job)
    except Exception as error:
        logger.warning("The queue is unreachable (%s); %s will be sent again.", error, job)
        return False
    return True
