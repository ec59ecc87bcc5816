from datetime import UTC, datetime

import pytest

from common import values
from common.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "Fri May 31 2024 20:00:00 GMT+0700",
        "Fri May 31 2024 20:00:00 GMT+0700 (Indochina Time)",
        "Fri May 31 2024 20:00:00 GMT+0700 (ICT)",
        "31 May 2024 20:00 UTC+7",
        "2024/05/31 6:30:00 PM GMT+5:30",
        "31 May 2024 8:00 CDT",
        "31 May 2024 10pm JST",
        "22:00 JST, 31 May 2024",
        "Fri May 31 23:00:00 AEST 2024",
        "Fri, 31 May 2024 07:00:00 -0600 (CST)",
        "2024-05-31 20:00 Asia/Bangkok",
        "2024-05-31 13:00:00 +0000 UTC",
        "1pm UTC 31 May 2024",
    ],
)
def test_a_named_time_zone_gives_its_offset(text):
    assert values.moment(text, "date") == datetime(2024, 5, 31, 13, tzinfo=UTC)


@pytest.mark.parametrize(
    "text", ["31 May 2024 8:00 QQT", "31 May 2024 8am IST", "8:00 QQT, 31 May 2024", "2024-05-31 8:00 Mars/Olympus"]
)
def test_an_unknown_or_ambiguous_time_zone_is_an_error(text):
    with pytest.raises(InputError, match="unknown or ambiguous"):
        values.moment(text, "date")


@pytest.mark.parametrize("text", ["31 May 2024 8:00 PM", "20:00 31 May 2024", "31 May 2024 20:00 Fri"])
def test_a_date_without_a_time_zone_is_naive(text):
    assert values.moment(text, "date").isoformat() == "2024-05-31T20:00:00"
