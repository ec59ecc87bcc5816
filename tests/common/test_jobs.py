import signal
import threading
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from blogsite import celery
from blogsite.jobs import prune
from common.errors import InputError
from common.jobs import dispatch, job, registry, runner, sweeper
from common.models import Job, SiteSettings, User
from common.outages import ServiceUnavailableError
from tests.support.jobs import run_jobs


@pytest.fixture
def declare(monkeypatch):
    yield job("test.job")
    del registry.KINDS["test.job"]


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr(dispatch, "_broker", lambda row: messages.append(row.pk))
    return messages


def in_thread(work):
    def run():
        try:
            work()
        finally:
            connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    return thread


def test_requests_for_one_key_share_a_run(db, declare):
    keys = []
    kind = declare(lambda run: keys.append(run.key))
    for key in (1, 2, 1, 1):
        kind.enqueue(key)
    kind.enqueue_many([1, 2])
    run_jobs()
    assert keys == ["1", "2"]


def test_a_request_during_a_run_waits_and_then_gets_its_own(db, declare, sent):
    runs = []

    @declare
    def kind(run):
        runs.append(run.job.pk)
        if len(runs) == 1:
            runner.run(kind.enqueue().pk)
            assert len(runs) == 1

    kind.enqueue()
    run_jobs()
    assert len(set(runs)) == 2
    assert sent == runs[1:]


def test_a_message_goes_out_only_on_commit(transactional_db, declare, sent):
    kind = declare(lambda run: None)
    with transaction.atomic():
        kept = kind.enqueue("kept")
        assert sent == []
    with transaction.atomic():
        kind.enqueue("rolled back")
        transaction.set_rollback(True)
    assert sent == [kept.pk] == list(Job.objects.values_list("pk", flat=True))


def test_a_shared_run_waits_for_a_slow_transaction(transactional_db, declare, sent):
    seen = []
    kind = declare(lambda run: seen.append(SiteSettings.load().name))
    waiting = kind.enqueue()
    with transaction.atomic():
        SiteSettings(pk=1, name="Committed").save()
        assert kind.enqueue() == waiting
        worker = in_thread(lambda: runner.run(waiting.pk))
        worker.join(0.3)
    worker.join()
    assert seen == ["Committed"]


def test_the_sweeper_sends_again_what_the_broker_lost(transactional_db, declare, sent, monkeypatch):
    with monkeypatch.context() as outage:
        outage.setattr(dispatch, "_broker", lambda row: 1 / 0)
        row = declare(lambda run: None).enqueue()
    sweeper.sweep()
    sweeper.sweep()
    assert sent == [row.pk]
    Job.objects.update(sent_at=timezone.now() - timedelta(minutes=1))
    sweeper.sweep()
    assert sent == [row.pk] * 2


def test_a_worker_that_lost_its_lease_has_no_effect(db, declare, sent):
    @declare
    def kind(run):
        if run.job.attempts == 1:
            Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
            sweeper.sweep()
        with run.finishing():
            User.objects.create(username=f"attempt-{run.job.attempts}")

    kind.enqueue()
    run_jobs(allow_failure=True)
    assert list(User.objects.values_list("username", flat=True)) == ["attempt-2"]


def test_a_job_that_keeps_failing_stops_blocks_no_other_and_can_be_retried(declare, client_for, admin):
    broken = {"bad"}

    @declare
    def kind(run):
        with run.finishing():
            User.objects.create(username=run.key)
            if run.key in broken:
                raise RuntimeError("<b>no luck</b>")

    bad, good = kind.enqueue("bad"), kind.enqueue("good")
    run_jobs(allow_failure=True)
    assert dict(Job.objects.values_list("pk", "attempts")) == {bad.pk: runner.MAX_ATTEMPTS, good.pk: 1}
    assert not User.objects.filter(username="bad").exists()

    client = client_for(admin)
    assert "RuntimeError: &lt;b&gt;no luck" in client.get("/studio/site/jobs/").text
    broken.clear()
    client.post(f"/studio/site/jobs/{bad.pk}/retry/")
    run_jobs()
    assert User.objects.filter(username="bad").exists()


