"""How long an author waits for suggestions and for automatic tags, on a running site with its real workers.

python -m benchmarks.authoring [SET]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import httpx

from benchmarks.pages_site import MANAGE, Server, cpu_seconds, serving, site_environment
from benchmarks.scoring import Item, read_lines
from benchmarks.tagging_data import folder_of

POSTS = 40
PATIENCE_SECONDS = 120
MAKE_EDITOR = "from common.models import User; User.objects.create(username='editor', role='editor')"


def _prepare(name: str, environment: dict[str, str]) -> str:
    """Returns an editor's token."""
    folder = folder_of(name)
    steps: list[list[str | Path]] = [
        ["migrate", "-v0"],
        ["import_ontology", folder / "vocabulary.ttl"],
        ["import_posts", folder / "train.jsonl.gz"],
        ["train_tagger"],
        ["shell", "-v0", "-c", MAKE_EDITOR],
    ]
    for step in steps:
        subprocess.run([*MANAGE, *step], env=environment, check=True, stdout=sys.stderr)
    return subprocess.check_output([*MANAGE, "make_token", "editor"], env=environment, text=True).strip()


def _wait_until(condition: Callable[[], object], pause: float) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("The workers did not finish.")
        time.sleep(pause)


def _report(label: str, server: Server, posts: Sequence[Item], action: Callable[[Item], None]) -> None:
    waits, cpu = [], cpu_seconds(server.pids)
    for post in posts:
        start = time.monotonic()
        action(post)
        waits.append(1000 * (time.monotonic() - start))
    cost = 1000 * (cpu_seconds(server.pids) - cpu) / len(posts)
    print(f"{label}, {len(posts)} posts: median {median(waits):.0f} ms, longest {max(waits):.0f} ms, {cost:.0f} CPU-ms")


def measure(server: Server, api: httpx.Client, posts: Sequence[Item]) -> None:
    sure: list[Item] = []

    def suggest(post: Item) -> None:
        advice = api.post("suggestions/", json=post).raise_for_status().json()
        if any(suggestion["auto"] for suggestion in advice["suggestions"]):
            sure.append(post)

    def publish(post: Item) -> None:
        pk = api.post("posts/", json=post | {"status": "published"}).raise_for_status().json()["id"]
        _wait_until(lambda: api.get(f"posts/{pk}/").json()["tags"], 0.05)

    _wait_until(lambda: not api.get("tagging/quality/").json()["is_training"], 0.5)
    _report("The first suggestions, which load the model", server, posts[:1], suggest)
    _report("Suggestions for a text", server, posts[1:], suggest)
    if sure:
        _report("From publishing to an automatic tag", server, sure[:POSTS], publish)
    cpu = cpu_seconds(server.pids)
    run = f"tagging/runs/{api.post('tagging/runs/', json={}).raise_for_status().json()['id']}/"
    _wait_until(lambda: api.get(run).json()["state"] == "ready", 0.5)
    api.post(f"{run}apply/").raise_for_status()
    total = api.get(run).json()["total"]
    _wait_until(lambda: api.get(run).json()["state"] == "applied", 0.5)
    print(f"A back catalogue run that changes {total} posts: {cpu_seconds(server.pids) - cpu:.1f} CPU-s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="18f")
    name = parser.parse_args().set
    posts = [{"title": p["title"], "text": p["text"]} for p in read_lines(folder_of(name) / "test.jsonl.gz")]
    with tempfile.TemporaryDirectory() as folder:
        environment = site_environment(Path(folder))
        headers = {"Authorization": f"Bearer {_prepare(name, environment)}"}
        with serving([*MANAGE, "start"], environment) as server:
            address = f"http://127.0.0.1:{server.port}/api/v1/"
            with httpx.Client(base_url=address, headers=headers, timeout=PATIENCE_SECONDS, trust_env=False) as api:
                measure(server, api, posts)


if __name__ == "__main__":
    main()
