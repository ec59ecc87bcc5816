"""How pytest-xdist distributes the tests."""

import os

import pytest

MAX_WORKERS = 8  # each may run a whole site, and Redis has 16 databases
SLOWEST_FIRST = ("tests/operations/test_drills.py", "tests/whole_site/", "tests/backup/", "tests/operations/")


def pytest_xdist_auto_num_workers():
    """More workers than cores, because the drills mostly wait for leases and delays to expire."""
    return min((os.process_cpu_count() or 1) + 2, MAX_WORKERS)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Start the longest tests first, so that none is left to run alone at the end."""

    def get_rank(item):
        ranks = (rank for rank, prefix in enumerate(SLOWEST_FIRST) if item.nodeid.startswith(prefix))
        return next(ranks, len(SLOWEST_FIRST) + ("live_site" not in item.fixturenames))

    items.sort(key=get_rank)
