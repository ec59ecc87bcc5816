"""Throwaway PostgreSQL, Redis and S3 servers on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_for[Value](condition: Callable[[], Value], seconds: float = 180) -> Value:
    """The condition's first true value. The limit only keeps a fault from hanging the run."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting after {seconds} seconds.")
        time.sleep(0.05)
    return value


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Server:
    """A program in the foreground on a free port, for the length of a `with` block."""

    def __init__(self) -> None:
        self.port = free_port()

    def command(self) -> list[str]:
        raise NotImplementedError

    def start(self) -> None:
        self.process = subprocess.Popen(self.command(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port))

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()


class Redis(Server):
    """It saves nothing, so a restart also flushes it."""

    program = shutil.which("redis-server")

    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self) -> list[str]:
        return [str(self.program), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class S3(Server):
    def command(self) -> list[str]:
        return [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(self.port)]

    def new_bucket(self, name: str) -> dict[str, str]:
        """The settings that point a site at it."""
        import boto3

        endpoint = f"http://127.0.0.1:{self.port}"
        boto3.client(
            "s3", "us-east-1", endpoint_url=endpoint, aws_access_key_id="test", aws_secret_access_key="test"
        ).create_bucket(Bucket=name)
        keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true"}
        return keys | {"AWS_DEFAULT_REGION": "us-east-1", "TAGVINE_S3_BUCKET": name, "TAGVINE_S3_ENDPOINT": endpoint}


class Postgres(Server):
    program = shutil.which("pg_ctl") or max(map(str, Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")), default=None)

    @property
    def url(self) -> str:
        return f"postgres://postgres@127.0.0.1:{self.port}/postgres"

    def _control(self, *arguments: str) -> None:
        # PostgreSQL refuses to run as root.
        account: dict[str, Any] = {"user": "nobody"} if os.geteuid() == 0 else {}
        command = [str(self.program), "--silent", "--pgdata", str(self.folder), *arguments]
        subprocess.run(command, check=True, cwd="/", stdout=subprocess.DEVNULL, **account)

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c max_connections=200"
        self._control("start", "--log", str(self.folder / "log"), "--options", options)

    def stop(self) -> None:
        """As in a crash: connections are cut, and the next start replays the log."""
        self._control("stop", "--mode", "immediate")

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix="tagvine-postgres-"))
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
        self._control(
            "init", "--options", "--username postgres --auth trust --encoding UTF8 --locale C.UTF-8 --no-sync"
        )
        return super().__enter__()

    def __exit__(self, *error: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)
