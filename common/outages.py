"""Failure handling for the external services that the site calls."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

PROBE_WAIT_SECONDS = 0.5


class ServiceUnavailableError(Exception):
    """The mail server or the file storage failed. A request gets 503, and a job is postponed.

    It is not an `OSError`, which file readers would report as a damaged file.
    """


class CircuitBreaker:
    """After a failure, allows one call at a time and rejects the others, until a call succeeds."""

    def __init__(self) -> None:
        self._condition = threading.Condition()
        self._error_message = ""  # empty while the circuit is closed
        self._succeeded_at = 0.0
        self._probe_started_at: float | None = None

    @contextmanager
    def guard_call(self) -> Iterator[None]:
        """Count the block as failed if it raises `ServiceUnavailableError`."""
        is_probe, started_at = self._admit_call(), monotonic()
        error_message = ""
        try:
            yield
        except ServiceUnavailableError as error:
            error_message = str(error)
            raise
        finally:
            with self._condition:
                if not error_message:
                    self._error_message, self._succeeded_at = "", monotonic()
                elif self._succeeded_at < started_at:  # one failure among concurrent successes is not an outage
                    self._error_message = error_message
                if is_probe:
                    self._probe_started_at = None
                self._condition.notify_all()

    def _admit_call(self) -> bool:
        """Return whether the call is the probe. Other calls wait briefly for it, as the service may have recovered."""
        with self._condition:
            if self._error_message and (probe_started_at := self._probe_started_at) is not None:
                timeout = probe_started_at + PROBE_WAIT_SECONDS - monotonic()
                self._condition.wait_for(lambda: self._probe_started_at != probe_started_at, max(timeout, 0))
                if self._error_message:
                    raise ServiceUnavailableError(self._error_message)
            if self._error_message:
                self._probe_started_at = monotonic()
            return bool(self._error_message)
