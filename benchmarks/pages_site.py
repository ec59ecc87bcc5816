"""Filling a site through its own commands, serving it, and reading a server's processor time."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import psutil

from benchmarks import pages_corpus
from benchmarks.operations.servers import free_port, wait_for

MANAGE = [sys.executable, str(Path(__file__).resolve().parent.parent / "manage.py")]
START_SECONDS = 300


def site_environment(folder: Path, database_url: str = "", **more: str) -> dict[str, str]:
    own = {"TAGVINE_DATA_DIR": str(folder), "DATABASE_URL": database_url, "REDIS_URL": "", "TAGVINE_API_RATE": "0"}
    return os.environ | own | more


def fill_site(environment: dict[str, str], posts: int, concepts: int) -> Path:
    """Import the made-up blog, unless the folder has it from an earlier run. Returns the file of posts."""
    folder = Path(environment["TAGVINE_DATA_DIR"])
    subprocess.run([*MANAGE, "migrate", "-v0"], env=environment, check=True)
    if not (folder / "filled").exists():
        pages_corpus.write_concepts(folder / "concepts.csv", concepts)
        pages_corpus.write_posts(folder / "posts.jsonl", posts, concepts)
        for command, name in (("import_ontology", "concepts.csv"), ("import_posts", "posts.jsonl")):
            subprocess.run([*MANAGE, command, folder / name], env=environment, check=True, stdout=sys.stderr)
        (folder / "filled").touch()
    return folder / "posts.jsonl"


def cpu_seconds(pids: Sequence[int]) -> float:
    """Processor time to the nanosecond, from the clock that Linux keeps for each process."""
    return sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)


@dataclass
class Server:
    port: int
    pids: list[int]

    def connect(self) -> HTTPConnection:
        return HTTPConnection("127.0.0.1", self.port, timeout=120)


def get(connection: HTTPConnection, path: str, **headers: str) -> bytes:
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        raise RuntimeError(f"{path} answered {response.status}.")
    return body


@contextmanager
def serving(command: Sequence[str], environment: dict[str, str]) -> Iterator[Server]:
    """Run a server on a free loopback port, which is added to the command."""
    server = Server(free_port(), [])
    process = subprocess.Popen([*command, "--port", str(server.port)], env=environment, stdout=sys.stderr)
    try:
        wait_for(lambda: process.poll() is not None or _answers(server), START_SECONDS)
        if process.returncode is not None:
            raise RuntimeError(f"{command} did not start.")
        server.pids = [process.pid, *(child.pid for child in psutil.Process(process.pid).children(recursive=True))]
        yield server
    finally:
        process.terminate()
        process.wait()


def _answers(server: Server) -> bool:
    with suppress(ConnectionError):
        return bool(get(server.connect(), "/"))
    return False
