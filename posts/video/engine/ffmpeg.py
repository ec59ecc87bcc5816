"""Running ffmpeg on one untrusted file, within a time limit."""

import errno
import os
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import imageio_ffmpeg

from common.errors import InputError

MAX_LOG_BYTES = 2**20
NICENESS = 10
PROBE_TIMEOUT = 300
# A frame may be 8K. Decoders refuse a larger one before they allocate it.
MAX_PIXELS = 8192 * 4608
# The file arrives as standard input, which is the only protocol allowed, so whatever
# it names, ffmpeg can open no other file and no address.
SOURCE = ("-protocol_whitelist", "fd", "-format_whitelist", "mov,matroska", "-max_pixels", str(MAX_PIXELS), "-i", "fd:")
# ffmpeg would take six unlabelled channels for 5.1, and drop the fourth from a downmix as the subwoofer's.
NO_LAYOUT_GUESS = ("-guess_layout_max", "2")

Progress = Callable[[float], None]


@dataclass(frozen=True)
class Run:
    succeeded: bool
    log: str


def run(
    source: Path,
    output: Sequence[str],
    *,
    time_limit: float,
    before: Sequence[str] = (),
    progress: Progress | None = None,
) -> Run:
    """Run ffmpeg on `source`. `progress` hears the seconds written so far, and may raise to stop the run."""
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-hide_banner", "-nostdin", "-nostats", "-y", "-progress", "pipe:1"]
    # The limit on CPU time ends an ffmpeg whose worker was killed and can no longer do so.
    command += ["-timelimit", str(int(time_limit * (os.cpu_count() or 1)) + 1)]
    command += [*before, *NO_LAYOUT_GUESS, *SOURCE, *output]
    with (
        source.open("rb") as video,
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdin=video, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        _follow(process, time_limit, progress)
        log.seek(0)
        report = log.read(MAX_LOG_BYTES).decode(errors="replace")
    # These are the server's troubles, not the file's, so another try may work. 255 follows a caught signal.
    if process.returncode < 0 or process.returncode in (255, 256 - errno.ENOSPC):
        raise OSError(f"ffmpeg was stopped (status {process.returncode}): {report[-300:]}")
    return Run(process.returncode == 0, report)


def _follow(process: subprocess.Popen[bytes], time_limit: float, progress: Progress | None) -> None:
    def expire() -> None:
        expired.set()
        process.kill()

    expired = threading.Event()
    watchdog = threading.Timer(time_limit, expire)
    watchdog.start()
    try:
        _yield_to_pages(process.pid)
        assert process.stdout
        _read_progress(process.stdout, progress)
        process.wait()
    finally:
        watchdog.cancel()
        process.kill()
    if expired.is_set():
        raise InputError(f"Converting this video took longer than the limit of {time_limit / 60:.0f} minutes.")


def _yield_to_pages(pid: int) -> None:
    if hasattr(os, "setpriority"):
        with suppress(OSError):  # It has ended, or runs at a lower priority already.
            os.setpriority(os.PRIO_PROCESS, pid, NICENESS)


def _read_progress(lines: IO[bytes], progress: Progress | None) -> None:
    seconds = 0.0
    for line in lines:
        key, _, value = line.strip().partition(b"=")
        if key == b"out_time_us" and value.isdigit():
            seconds = int(value) / 1e6
        elif key == b"progress" and progress:
            progress(seconds)