def test_bad_input_is_not_tried_again(db, declare):
    @declare
    def kind(run):
        raise InputError("Not a video.")

    kind.enqueue()
    run_jobs(allow_failure=True)
    assert Job.objects.values_list("state", "attempts", "error").get() == ("failed", 1, "Not a video.")


def test_old_rows_are_pruned_on_a_schedule(db):
    last_week = timezone.now() - timedelta(days=7)
    Job.objects.bulk_create(Job(name="old", state=state, finished_at=last_week) for state in ("done", "failed"))
    for _ in range(2):
        sweeper.enqueue_recurring()
        run_jobs(prune.name)
    assert prune.rows().count() == 1
    assert Job.objects.get(name="old").state == "failed"


def test_two_connections_that_read_and_then_write_both_succeed(transactional_db):
    def read_then_write(name):
        with transaction.atomic():
            User.objects.count()
            threading.Event().wait(0.2)
            User.objects.create(username=name)

    for thread in [in_thread(lambda name=name: read_then_write(name)) for name in "ab"]:
        thread.join()
    assert User.objects.count() == 2


def test_a_job_past_its_time_limit_is_stopped(transactional_db, declare, sent, monkeypatch):
    monkeypatch.setattr(celery, "RESTART_ABOVE_BYTES", 2**60)
    row = declare(lambda run: threading.Event().wait(600)).enqueue()
    celery.run_job(row.pk, 2)
    assert "more than 2 seconds" in Job.objects.get().error


def test_a_stop_signal_releases_the_job_with_its_attempts_and_reaches_celery(transactional_db, declare, monkeypatch):
    monkeypatch.setattr(celery, "RESTART_ABOVE_BYTES", 2**60)

    @declare
    def kind(run):
        with run.finishing():
            User.objects.create(username="uncommitted")
            signal.raise_signal(signal.SIGTERM)

    [row], forwarded_signals = Job.objects.bulk_create([Job(name=kind.name, queue="slow")]), []
    previous_handler = signal.signal(signal.SIGTERM, lambda number, frame: forwarded_signals.append(number))
    try:
        for _ in range(runner.MAX_ATTEMPTS + 1):
            celery.run_job(row.pk, 60)
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    assert Job.objects.values_list("state", "attempts", "error").get() == ("waiting", 0, "")
    assert len(forwarded_signals) == runner.MAX_ATTEMPTS + 1
    assert not User.objects.exists()


def test_an_outage_uses_no_attempts_until_it_has_lasted_three_days(db, declare, sent):
    @declare
    def kind(run):
        raise ServiceUnavailableError("The storage is down.")

    row = kind.enqueue()
    for _ in range(runner.MAX_ATTEMPTS + 1):
        Job.objects.update(run_at=timezone.now())
        runner.run(row.pk)
    assert Job.objects.values_list("state", "attempts", "error").get() == ("waiting", 0, "The storage is down.")
    Job.objects.update(created_at=timezone.now() - runner.MAX_OUTAGE)
    run_jobs(allow_failure=True)
    assert Job.objects.get().state == "failed"


def test_the_api_filters_jobs_newest_first(api_for, admin):
    for name, state in [("a", "done"), ("b", "failed"), ("a", "failed"), ("a", "done")]:
        Job.objects.create(name=name, key=f"{name}{Job.objects.count()}", queue="slow", state=state)

    def keys(query):
        return [job["key"] for job in api_for(admin).get(f"/api/v1/jobs/?{query}").json()["results"]]

    assert keys("") == keys("queue=slow") == ["a3", "a2", "b1", "a0"]
    assert keys("name=a&state=done") == ["a3", "a0"]
