"""A bound on what a piece of work may cost, so that a limit which stops working fails a test and not the machine."""

import signal
import time
from contextlib import contextmanager

import psutil
import pytest

LOOK_EVERY = 0.02  # CPU-seconds


@contextmanager
def capped(megabytes=1024, cpu_seconds=30):
    """Counts this thread's CPU time, which a busy machine does not stretch. A call into C is judged when it returns."""
    process = psutil.Process()
    memory, start = process.memory_info().rss, time.thread_time()

    def look(*_):
        if process.memory_info().rss - memory > megabytes * 2**20:
            stop(f"{megabytes} MB")
        if time.thread_time() - start > cpu_seconds:
            stop(f"{cpu_seconds} CPU-seconds")

    def stop(cap):
        signal.setitimer(signal.ITIMER_PROF, 0)
        pytest.fail(f"Past the cap of {cap}.", pytrace=False)  # no `except Exception` can swallow it

    signal.signal(signal.SIGPROF, look)
    signal.siginterrupt(signal.SIGPROF, False)
    signal.setitimer(signal.ITIMER_PROF, LOOK_EVERY, LOOK_EVERY)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, signal.SIG_IGN)  # by default, a late signal would end the process
