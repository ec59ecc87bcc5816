"""Fifty clients read and write on SQLite: `python -m benchmarks.operations.load`."""

import argparse
import json
import random
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import httpx

from benchmarks.operations.site import Site
from benchmarks.operations.traffic import Traffic

PAGES = ["/", "/tags/food/", "/search/?q=sushi", "/feed/", "/api/v1/posts/"]
WRITE_SHARE = 0.2


def browse(site: Site, url: httpx.URL, traffic: Traffic, until: float, seed: int) -> list[tuple[str, float]]:
    writer, reader, dice = site.client(url), site.client(url, signed_in=False), random.Random(seed)
    pages = [*PAGES, writer.get(f"/api/v1/posts/{traffic.posts[0]}/").json()["url"]]
    outcomes = []
    while (started := time.monotonic()) < until:
        outcome = "write" if dice.random() < WRITE_SHARE else "read"
        try:
            if outcome == "write":
                traffic.write(writer, dice)
            else:
                reader.get(dice.choice(pages)).raise_for_status()
        except httpx.HTTPError as error:
            outcome = f"error: {error}"
        outcomes.append((outcome, time.monotonic() - started))
    return outcomes


def load(clients: int, seconds: int) -> dict[str, float]:
    with ExitStack() as stack, ThreadPoolExecutor(clients) as pool:
        site = Site(stack)
        admin = site.serve()
        traffic = Traffic(admin)
        runs = pool.map(partial(browse, site, admin.base_url, traffic, time.monotonic() + seconds), range(clients))
        outcomes = [outcome for run in runs for outcome in run]
        figures: dict[str, float] = dict(Counter(kind for kind, _ in outcomes))
        for name in ("read", "write"):
            cuts = statistics.quantiles([taken for kind, taken in outcomes if kind == name], n=20)
            figures |= {f"{name} median ms": round(1000 * cuts[9]), f"{name} p95 ms": round(1000 * cuts[18])}
        errors = sum(kind.startswith("error") for kind, _ in outcomes)
        return figures | {
            "errors": errors,
            "lost writes": len(traffic.lost(site)),
            "failed jobs": site.count("common_job WHERE state = 'failed'"),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=120)
    result = load(**vars(parser.parse_args()))
    print(json.dumps(result, indent=1))
    sys.exit(any(result[name] for name in ("errors", "lost writes", "failed jobs")))
