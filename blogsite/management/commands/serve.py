import os
import resource
import sys
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings

from blogsite.operations.metrics import share_metrics_between_processes
from blogsite.staticfiles import collect_if_changed
from common.commands import SiteCommand


def allow_open_files(count: int) -> None:
    """The usual allowance of 1,024 would be spent by a few hundred viewers, each with a socket and a file."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= allowed < count:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(count, most) if most >= 0 else count, most))


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="Address to listen on. The default is this machine only.")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--processes", type=int, default=1, help="Web processes.")


class Command(SiteCommand):
    help = "Run the web server alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, processes: int, **options: Any) -> None:
        collect_if_changed()
        share_metrics_between_processes(port)
        allow_open_files(2 * settings.MAX_REQUESTS_AT_ONCE + 1024)
        server = ["--interface", "asginl", "--no-ws", "--log-level", "error", "--workers-kill-timeout", "5"]
        server += ["--backpressure", str(settings.MAX_REQUESTS_AT_ONCE)]
        address = ["--host", host, "--port", str(port), "--workers", str(processes), "--respawn-failed-workers"]
        os.execv(
            sys.executable, [sys.executable, "-P", "-m", "granian", *server, *address, "blogsite.front:application"]
        )
