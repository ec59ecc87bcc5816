import re
import socket

import httpx
import psutil
import pytest

from tests.support.processes import free_port, is_serving, manage, running_site, wait_for


@pytest.fixture
def fresh(tmp_path):
    return {"TAGVINE_DATA_DIR": tmp_path / "data", "DATABASE_URL": "", "REDIS_URL": ""}


def have_ended(processes):
    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(is_alive, processes))


def test_the_first_start_is_private_offers_setup_and_stops_cleanly(fresh, tmp_path):
    log = tmp_path / "log"
    with log.open("w") as output, running_site(output=output, **fresh) as site:
        link = wait_for(lambda: re.search(r"http://\S+/setup/\S+", log.read_text()))[0]
        assert httpx.get(link, trust_env=False).status_code == 200
        assert "Traceback" not in httpx.get(f"{site.url}/nothing", trust_env=False).text
        assert httpx.get(site.url, headers={"Host": "example.org"}, trust_env=False).status_code == 400
        family = psutil.Process(site.pid).children(recursive=True)
        addresses = {c.laddr.ip for p in family for c in p.net_connections() if c.status == "LISTEN"}
        assert addresses == {"127.0.0.1"}
    assert site.returncode == 0
    wait_for(lambda: have_ended(family))
    assert (fresh["TAGVINE_DATA_DIR"] / "secret-key").stat().st_mode & 0o077 == 0


def test_the_demo_is_tagged_by_real_jobs_and_a_killed_supervisor_leaves_nothing(fresh, tmp_path):
    log = tmp_path / "log"
    with log.open("w") as output, running_site("--demo", output=output, **fresh) as site:

        def tagged():
            posts = httpx.get(f"{site.url}/api/v1/posts/?limit=100", trust_env=False, timeout=60).json()["results"]
            return [post for post in posts if {tag["source"] for tag in post["tags"]} == {"auto"}]

        wait_for(lambda: len(tagged()) >= 30)
        assert {post["language"] for post in tagged()} == {"en", "th"}
        wait_for(lambda: len(set(re.findall(r"^  [a-z]+ +(\S{20})$", log.read_text(), re.MULTILINE))) == 5)
        family = psutil.Process(site.pid).children(recursive=True)
        site.kill()
        wait_for(lambda: have_ended(family))
    assert not is_serving(site.url)


def test_the_demo_refuses_a_site_with_real_content(fresh, tmp_path):
    (tmp_path / "posts.jsonl").write_text('{"id": "mine", "title": "Mine"}')
    manage("migrate", **fresh)
    manage("import_posts", tmp_path / "posts.jsonl", **fresh)
    refused = manage("start", "--demo", "--port", free_port(), check=False, **fresh)
    assert (refused.returncode, "real content" in refused.stderr) == (1, True)


def test_a_taken_port_is_named(fresh):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = manage("start", "--port", port := taken.getsockname()[1], check=False, **fresh)
    assert f"port {port}" in refused.stderr
    assert "Traceback" not in refused.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://127.0.0.1/blog"),
        ("DATABASE_URL", "nonsense"),
        ("DATABASE_URL", f"postgres://me:hunter2@127.0.0.1:{free_port()}/blog"),
        ("REDIS_URL", "127.0.0.1:6379"),
        ("TAGVINE_DATA_DIR", "/dev/null/data"),
        ("TAGVINE_RANKER", "no-such-weights.json"),
        ("TAGVINE_SECRET_KEY", "hunter2"),
        ("TAGVINE_SITE_URL", "example.org"),
        ("TAGVINE_SITE_URL", "https://example.org"),
        ("TAGVINE_TIME_ZONE", "Bangkok"),
        ("TAGVINE_TRUSTED_PROXIES", "yes"),
    ],
    ids=range(11),
)
def test_a_wrong_setting_is_named(fresh, name, value):
    refused = manage("start", "--port", free_port(), check=False, **fresh | {name: value})
    assert refused.returncode == 1
    assert name in refused.stderr
    assert "Traceback" not in refused.stderr
    assert "hunter2" not in refused.stderr
