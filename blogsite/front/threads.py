"""Blocking calls from the event loop, for less CPU than `run_in_executor`, which every page would pay."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from time import monotonic
from typing import Any

Task = tuple[asyncio.Future[Any], Callable[..., Any], tuple[Any, ...]]


class Threads:
    """Threads start on demand. The one that rested last works next: its database connection and caches are warm.

    A call has `head_start` seconds to itself before another thread joins in. Quick calls thus run one after another,
    which costs less than passing the interpreter's lock between cores at every query.
    """

    def __init__(self, limit: int, head_start: float = 0) -> None:
        self._limit, self._head_start = limit, head_start
        self._waiting: deque[Task] = deque()
        self._idle: list[SimpleQueue[Task]] = []
        self._busy = 0
        self._newest: asyncio.Future[Any] | None = None  # the call that began last, while it runs
        self._began = 0.0
        self._timer: asyncio.TimerHandle | None = None

    async def run[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((future, function, arguments))
        self._hand_out()
        return await future

    def _hand_out(self) -> None:
        while self._waiting and self._busy < self._limit:
            if self._newest and (left := self._began + self._head_start - monotonic()) > 0:
                self._timer = self._timer or asyncio.get_running_loop().call_later(left, self._look_again)
                return
            if task := self._next():
                (self._idle.pop() if self._idle else self._start()).put(task)
                self._busy += 1

    def _look_again(self) -> None:
        self._timer = None
        self._hand_out()

    def _next(self) -> Task | None:
        """The loop and the threads all take from the queue, so it may be empty by now."""
        try:
            task = self._waiting.popleft()
        except IndexError:
            return None
        self._newest, self._began = task[0], monotonic()
        return task

    def _start(self) -> SimpleQueue[Task]:
        inbox: SimpleQueue[Task] = SimpleQueue()
        threading.Thread(target=self._work, args=[inbox], daemon=True).start()
        return inbox

    def _work(self, inbox: SimpleQueue[Task]) -> None:
        going_on = None
        while True:
            going_on = self._perform(inbox, *(going_on or inbox.get()))

    def _perform(
        self, inbox: SimpleQueue[Task], future: asyncio.Future[Any], function: Callable[..., Any], arguments: Any
    ) -> Task | None:
        """Returns the call to go on with. A thread that others have overtaken takes none, and rests."""
        settle: Callable[[Any], None]
        try:
            settle, outcome = future.set_result, None if future.cancelled() else function(*arguments)
        except Exception as error:
            settle, outcome = future.set_exception, error
        going_on = self._next() if self._newest is future else None
        future.get_loop().call_soon_threadsafe(self._finish, None if going_on else inbox, future, settle, outcome)
        return going_on

    def _finish(
        self, rested: SimpleQueue[Task] | None, future: asyncio.Future[Any], settle: Callable[[Any], None], outcome: Any
    ) -> None:
        if not future.cancelled():
            settle(outcome)
        if self._newest is future:
            self._newest = None
        if rested:
            self._idle.append(rested)
            self._busy -= 1
            self._hand_out()
