import pytest

from tests.limits.cap import capped


def test_the_cap_stops_work_that_hoards_memory():
    hoard = []
    with pytest.raises(pytest.fail.Exception, match="20 MB"), capped(megabytes=20):
        while len(hoard) < 1000:
            hoard.append(b"x" * 2**20)


def test_the_cap_stops_work_that_goes_on_and_on():
    with pytest.raises(pytest.fail.Exception, match="CPU-seconds"), capped(cpu_seconds=0.05):
        for _ in range(10**9):
            pass
