import http.client
import os
import socket
from argparse import ArgumentParser
from contextlib import closing
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connections

from blogsite.accounts.first_run import setup_path
from blogsite.accounts.people import has_admin
from blogsite.backup.maintenance import lock_for_maintenance
from blogsite.management.commands.serve import add_address_arguments
from blogsite.operations.supervisor import supervise
from common.commands import SiteCommand
from common.errors import InputError
from common.jobs import Queue
from common.language import encoder

EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Command(SiteCommand):
    help = "Migrate, then run the web server, the workers and the scheduler until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)
        parser.add_argument("--demo", action="store_true", help="Fill an empty site with samples and accounts.")

    def handle(self, *args: Any, host: str, port: int, processes: int, demo: bool, **options: Any) -> None:
        host = _claimable_address(host, port)
        with lock_for_maintenance():
            self._prepare()
            welcome = self._welcome(demo, url := _site_url(host, port))
        connections.close_all()
        if not settings.SITE_URL and host not in ("127.0.0.1", "::1", *EVERY_ADDRESS):
            os.environ["TAGVINE_SITE_URL"] = url
        serve = ["serve", "--host", host, "--port", str(port), "--processes", str(processes)]
        supervise(
            [serve, ["scheduler"], *(["worker", queue, "--once"] for queue in Queue)],
            is_up=lambda: _answers(EVERY_ADDRESS.get(host, host), port),
            welcome=welcome,
        )

    def _prepare(self) -> None:
        _check_own_weights()
        call_command("migrate", interactive=False, verbosity=0)
        try:
            encoder.fetch()
        except encoder.EncoderError as error:
            self.tell(str(error))

    def _welcome(self, demo: bool, url: str) -> str:
        lines = [f"Tagvine is running at {url}/ (Ctrl-C stops it)."]
        if demo and (passwords := _install_demo()):
            lines += ["", "Sample accounts and their passwords:"]
            lines += [f"  {username:8} {password}" for username, password in passwords.items()]
        if not has_admin():
            lines += ["", "Open this one-time link to create the admin:", f"  {url}{setup_path()}"]
        return "\n".join(lines)


def _check_own_weights() -> None:
    if os.environ.get("TAGVINE_RANKER"):
        from tagging.engine.ranker import Ranker  # it loads SciPy, which this long-lived process does not need

        Ranker.shipped()


def _install_demo() -> dict[str, str]:
    from blogsite.demo.site import install_demo  # it loads the engines, which this long-lived process does not need

    return install_demo()


def _claimable_address(host: str, port: int) -> str:
    """The host's numeric address. The web server shares ports, so it would not notice a second site itself."""
    try:
        family, *_, address = socket.getaddrinfo("127.0.0.1" if host == "localhost" else host, port)[0]
        socket.create_server((host if host != "localhost" else "127.0.0.1", port), family=family).close()
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. Try another --host or --port.") from error
    return str(address[0])


def _site_url(host: str, port: int) -> str:
    host = EVERY_ADDRESS.get(host, host)
    return settings.SITE_URL or (f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")


def _answers(host: str, port: int) -> bool:
    try:
        with closing(http.client.HTTPConnection(host, port, timeout=2)) as connection:
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
    except OSError, http.client.HTTPException:
        return False
