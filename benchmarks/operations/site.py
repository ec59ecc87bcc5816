"""A throwaway site, driven from outside as its users drive it."""

import os
import secrets
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import httpx
import psycopg

from benchmarks.operations.servers import free_port, wait_for

ROOT = Path(__file__).resolve().parents[2]
FIRST_CONTENT = """
from common.models import User
from ontology_admin import starter_ontology
starter_ontology.install(User.objects.create_superuser("admin"))
"""


class Site:
    """It has an admin, the starter ontology and no API throttle. Leaving its stack stops all that it started."""

    def __init__(self, stack: ExitStack, **settings: str) -> None:
        self.stack = stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tagvine-drill-")))
        self.log = self.folder / "log"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("TAGVINE_", "AWS_"))}
        self.environment = inherited | {
            "DJANGO_SETTINGS_MODULE": "blogsite.settings",
            "DATABASE_URL": "",
            "REDIS_URL": "",
            "TAGVINE_DATA_DIR": str(self.folder / "data"),
            "TAGVINE_SECRET_KEY": secrets.token_urlsafe(50),
            "TAGVINE_API_RATE": "0",
            **settings,
        }
        self.manage("migrate")
        self.manage("shell", "--command", FIRST_CONTENT)
        self.token = self.manage("make_token", "admin").strip()

    def _command(self, arguments: tuple[object, ...]) -> list[str]:
        return [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]

    def manage(self, *arguments: object) -> str:
        done = subprocess.run(self._command(arguments), env=self.environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def spawn(self, *arguments: object, own_folder: bool = False) -> subprocess.Popen[bytes]:
        folder = {"TAGVINE_DATA_DIR": tempfile.mkdtemp(dir=self.folder)} if own_folder else {}
        with self.log.open("a") as log:
            process = subprocess.Popen(
                self._command(arguments), env=self.environment | folder, cwd=ROOT, stdout=log, stderr=log
            )
        self.stack.callback(process.wait)
        self.stack.callback(process.terminate)
        return process

    def serve(self, command: str = "start", own_folder: bool = False) -> httpx.Client:
        """Start the site, or its web server alone, and return the admin's client."""
        port = free_port()
        self.process = self.spawn(command, "--port", port, own_folder=own_folder)
        client = self.client(f"http://127.0.0.1:{port}")
        wait_for(lambda: is_healthy(client))
        return client

    def client(self, url: httpx.URL | str, signed_in: bool = True) -> httpx.Client:
        headers = {"Authorization": f"Bearer {self.token}"} if signed_in else {}
        client = httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False)
        self.stack.callback(client.close)
        return client

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        url, path = self.environment["DATABASE_URL"], Path(self.environment["TAGVINE_DATA_DIR"]) / "tagvine.sqlite3"
        database: Any = (
            psycopg.connect(url, autocommit=True) if url else sqlite3.connect(path, timeout=30, isolation_level=None)
        )
        with closing(database):
            cursor = database.execute(sql)
            return list(cursor.fetchall()) if cursor.description else []

    def count(self, rows: str) -> int:
        return int(self.query(f"SELECT count(*) FROM {rows}")[0][0])


def is_healthy(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/healthz").status_code == 200
    return False


def send(client: httpx.Client, path: str, **fields: Any) -> Any:
    return client.post(f"/api/v1/{path}/", json=fields).raise_for_status().json()
