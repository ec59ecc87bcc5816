"""Requests per server CPU-second beside a tuned Wagtail blog with the same posts: `python -m benchmarks.pages`."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

from benchmarks.pages_site import MANAGE, Server, cpu_seconds, fill_site, get, serving, site_environment

PEER = ["wagtail==8.1.1", "django>=5.2,<5.3", "granian"]
POSTS, CONCEPTS = 10_000, 1000
ADDRESSES = 100
ARTICLES_ON_A_PAGE = {"post": 1, "index": 20, "tag": 20}


def prepare_wagtail(folder: Path, posts: Path) -> tuple[list[str], dict[str, str]]:
    """The command that serves the peer as plain WSGI, which is its cheapest way, and that command's environment."""
    python = str(folder / "venv" / "bin" / "python")
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "pages_wagtail.settings",
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).resolve().parent), str(folder)]),
        "BLOG_DATABASE": str(folder / "blog.sqlite3"),
    }
    if not (folder / "filled").exists():
        (folder / "blog_migrations").mkdir(parents=True, exist_ok=True)
        (folder / "blog_migrations" / "__init__.py").touch()
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEER], check=True)
        subprocess.run([python, "-m", "pages_wagtail.fill", posts], env=environment, check=True)
        (folder / "filled").touch()
    server = ["--interface", "wsgi", "--blocking-threads", "1", "--log-level", "error"]
    return [python, "-m", "granian", *server, "--factory", "django.core.wsgi:get_wsgi_application"], environment


def choose_addresses(posts: Path) -> dict[str, tuple[list[str], list[str]]]:
    """For each kind of page, Wagtail's addresses and Tagvine's. Every tag has enough posts to fill its page."""
    public = [post for post in map(json.loads, posts.read_text().splitlines()) if post["status"] == "published"]
    uses = Counter(tag for post in public for tag in post["tags"])
    chance = random.Random(0)
    slugs = [post["slug"] for post in chance.sample([post for post in public if post["kind"] == "article"], ADDRESSES)]
    tags = chance.sample([tag for tag, count in uses.items() if count >= ARTICLES_ON_A_PAGE["tag"]], ADDRESSES)
    return {
        "post": ([f"/{slug}/" for slug in slugs], [f"/posts/{slug}/" for slug in slugs]),
        "index": (["/"] * ADDRESSES, ["/"] * ADDRESSES),
        "tag": ([f"/tags/?tag={quote(tag)}" for tag in tags], [f"/tags/{tag.replace(' ', '-')}/" for tag in tags]),
    }


def rate(server: Server, page: str, paths: list[str], clients: int) -> float:
    def ask(share: int) -> None:
        connection = server.connect()
        for path in paths[share::clients]:
            if get(connection, path).count(b"<article") != ARTICLES_ON_A_PAGE[page]:
                raise RuntimeError(f"{path} is not a whole {page} page.")
        connection.close()

    before = cpu_seconds(server.pids)
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(ask, range(clients)))
    return len(paths) / (cpu_seconds(server.pids) - before)


def compare(folder: Path, rounds: int, clients: int) -> None:
    posts = fill_site(site_environment(folder / "tagvine"), POSTS, CONCEPTS)
    with ExitStack() as running:
        wagtail = running.enter_context(serving(*prepare_wagtail(folder / "wagtail", posts)))
        uncached, cached = (
            running.enter_context(serving([*MANAGE, "serve"], site_environment(folder / "tagvine", **cache)))
            for cache in ({"TAGVINE_PAGE_CACHE_MB": "0"}, {})
        )
        print("| Page | Wagtail | Tagvine, uncached | Tagvine, cached |\n|---|---|---|---|")
        for page, (theirs, ours) in choose_addresses(posts).items():
            runs = [(wagtail, theirs), (uncached, ours), (cached, ours * 5)]
            # The servers take turns, so that a busy moment is shared. The first round only warms them.
            rates = [[rate(server, page, paths, clients) for server, paths in runs] for _ in range(rounds + 1)][1:]
            peer, *own = map(statistics.median, zip(*rates, strict=True))
            print(f"| {page} | {peer:.0f} | {' | '.join(f'{each:,.0f} ({each / peer:.1f}×)' for each in own)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="Keep both sites here, for later runs.")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--clients", type=int, default=4, help="Connections that ask at once.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare((options.folder or Path(scratch)).resolve(), options.rounds, options.clients)


if __name__ == "__main__":
    main()
