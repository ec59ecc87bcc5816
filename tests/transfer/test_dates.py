from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from django.core.management import CommandError

from blogsite.transfer.engine.dates import NO_ZONE, DateParser
from blogsite.transfer.importing import import_posts
from common.models import SiteSettings
from posts.models import Post
from tests.transfer.samples import build_page, get_notes, item, jsonl, tree, wxr
from tests.transfer.test_importing import command


@pytest.mark.parametrize(
    ("text", "zone", "expected", "note_count"),
    [
        ("2021-06-10 20:00:00 CDT", None, "2021-06-11T01:00", 0),
        ("June 10, 2021 8:00 PM AEST", None, "2021-06-10T10:00", 0),
        ("Thu Jun 10 20:00:00 JST 2021", None, "2021-06-10T11:00", 0),
        ("2021-06-10 20:00 GMT+7", None, "2021-06-10T13:00", 0),
        ("2021-06-10 20:00:00 -0500 CDT", None, "2021-06-11T01:00", 0),
        ("2021-06-10T20:00:00Z", "Asia/Tokyo", "2021-06-10T20:00", 0),
        ("2021-06-10 20:00 Asia/Bangkok", None, "2021-06-10T13:00", 0),
        ("2021-06-10 20:00", "Asia/Bangkok", "2021-06-10T13:00", 0),
        ("2021-06-10 20:00 CST", "Asia/Shanghai", "2021-06-10T12:00", 0),
        ("2021-06-10 20:00 CST", None, "2021-06-11T02:00", 1),
        ("2021-06-10 20:00 QQT", "Asia/Bangkok", "2021-06-10T13:00", 1),
        ("13/06/2021 8:00pm", "UTC", "2021-06-13T20:00", 0),
    ],
)
def test_a_time_zone_is_read_or_reported(text, zone, expected, note_count):
    notes = []
    parsed = DateParser(zone=zone and ZoneInfo(zone)).parse(text, "date", notes)
    assert (f"{parsed.astimezone(UTC):%FT%R}", len(notes)) == (expected, note_count)


@pytest.mark.django_db
def test_a_time_with_no_zone_is_in_the_sites_and_is_reported(tmp_path):
    SiteSettings.objects.update_or_create(pk=1, defaults={"time_zone": "Asia/Bangkok"})
    report = import_posts(jsonl(tmp_path, {"id": 1, "date": "2021-06-10 20:00"}))
    assert Post.objects.get().published_at == datetime(2021, 6, 10, 13, tzinfo=UTC)
    assert list(get_notes(report)) == [NO_ZONE.capitalize()]


@pytest.mark.django_db
def test_the_command_asks_for_the_order_of_day_and_month(tmp_path):
    tree(tmp_path, {"a.md": build_page("A", "date: 2021-01-01"), "b.md": build_page("B", "date: 03/04/2021")})
    with pytest.raises(CommandError, match=r"(?s)b\.md: .*--date-order dmy +2021-04-03.*--date-order mdy +2021-03-04"):
        command(tmp_path)
    assert not Post.objects.exists()
    command(tmp_path, "--date-order", "dmy")
    assert Post.objects.get(title="B").published_at == datetime(2021, 4, 3, tzinfo=UTC)


@pytest.mark.django_db
def test_undated_posts_follow_every_dated_one(tmp_path, make_post):
    make_post("Stored", published_at=datetime(2010, 1, 1, tzinfo=UTC))
    files = {
        "content/tools/stub.md": build_page("Stub", text=""),
        "content/tools/revised.md": build_page("Revised", "lastmod: 2015-01-01"),
        "content/posts/rice.md": build_page("Rice", "date: 2020-05-01"),
    }
    report = import_posts(tree(tmp_path / "site", files))
    import_posts(wxr(tmp_path, item(title="Invalid", post_date="May", post_date_gmt="May")))
    assert [post.title for post in Post.objects.listed()] == ["Rice", "Revised", "Stored", "Stub", "Invalid"]
    assert get_notes(report)["It had no date, so it is dated before the oldest post"] == ["tools/stub.md (Stub)"]


@pytest.mark.django_db
def test_a_jekyll_url_redirects_under_the_day_in_utc_and_as_written(tmp_path, client):
    files = {
        "_posts/2021-06-10-night.md": build_page("Night", "date: 2021-06-10 23:30:00 -0500"),
        "_posts/2021-07-01-log.md": build_page("First", "date: 2021-07-02 01:00:00 +0700"),
        "_posts/2021-07-02-log.md": build_page("Second"),
    }
    import_posts(tree(tmp_path, files))
    expected = dict.fromkeys(["/2021/06/11/night.html", "/2021/06/10/night.html", "/2021/06/11/night"], "/posts/night/")
    expected |= {"/2021/07/01/log.html": "/posts/log/", "/2021/07/02/log.html": "/posts/log-2/"}
    assert {path: client.get(path)["Location"] for path in expected} == expected
