"""Declaring kinds of job, and asking for them to run."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from common.jobs import dispatch
from common.jobs.run import Run
from common.models import Job

Handler = Callable[[Run], None]


class Queue(StrEnum):
    QUICK = "quick"  # someone is waiting: about a second at most
    SLOW = "slow"
    VIDEO = "video"


@dataclass(frozen=True)
class JobKind:
    name: str
    handler: Handler
    queue: Queue
    time_limit: int
    every: timedelta | None

    def enqueue(self, key: object = "", *, delay: float = 0) -> Job:
        """Ask for a run, in the caller's transaction. Requests made before it starts share that one run."""
        run_at = timezone.now() + timedelta(seconds=delay)
        with transaction.atomic(savepoint=False):
            # The lock keeps a worker from starting the shared run before our changes are committed.
            waiting = self.rows(key).filter(state=Job.State.WAITING, is_appointment=False, attempts=0)
            row = waiting.select_for_update(skip_locked=True).first()
            if row is None:
                row = Job.objects.create(name=self.name, key=str(key), queue=self.queue, run_at=run_at)
            elif run_at < row.run_at:
                row.run_at = run_at
                row.save(update_fields=["run_at"])
            if not delay:
                transaction.on_commit(partial(dispatch.send, row))
        return row

    def enqueue_many(self, keys: Iterable[object]) -> None:
        """Ask for a run per key. The sweeper sends them, a batch at a time, so newer work does not wait behind them."""
        Job.objects.bulk_create((Job(name=self.name, key=str(key), queue=self.queue) for key in keys), batch_size=500)

    def schedule(self, key: object, at: datetime) -> Job:
        """Ask for a run at a given time. The handler must check that it is still wanted."""
        self.rows(key).filter(state=Job.State.WAITING, is_appointment=True).delete()
        return Job.objects.create(name=self.name, key=str(key), queue=self.queue, run_at=at, is_appointment=True)

    def rows(self, key: object = "") -> QuerySet[Job]:
        return Job.objects.filter(name=self.name, key=str(key))

    def latest(self, key: object = "") -> Job | None:
        """The newest request, for showing its state, progress or error."""
        return self.rows(key).order_by("-pk").first()


KINDS: dict[str, JobKind] = {}
WARM_UPS: dict[Queue, list[Callable[[], None]]] = defaultdict(list)


def job(
    name: str, *, queue: Queue = Queue.QUICK, time_limit: int = 300, every: timedelta | None = None
) -> Callable[[Handler], JobKind]:
    """Declare a job. Its name is stored in the database, so it must not change."""

    def register(handler: Handler) -> JobKind:
        KINDS[name] = JobKind(name, handler, queue, time_limit, every)
        return KINDS[name]

    return register


def warm_up(queue: Queue) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Declare something for a worker process to load before its first job."""

    def register(load: Callable[[], None]) -> Callable[[], None]:
        WARM_UPS[queue].append(load)
        return load

    return register
