"""Running the product as its users do: in processes of its own."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from benchmarks.operations.servers import free_port, wait_for

ROOT = Path(__file__).resolve().parents[2]


def is_serving(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/healthz", trust_env=False, verify=False).status_code == 200
    return False


def site_environment(**variables):
    return os.environ | {"DJANGO_SETTINGS_MODULE": "blogsite.settings"} | {k: str(v) for k, v in variables.items()}


def database_under_test():
    from django.db import connection

    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        return f"sqlite:///{name}"
    return urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()


def manage(*arguments, check=True, **variables):
    """Run a management command. Keyword arguments are environment variables."""
    command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
    result = subprocess.run(command, env=site_environment(**variables), capture_output=True, text=True, timeout=600)
    assert not check or result.returncode == 0, result.stderr
    return result


@contextmanager
def running(*arguments, output=None, **variables):
    command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
    process = subprocess.Popen(command, env=site_environment(**variables), cwd=ROOT, stdout=output, stderr=output)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(60)


@contextmanager
def running_site(*arguments, command="start", **options):
    """`manage.py start` on a free port. Gives the process, whose `url` is the site's address."""
    port = free_port()
    with running(command, "--port", port, *arguments, **options) as process:
        process.url = f"http://127.0.0.1:{port}"
        wait_for(lambda: process.poll() is not None or is_serving(process.url))
        assert process.poll() is None, "The site did not start."
        yield process
