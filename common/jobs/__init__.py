"""Background jobs that are never lost and take effect once. See docs/architecture.md."""

from common.jobs.registry import Queue, job, warm_up
from common.jobs.run import Run

__all__ = ["Queue", "Run", "job", "warm_up"]
