import pytest

EXPECTED_UTC_TIMES = {
    "2024/03/01 10:00 GMT+7": "03:00",
    "2024/03/01 10:00:00 PM GMT+5:30": "16:30",
    "2024/03/01 10:00:00 AM GMT-3": "13:00",
    "2024/03/01 10:00:00 a.m. EST": "15:00",
    "2024-03-01T10:00:00.123Z": "10:00",
    "2024-03-01T10:00:00.000+01:00": "09:00",
    "2024-03-01 10:00:00 -0800": "18:00",
    "01.03.2024 10.00.00 MEZ": "09:00",
    "2024-03-01 10:00:00": "01:00",
    "2024-03-01 10:00:00 +99:00": "01:00",
}


@pytest.fixture(autouse=True)
def use_tokyo_time(settings):
    settings.TIME_ZONE = "Asia/Tokyo"


def list_utc_times(survey):
    return [f"{time:%H:%M}" for time in survey.respondents.order_by("pk").values_list("answered_at", flat=True)]


def test_a_timestamps_zone_sets_the_answer_time_and_leaves_the_fingerprint(survey, import_rows):
    import_rows([["Timestamp", "By"], *([timestamp, "Bus"] for timestamp in EXPECTED_UTC_TIMES)])
    assert list_utc_times(survey) == list(EXPECTED_UTC_TIMES.values())
    fingerprints = list(survey.respondents.order_by("pk").values_list("fingerprint", flat=True))
    assert fingerprints[0] == fingerprints[-2]  # 10:00 with an offset and without one
    assert import_rows([["Timestamp", "By"], *([timestamp, "Bus"] for timestamp in EXPECTED_UTC_TIMES)]).added == 0


@pytest.mark.parametrize(
    ("header_rows", "expected"),
    [
        ([["Submit Date (UTC)", "By"]], "10:00"),
        ([["_submission_time", "By"]], "10:00"),
        (
            [
                ["StartDate", "Q1"],
                ["Start Date", "By"],
                ['{"ImportId":"startDate","timeZone":"America/Denver"}', '{"ImportId":"QID1"}'],
            ],
            "16:00",
        ),
    ],
)
def test_a_headers_zone_sets_the_answer_time(survey, import_rows, header_rows, expected):
    import_rows([*header_rows, ["2024-07-01 10:00:00", "Bus"], ["2024-07-02 10:00:00", "Car"]])
    assert list_utc_times(survey) == [expected] * 2
