"""Segment quality and speed, beside the paper's method and StepMix.

    python -m venv PEER && PEER/bin/pip install stepmix
    TAGVINE_TEST_DATA=FOLDER python -m benchmarks.surveys --stepmix PEER/bin/python

Quality and the million rows go through `import_ontology` and `segment_survey`, on a new site.
"""

import argparse
import csv
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

ROOT = Path(__file__).resolve().parents[2]
METHODS = ("default", "paper")
PLANTED_SEGMENTS = 6
TEST_SEEDS = range(10, 15)
SUGGESTION_SEEDS = range(10, 20)
REAL = ("real/fukui_2024_05.csv", "exports/limesurvey_heritage_visitors.xlsx")


def adjusted_rand_index(truth: Sequence[Hashable], found: Sequence[Hashable]) -> float:
    def together(labels: Iterable[Hashable]) -> int:
        return sum(math.comb(size, 2) for size in Counter(labels).values())

    in_truth, in_found = together(truth), together(found)
    expected = in_truth * in_found / math.comb(len(truth), 2)
    return (together(zip(truth, found, strict=True)) - expected) / ((in_truth + in_found) / 2 - expected)


def largest_share(found: Sequence[Hashable]) -> float:
    return max(Counter(found).values()) / len(found)


def last_column(path: Path) -> list[str]:
    with path.open(encoding="utf-8", newline="") as stream:
        return [row[-1] for row in csv.reader(stream)][1:]


@dataclass
class Bench:
    data: Path
    folder: Path
    stepmix: str | None

    def run(self, *arguments: object) -> tuple[Path, float, float]:
        """Run Python on the new site: its output, CPU seconds and peak megabytes."""
        settings = {"TAGVINE_DATA_DIR": str(self.folder / "site"), "DATABASE_URL": "", "REDIS_URL": ""}
        environment = os.environ | settings | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        output, errors = self.folder / "output", self.folder / "errors"
        with output.open("wb") as out, errors.open("wb") as err:
            command = [sys.executable, *map(str, arguments)]
            _, status, usage = os.wait4(
                subprocess.Popen(command, cwd=ROOT, env=environment, stdout=out, stderr=err).pid, 0
            )
        if status:
            sys.exit(errors.read_text())
        return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024

    def planted(self, rows: int, seed: int) -> Path:
        folder = self.folder / f"seed{seed}"
        self.run(self.data / "make_visitors.py", rows, folder, "--seed", seed)
        return folder / f"visitors_{rows}.csv"

    def segment(self, path: Path, *options: object) -> list[str]:
        return last_column(self.run("manage.py", "segment_survey", path, *options)[0])

    def inside(self, task: str, path: Path, k: int) -> dict[str, object]:
        output = self.run("-m", "benchmarks.surveys.inside", task, path, k, self.stepmix or "")[0]
        return dict(json.loads(output.read_text()))

    def score(self, title: str, paths: Sequence[Path], with_peer: bool = True) -> None:
        """The truth is each file's last column, `class`."""
        scores: dict[str, list[tuple[float, float]]] = {}
        for path in paths:
            k = len(set(truth := last_column(path)))
            found = {m: self.segment(path, "--segments", k, "--ignore", "class", "--method", m) for m in METHODS}
            if with_peer and self.stepmix:
                found["StepMix"] = self.inside("peer", path, k)["labels"]  # type: ignore[assignment]
            for name, labels in found.items():
                scores.setdefault(name, []).append((adjusted_rand_index(truth, labels), largest_share(labels)))
        print(title)
        for name, pairs in scores.items():
            each = " ".join(f"{index:.3f}" for index, _ in pairs)
            print(
                f"  {name:8} {fmean(i for i, _ in pairs):.4f}  ({each}); largest segment {max(s for _, s in pairs):.0%}"
            )

    def quality(self) -> None:
        self.score("Adjusted Rand index, planted, 1,000 rows", [self.planted(1_000, seed) for seed in TEST_SEEDS])
        labelled = sorted((self.data / "data/surveys/labelled").glob("*.csv"))
        self.score(f"Labelled sets: {', '.join(path.stem for path in labelled)}", labelled)
        self.score("Planted, 100,000 rows", [self.planted(100_000, TEST_SEEDS[0])], with_peer=False)

    def suggestions(self) -> None:
        paths = [self.planted(3_000, seed) for seed in SUGGESTION_SEEDS]
        for title, files in (("planted", paths), ("shuffled", map(_shuffled, paths))):
            print(f"Suggested number, {title}:", *(len(set(self.segment(path, "--ignore", "class"))) for path in files))
        for name in REAL:
            shares = {
                m: largest_share(self.segment(self.data / "data/surveys" / name, "--segments", 8, "--method", m))
                for m in METHODS
            }
            print(f"Largest of 8 segments, {name}:", *(f"{method} {share:.0%}" for method, share in shares.items()))

    def speed(self) -> None:
        path = self.planted(10_000, TEST_SEEDS[0])
        seconds = self.inside("cluster", path, PLANTED_SEGMENTS)
        if self.stepmix:
            seconds["StepMix"] = self.inside("peer", path, PLANTED_SEGMENTS)["seconds"]
        print("Clustering 10,000 rows, CPU-s:", seconds)
        path = self.planted(1_000_000, TEST_SEEDS[0])
        for method in METHODS:
            options = ["--segments", PLANTED_SEGMENTS, "--ignore", "class", "--method", method]
            _, cpu, megabytes = self.run("manage.py", "segment_survey", path, *options)
            print(f"The whole command on 1,000,000 rows, {method}: {cpu:.1f} CPU-s, {megabytes:.0f} MB")

    def pages(self) -> None:
        print("100,000 stored respondents, CPU-s:", self.inside("pages", self.planted(100_000, TEST_SEEDS[0]), 4))


def _shuffled(path: Path) -> Path:
    """Each column in its own random order, which keeps the answers and removes the segments."""
    with path.open(encoding="utf-8", newline="") as stream:
        header, *rows = csv.reader(stream)
    chance = random.Random(path.parent.name)
    columns = [chance.sample(column, len(column)) for column in zip(*rows, strict=True)]
    with path.with_stem("shuffled").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([header, *zip(*columns, strict=True)])
    return path.with_stem("shuffled")


def main() -> None:
    parts = ["speed", "quality", "suggestions", "pages"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--stepmix", metavar="PYTHON", help="a Python that has stepmix; without it the peer is left out"
    )
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    if not (data := os.environ.get("TAGVINE_TEST_DATA")):
        print("Skipped: TAGVINE_TEST_DATA does not name the folder of public data sets.")
        return
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(data).resolve(), Path(folder), options.stepmix)
        bench.run("manage.py", "migrate")
        bench.run("manage.py", "import_ontology", bench.planted(10, 0).with_name("visitors.ttl"))
        for part in options.only or parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
