"""Keeps a site's processes running, and stops them together."""

import logging
import os
import secrets
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import Error as DatabaseError

from common.jobs import runner
from common.models import Job

GRACE_SECONDS = 8
MAX_PAUSE_SECONDS = 15

logger = logging.getLogger("tagvine.start")

# The shell becomes the command, and leaves a watcher on our pipe. If we die in any way, even by SIGKILL, the pipe
# closes and the watcher ends the command's process group, so no orphan keeps the port.
WATCHED = (
    'exec 3<&0; (trap "" TERM; read _ <&3; kill -TERM 0; sleep 8; kill -KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null'
)


class Child:
    """A management command in a process group of its own."""

    def __init__(self, *arguments: str) -> None:
        self.arguments = arguments
        self.pause = 0.5
        self.restart_at: float | None = None
        self.start()

    def start(self) -> None:
        command = ["sh", "-c", WATCHED, "tagvine", sys.executable, "-P", "-m", "blogsite", *self.arguments]
        is_worker = self.arguments[0] == "worker"  # its logs go to standard error, and only banners to standard output
        self.worker_id = secrets.token_hex(8)
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL if is_worker else None,
            env=os.environ | {runner.WORKER_ID_VARIABLE: self.worker_id},
            start_new_session=True,
        )
        self.started_at, self.restart_at = time.monotonic(), None

    def restart_if_dead(self) -> None:
        now = time.monotonic()
        if self.restart_at is not None:
            if now >= self.restart_at:
                self.start()
        elif self.process.poll() is not None:
            self.kill()
            self.pause = min(2 * self.pause, MAX_PAUSE_SECONDS) if now - self.started_at < 5 else 0.5
            self.restart_at = now + self.pause
            logger.warning(
                "`%s` ended with status %s and will restart.", " ".join(self.arguments), self.process.returncode
            )

    def kill(self) -> None:
        """End whatever is left of the group, such as ffmpeg."""
        if self.process.stdin and not self.process.stdin.closed:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.stdin.close()
            self.process.wait()


def supervise(commands: list[list[str]], is_up: Callable[[], bool] = bool, welcome: str = "") -> None:
    """Run the commands until Ctrl-C or SIGTERM, printing the welcome once they are up.

    A job that the stop interrupts runs again at the next start, and keeps all its attempts.
    """
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda *_: stopping.set())
    children = [Child(*command) for command in commands]
    announced = False
    try:
        while not stopping.wait(0.2):
            for child in children:
                child.restart_if_dead()
            if not announced and (announced := is_up()):
                print(welcome, flush=True)
    finally:
        _stop(children)


def _stop(children: list[Child]) -> None:
    deadline = time.monotonic() + GRACE_SECONDS
    running_children = [child for child in children if child.process.poll() is None]
    for child in running_children:
        child.process.terminate()
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(max(0, deadline - time.monotonic()))
        child.kill()
    # A worker releases its own job, unless it was killed inside a native call, where no signal handler runs.
    with suppress(DatabaseError):  # the lease then expires instead
        for child in running_children:
            if child.process.returncode:
                runner.release_jobs(Job.objects.filter(claim__startswith=child.worker_id))
