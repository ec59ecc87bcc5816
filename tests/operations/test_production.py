import json

import httpx
import pytest
from django.db import connection

from benchmarks.operations.servers import is_listening
from common.models import Job
from posts.models import Post
from tests.support.processes import database_under_test, free_port, manage, running, running_site, wait_for

BEHIND_TLS = {"TAGVINE_SITE_URL": "https://blog.example.org", "TAGVINE_TRUSTED_PROXIES": 1}


def test_djangos_deployment_check_is_clean():
    assert "no issues" in manage("check", "--deploy", "--fail-level", "WARNING", **BEHIND_TLS).stdout


def test_behind_a_proxy_with_metrics_and_structured_logs(transactional_db, tmp_path):
    Job.objects.create(name="broken", queue="slow", state="failed")
    watched = {"TAGVINE_METRICS_TOKEN": "scrape", "TAGVINE_LOG_FORMAT": "json", "TAGVINE_LOG_LEVEL": "info"}
    variables = BEHIND_TLS | watched | {"DATABASE_URL": database_under_test(), "TAGVINE_API_RATE": 2}
    log = tmp_path / "log"
    with (
        log.open("w") as output,
        running_site("--processes", 2, command="serve", output=output, **variables) as site,
        httpx.Client(base_url=site.url, headers={"Host": "blog.example.org"}, trust_env=False, timeout=60) as client,
    ):
        assert client.get("/").headers["Location"] == "https://blog.example.org/"
        assert client.get("/readyz").json() == dict.fromkeys(["database", "migrations", "storage", "workers"], True)
        client.headers["X-Forwarded-Proto"] = "https"
        page = client.get("/accounts/login/")
        assert "Secure" in page.headers["Set-Cookie"]
        assert "max-age" in page.headers["Strict-Transport-Security"]
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
        assert "script-src" not in page.headers["Content-Security-Policy"]

        def ask(forwarded):
            return client.get("/api/v1/concepts/", headers={"X-Forwarded-For": forwarded}).status_code

        # The proxy appends the real address to whatever the client claimed.
        assert 429 in [ask(f"192.0.2.{number}, 198.51.100.1") for number in range(6)]
        assert ask("198.51.100.2") == 200

        assert client.get("/metrics").status_code == 404
        metrics = client.get("/metrics", headers={"Authorization": "Bearer scrape"}).text
        assert 'tagvine_jobs{queue="slow",state="failed"} 1.0' in metrics
        assert 'tagvine_request_seconds_count{method="GET",status="200",view="accounts/login/"} 1.0' in metrics
        wait_for(lambda: "accounts/login/" in log.read_text())
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert {"route": "accounts/login/", "status": 200}.items() <= next(
        line for line in lines if "login" in line["message"]
    ).items()


def test_a_full_database_gives_a_clear_error_and_no_damage(transactional_db, api_for, author, make_post):
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite can be told to run out of space.")
    api, kept = api_for(author), make_post()
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")
        refused = api.post("/api/v1/posts/", {"text": "word " * 100_000})
    connection.close()
    assert (refused.status_code, "disk is full" in refused.json()["detail"]) == (507, True)
    assert list(Post.objects.all()) == [kept]
    assert api.post("/api/v1/posts/", {"text": "word"}).status_code == 201


def test_with_no_database_pages_say_so():
    port = free_port()
    with running("serve", "--port", port, DATABASE_URL=f"postgres://127.0.0.1:{free_port()}/gone"):
        wait_for(lambda: is_listening(port))
        for path in ("/", "/accounts/login/", "/api/v1/posts/", "/healthz"):
            answer = httpx.get(f"http://127.0.0.1:{port}{path}", trust_env=False, timeout=60)
            assert (path, answer.status_code, "database" in answer.text) == (path, 503, True)
