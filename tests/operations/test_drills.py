"""Short forms of the drills. Each starts servers of its own, so they run once, whichever database is under test."""

import os
from contextlib import ExitStack

import psutil
import pytest

from benchmarks.operations import faults, load, scale_out
from benchmarks.operations.servers import Postgres, Redis, wait_for
from benchmarks.operations.site import Site, send

pytestmark = pytest.mark.skipif(
    bool(os.environ.get("TAGVINE_TEST_DATABASE_URL")), reason="The drills run with the default stack."
)
needs_servers = pytest.mark.skipif(
    not (Postgres.program and Redis.program), reason="PostgreSQL or Redis is not installed."
)


@pytest.mark.parametrize("stack", ["embedded", pytest.param("shared", marks=needs_servers)])
def test_no_write_is_lost_and_no_effect_doubled_through_faults(stack):
    figures = faults.drill(stack, writes=250, rounds=1)
    assert figures["acknowledged"] >= 250
    assert not faults.failures(figures)


def test_fifty_clients_meet_no_error_on_sqlite():
    figures = load.load(clients=50, seconds=8)
    assert (figures["errors"], figures["lost writes"], figures["failed jobs"]) == (0, 0, 0)


@needs_servers
def test_hosts_with_no_shared_disk_do_every_kind_of_work():
    with ExitStack() as stack:
        site, hosts = scale_out.start_hosts(stack)
        for _ in range(2):
            site.spawn("worker", "quick", "slow", "video", own_folder=True)
        done = scale_out.do_every_job(site, hosts)
    assert {name.split(".")[0] for name in done} >= {"tagging", "comments", "surveys", "video", "ontology", "transfer"}
    assert {"surveys.import", "surveys.run", "tagging.catalogue", "tagging.measure", "ontology.propose"} <= set(done)


@needs_servers
def test_publishing_works_while_redis_is_down_and_tags_follow():
    with Redis() as redis, ExitStack() as stack:
        client = Site(stack, REDIS_URL=redis.url, TAGVINE_API_RATE="100000").serve()
        redis.stop()
        post = send(client, "posts", title="Making sushi", status="published")
        assert post["tags"] == []
        redis.start()
        tags = wait_for(lambda: client.get(f"/api/v1/posts/{post['id']}/").json()["tags"])
    assert [(tag["label"], tag["source"]) for tag in tags] == [("Sushi", "auto")]


def test_a_worker_whose_idle_process_is_killed_goes_on_working():
    with ExitStack() as stack:
        site = Site(stack)
        client, worker = site.serve("serve"), site.spawn("worker", "quick")
        site.spawn("scheduler")
        for _ in range(3):
            post = send(client, "posts", title="Making sushi")
            wait_for(lambda: client.get(f"/api/v1/posts/{post['id']}/").json()["tags"])  # noqa: B023
            for process in psutil.Process(worker.pid).children():
                process.kill()
