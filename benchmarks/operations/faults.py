"""Writes arrive while processes are killed and servers stopped: `python -m benchmarks.operations.faults STACK`."""

import argparse
import json
import random
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import partial

import httpx
import psutil

from benchmarks.operations.servers import Postgres, Redis, Server, wait_for
from benchmarks.operations.site import Site, is_healthy
from benchmarks.operations.traffic import Traffic

CLIENTS = 4
OUTAGE_SECONDS = 3
RECOVERY_SECONDS = 60

# A job's effect commits with its "done", so a log of those commits shows any effect that happened twice.
COMPLETION_LOG = {
    "embedded": [
        "CREATE TRIGGER log_done AFTER UPDATE OF state ON common_job WHEN NEW.state = 'done' "
        "BEGIN INSERT INTO completion VALUES (NEW.id); END"
    ],
    "shared": [
        "CREATE FUNCTION log_done() RETURNS trigger LANGUAGE plpgsql AS "
        "'BEGIN INSERT INTO completion VALUES (NEW.id); RETURN NULL; END'",
        "CREATE TRIGGER log_done AFTER UPDATE OF state ON common_job FOR EACH ROW "
        "WHEN (NEW.state = 'done') EXECUTE FUNCTION log_done()",
    ],
}
# Each names rows that must not exist once the queues are empty.
FAULTS_IN_DATA = {
    "jobs done twice": "(SELECT job FROM completion GROUP BY job HAVING count(*) > 1) twice",
    "failed jobs": "common_job WHERE state = 'failed'",
    "unpublished posts": "posts_post WHERE status != 'published'",
    "posts without exactly one tag": (
        "posts_post p WHERE 1 != (SELECT count(*) FROM tagging_assignment a WHERE a.content_object_id = p.id "
        "AND a.listed_at IS NOT NULL)"
    ),
    "wrong comment counts": (
        "posts_post p WHERE comment_count != (SELECT count(*) FROM comments_comment WHERE post_id = p.id)"
    ),
    "threads not mined to their end": (
        "posts_post p LEFT JOIN comments_mining m ON m.post_id = p.id "
        "WHERE p.comment_count != coalesce(m.comment_count, 0)"
    ),
    "surveys not segmented to their end": (
        "surveys_survey WHERE (SELECT count(*) FROM surveys_respondent) NOT IN (SELECT respondents FROM surveys_run)"
    ),
}


def kill(site: Site, word: str) -> None:
    """SIGKILL one of the site's own process trees, in the middle of a job if one can be caught."""
    with suppress(TimeoutError):
        wait_for(
            lambda: site.count(f"common_job WHERE state = 'running' AND queue = '{word}'"),
            2 if word in ("quick", "slow") else 0,
        )
    for child in psutil.Process(site.process.pid).children():
        with suppress(psutil.Error):
            if word in " ".join(child.cmdline()[1:]):
                for process in [*child.children(recursive=True), child]:
                    if process.name() not in ("sh", "sleep"):  # the supervisor's watcher is not part of the fault
                        process.kill()


def interrupt(server: Server) -> None:
    server.stop()
    time.sleep(OUTAGE_SECONDS)
    server.start()


def keep_writing(site: Site, url: httpx.URL, traffic: Traffic, wanted: Callable[[], bool], seed: int) -> int:
    """Write whenever more is wanted, until told to stop. Returns how many writes were not acknowledged."""
    client, dice, refused = site.client(url), random.Random(seed), 0
    while wanted():
        try:
            traffic.write(client, dice)
        except httpx.HTTPError:
            refused += 1
        time.sleep(0.15)
    return refused


def drill(stack_name: str, writes: int, rounds: int) -> dict[str, float]:
    with ExitStack() as stack:
        postgres, redis = Postgres(), Redis()
        servers = [stack.enter_context(server) for server in (postgres, redis)] if stack_name == "shared" else []
        site = Site(stack, **({"DATABASE_URL": postgres.url, "REDIS_URL": redis.url} if servers else {}))
        for statement in ["CREATE TABLE completion (job bigint)", *COMPLETION_LOG[stack_name]]:
            site.query(statement)
        client = site.serve()
        traffic = Traffic(client)
        faults = [partial(kill, site, word) for word in ("quick", "slow", "granian", "scheduler")]
        faults += [partial(interrupt, server) for server in servers]
        faults *= rounds
        faults_over = threading.Event()
        with ThreadPoolExecutor(CLIENTS) as pool:
            write = partial(keep_writing, site, client.base_url, traffic, lambda: not faults_over.is_set())
            refusals = pool.map(write, range(CLIENTS))
            try:
                for number, fault in enumerate(faults, start=1):
                    due = writes * number // len(faults)
                    wait_for(lambda: len(traffic) >= due)  # noqa: B023
                    fault()
            finally:
                faults_over.set()
        figures = {"acknowledged": len(traffic), "refused": sum(refusals), "faults": len(faults)}
        return figures | recover(site, client, traffic)


def recover(site: Site, client: httpx.Client, traffic: Traffic) -> dict[str, float]:
    started, cutoff = time.monotonic(), f"'{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}+00'"
    unfinished = "common_job WHERE state IN ('waiting', 'running')"
    wait_for(lambda: is_healthy(client))
    # Work that is waiting on purpose, to gather more changes, is not late.
    wait_for(lambda: not site.count(f"{unfinished} AND (run_at <= {cutoff} OR attempts > 0)"), 600)
    figures = {"seconds to recover": round(time.monotonic() - started, 1)}
    wait_for(lambda: not site.count(f"{unfinished} AND name != 'tagging.retrain'"), 600)
    figures |= {"jobs done": site.count("completion"), "jobs run again": site.count("common_job WHERE attempts > 1")}
    return (
        figures
        | {"lost writes": len(traffic.lost(site))}
        | {name: site.count(rows) for name, rows in FAULTS_IN_DATA.items()}
    )


def failures(figures: dict[str, float]) -> dict[str, float]:
    return {name: figures[name] for name in ["lost writes", *FAULTS_IN_DATA] if figures[name]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stack", choices=list(COMPLETION_LOG))
    parser.add_argument("--writes", type=int, default=3000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    result = drill(options.stack, options.writes, options.rounds)
    print(json.dumps(result, indent=1))
    sys.exit(bool(failures(result)) or result["seconds to recover"] > RECOVERY_SECONDS)
