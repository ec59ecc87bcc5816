"""The zone chosen in Settings applies to pages, the API, jobs and commands."""

from datetime import UTC, datetime

import pytest
from django.core.management import call_command
from django.utils import timezone

from common.jobs.registry import KINDS, JobKind, Queue
from common.models import SiteSettings
from posts.models import Post
from tests.support.jobs import run_jobs

NEW_YEAR_IN_BANGKOK = datetime(2023, 12, 31, 17, tzinfo=UTC)


@pytest.fixture(autouse=True)
def bangkok_site(db):
    SiteSettings.objects.create(pk=1, time_zone="Asia/Bangkok")


def test_pages_and_the_api_use_the_site_time_zone(api_for, author, client):
    api_for(author).post(
        "/api/v1/posts/", {"title": "Fireworks", "status": "published", "published_at": "2024-01-01T00:00"}
    )
    assert Post.objects.get().published_at == NEW_YEAR_IN_BANGKOK
    assert all("1 Jan 2024" in client.get(path).text for path in ("/", "/posts/fireworks/", "/archive/2024/1/"))
    assert len(client.get("/api/v1/posts/?since=2024-01-01").json()["results"]) == 1


def test_commands_use_the_site_time_zone(tmp_path):
    (tmp_path / "posts.jsonl").write_text('{"id": "a", "date": "2024-01-01T00:00"}')
    call_command("import_posts", tmp_path / "posts.jsonl")
    assert Post.objects.get().published_at == NEW_YEAR_IN_BANGKOK


def test_jobs_use_the_site_time_zone(monkeypatch):
    zone_names = []
    kind = JobKind("zone", lambda run: zone_names.append(timezone.get_current_timezone_name()), Queue.QUICK, 5, None)
    monkeypatch.setitem(KINDS, kind.name, kind)
    kind.enqueue()
    run_jobs(kind.name)
    assert zone_names == ["Asia/Bangkok"]
