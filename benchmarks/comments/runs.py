"""Running the product's commands, and YAKE, as a user would."""

import json
import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.scoring import Item, write_lines

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Answer:
    tags: dict[str, list[Item]]
    cpu: float

    @property
    def labels(self) -> dict[str, list[str]]:
        return {name: [tag["label"] for tag in tags] for name, tags in self.tags.items()}


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manage("empty", "migrate")

    def run(self, *command: object, site: str = "empty") -> tuple[str, float]:
        """A process's output, and all the CPU time that it took."""
        variables = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")}
        variables |= {"TAGVINE_DATA_DIR": str(self.folder / site), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(list(map(str, command)), env=variables, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def manage(self, site: str, *arguments: object) -> tuple[str, float]:
        return self.run(sys.executable, ROOT / "manage.py", *arguments, site=site)

    def write(self, name: str, lines: Sequence[Item]) -> Path:
        return write_lines(self.folder / f"{name}.jsonl", lines)

    def unlabelled(self, posts: Sequence[Item]) -> Path:
        return self.write("threads", [{"id": post["id"], "comments": post["comments"]} for post in posts])

    def site_with(self, name: str, posts: Sequence[Item]) -> str:
        shutil.copytree(self.folder / "empty", self.folder / name)
        self.manage(name, "import_posts", self.write("posts", posts))
        return name

    def mine(self, posts: Sequence[Item], *options: object, site: str = "empty") -> Answer:
        return _answer(*self.manage(site, "mine_comments", self.unlabelled(posts), *options))

    def yake(self, python: Path, posts: Sequence[Item]) -> Answer:
        return _answer(*self.run(python, Path(__file__).with_name("yake_peer.py"), self.unlabelled(posts)))

    def install_yake(self) -> Path:
        self.run(sys.executable, "-m", "venv", self.folder / "yake")
        self.run(python := self.folder / "yake/bin/python", "-m", "pip", "install", "yake>=0.7,<0.8")
        return python


def _answer(output: str, cpu: float) -> Answer:
    return Answer({line["id"]: line["tags"] for line in map(json.loads, output.splitlines())}, cpu)
