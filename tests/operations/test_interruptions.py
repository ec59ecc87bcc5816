"""Upgrades, first starts and jobs that are interrupted or run concurrently."""

import signal
import sqlite3
import sys
from contextlib import ExitStack, closing
from unittest.mock import Mock

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from blogsite.backup import before_migrating
from blogsite.operations import supervisor
from common.models import Job
from tests.support.processes import database_under_test, free_port, is_serving, running, wait_for


def test_the_copy_from_before_an_upgrade_survives_any_number_of_attempts(tmp_path, monkeypatch):
    database = sqlite3.connect(tmp_path / "site.sqlite3")
    settings_dict = {"NAME": tmp_path / "site.sqlite3"}
    fake_connection = Mock(vendor="sqlite", connection=database, settings_dict=settings_dict)
    monkeypatch.setattr(before_migrating, "connection", fake_connection)
    monkeypatch.setattr(before_migrating, "MigrationExecutor", Mock(return_value=(executor := Mock())))

    def attempt_upgrade(version, pending):
        """Return the `user_version` of each copy."""
        database.execute(f"PRAGMA user_version = {version}")
        executor.migration_plan.return_value = [(name, False) for name in pending]
        assert before_migrating.copy_before_migrating().exists()
        versions = []
        for path in sorted(tmp_path.glob("before-upgrade/*.sqlite3")):
            with closing(sqlite3.connect(path)) as copy:
                versions += copy.execute("PRAGMA user_version").fetchone()
        return versions

    with closing(database):
        for version, pending in enumerate(["abcde", "bcde", "cde", "de", "e"]):
            assert attempt_upgrade(version, pending) == [0]
        for version in range(10, 15):  # rolled back, used, and stopped before the first migration
            assert attempt_upgrade(version, "abcde") == [0, version]
        assert attempt_upgrade(20, "f") == [0, 14, 20]
        assert attempt_upgrade(30, "g") == [14, 20, 30]


def test_a_migration_is_recorded_in_the_transaction_that_applies_it(transactional_db, monkeypatch):
    call_command("migrate", "sessions", "zero", verbosity=0)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(MigrationExecutor, "record_migration", Mock(side_effect=SystemExit))
        call_command("migrate", verbosity=0)
    assert "django_session" not in connection.introspection.table_names()
    call_command("migrate", verbosity=0)
    assert "django_session" in connection.introspection.table_names()


def test_of_two_first_starts_one_waits_and_both_serve(tmp_path):
    variables = {"TAGVINE_DATA_DIR": tmp_path / "data", "DATABASE_URL": "", "REDIS_URL": ""}
    ports, log = [free_port(), free_port()], tmp_path / "log"
    with log.open("a") as output, ExitStack() as stack:
        sites = [stack.enter_context(running("start", "--port", port, output=output, **variables)) for port in ports]
        for site, port in zip(sites, ports, strict=True):
            wait_for(lambda site=site, port=port: site.poll() is not None or is_serving(f"http://127.0.0.1:{port}"))
        assert [site.poll() for site in sites] == [None, None], log.read_text()
    assert "Waiting for another process" in log.read_text()
    assert "Traceback" not in log.read_text()


WORKER_WITH_ENDLESS_JOB = """
import signal, sys, time
from django.core.management import call_command
from common.jobs import Queue, job
from common.models import Job

@job("test.endless", queue=Queue.VIDEO)
def run_endlessly(run):
    if run.key == "native":  # as in a long native call, the signal is not handled
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    run.progress(1, 2)
    time.sleep(600)

run_endlessly.enqueue(sys.argv[-1].rpartition("#")[2])
call_command("worker", "video", "--once")
#"""


@pytest.mark.parametrize(("key", "expected_status"), [("python", 0), ("native", -signal.SIGKILL)])
def test_a_clean_stop_uses_no_attempt(transactional_db, monkeypatch, tmp_path, key, expected_status):
    variables = {"DJANGO_SETTINGS_MODULE": "blogsite.settings", "DATABASE_URL": database_under_test(), "REDIS_URL": ""}
    for name, value in (variables | {"TAGVINE_DATA_DIR": str(tmp_path), "PYTHONPATH": ":".join(sys.path)}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(supervisor, "GRACE_SECONDS", 60 if key == "python" else 0.2)
    worker = supervisor.Child("shell", "-v0", "-c", WORKER_WITH_ENDLESS_JOB + key)
    try:
        wait_for(lambda: worker.process.poll() is not None or Job.objects.filter(progress_done=1).exists())
    finally:
        supervisor._stop([worker])
    assert worker.process.returncode == expected_status
    assert Job.objects.values_list("state", "attempts", "error").get() == ("waiting", 0, "")
