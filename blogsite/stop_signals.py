"""Stop signals as exceptions, so that transactions roll back and temporary files are deleted."""

import os
import signal
import sys
import threading
from typing import Any

REDELIVERY_SECONDS = 0.05


class SignalExit(SystemExit):
    def __init__(self, signal_number: int) -> None:
        super().__init__(128 + signal_number)
        self.signal_number = signal_number


def exit_on_stop_signals() -> None:
    for signal_number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(signal_number) == signal.SIG_DFL:  # nohup ignores SIGHUP
            signal.signal(signal_number, _raise_exit)
    sys.unraisablehook = _redeliver_discarded_signal


def _raise_exit(signal_number: int, frame: object) -> None:
    raise SignalExit(signal_number)


def _redeliver_discarded_signal(unraisable: Any) -> None:
    """Python discards an exception raised in a finalizer or weakref callback, so the process would keep running."""
    if not isinstance(error := unraisable.exc_value, SignalExit):
        sys.__unraisablehook__(unraisable)
        return
    timer = threading.Timer(REDELIVERY_SECONDS, os.kill, (os.getpid(), error.signal_number))
    timer.daemon = True
    timer.start()
