import secrets

import psycopg
import pytest

from benchmarks.operations.servers import Postgres
from tests.backup.sites import Site
from tests.front.s3 import s3_endpoint, s3_storage  # noqa: F401


@pytest.fixture(scope="session")
def postgres():
    if Postgres.program is None:
        pytest.skip("PostgreSQL is not installed.")
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def new_site(request, tmp_path):
    if request.param == "sqlite":
        return Site(tmp_path / "new")
    url, name = request.getfixturevalue("postgres").url, f"site_{secrets.token_hex(4)}"
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    return Site(tmp_path / "new", url.removesuffix("postgres") + name)
