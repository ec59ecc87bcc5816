"""A limit on how many of the threads that render pages may wait for S3 at once."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from common.outages import ServiceUnavailableError

MAX_STORAGE_CALLS = 4
SLOT_TIMEOUT_SECONDS = 1

_slots = threading.BoundedSemaphore(MAX_STORAGE_CALLS)
_is_limited = ContextVar("is_limited", default=False)


def call_with_storage_limit[Result](function: Callable[..., Result], *arguments: object) -> Result:
    with _is_limited.set(True):
        return function(*arguments)


@contextmanager
def acquire_storage_slot() -> Iterator[None]:
    """Hold a slot for the block, if it runs inside `call_with_storage_limit`."""
    if not _is_limited.get():
        yield
        return
    if not _slots.acquire(timeout=SLOT_TIMEOUT_SECONDS):
        raise ServiceUnavailableError(f"{MAX_STORAGE_CALLS} page requests are already waiting for the S3 storage.")
    try:
        with _is_limited.set(False):  # a nested call uses the same slot
            yield
    finally:
        _slots.release()
