"""Every feature at its usual size and at ten times that: `python -m benchmarks.features`. See docs/performance.md."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from benchmarks.features.inputs import write_inputs
from benchmarks.pages_site import MANAGE, site_environment

SCALES = (1, 10)
VARIABLES = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1") | {
    "DJANGO_SETTINGS_MODULE": "blogsite.settings",
    "TAGVINE_ENCODER": os.environ.get("TAGVINE_ENCODER", "none"),
    "TAGVINE_PAGE_CACHE_MB": "0",
    "TAGVINE_S3_BUCKET": "",
    "TAGVINE_SITE_URL": "",
}
COMMANDS = (
    "import_ontology concepts.csv",
    "import_posts posts.jsonl",
    "import_comments post-0 comments.jsonl",
    "train_tagger",
    "suggest_tags new.jsonl",
    "mine_comments thread.jsonl",
    "segment_survey survey.csv",
    "export_ontology out.ttl",
    "export_posts out.jsonl",
    "backup backup.zip",
    "restore backup.zip",
)
# CPU-seconds, and for a command its peak megabytes, by door and title.
Figures = dict[tuple[str, str], list[float]]


def run_command(command: str, folder: Path, site: str = "site") -> list[float]:
    with TemporaryFile("w+") as output:
        environment = site_environment(folder / site, **VARIABLES)
        process = subprocess.Popen(
            [*MANAGE, *command.split()], cwd=folder, env=environment, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            output.seek(0)
            sys.exit(f"{command} failed: {output.read()[-2000:]}")
    return [usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024]


def measure(folder: Path, scale: int) -> Figures:
    folder.mkdir(parents=True)
    write_inputs(folder, scale)
    run_command("migrate", folder)
    figures: Figures = {}
    for command in COMMANDS:
        name = command.split()[0]
        figures["command", f"`{name}`"] = run_command(command, folder, "restored" if name == "restore" else "site")
    environment = site_environment(folder / "site", **VARIABLES)
    tour = [sys.executable, "-m", "benchmarks.features.inside", str(folder)]
    lines = subprocess.run(tour, env=environment, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return figures | {(door, title): [seconds] for door, title, seconds in map(json.loads, lines)}


def cells(usual: list[float], large: list[float]) -> list[str]:
    times = [f"{1000 * seconds:,.{int(seconds < 0.01)}f}" for seconds in (usual[0], large[0])]
    return [*times, f"{large[0] / usual[0]:.1f}", *(f"{peak:.0f}" for peak in usual[1:] + large[1:])]


def print_table(usual: Figures, large: Figures, doors: list[str], heading: list[str]) -> None:
    rows = [heading, ["---", *["---:"] * (len(heading) - 1)]]
    for title in dict.fromkeys(title for door, title in usual if door in doors):
        keys = [(door, title) for door in doors]
        rows.append(
            [title, *(cell for key in keys for cell in (cells(usual[key], large[key]) if key in usual else [""] * 3))]
        )
    print(*(f"| {' | '.join(row)} |" for row in rows), "", sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder in which to leave both sites")
    with TemporaryDirectory() as scratch:
        folder = (parser.parse_args().keep or Path(scratch)).resolve()
        usual, large = (measure(folder / str(scale), scale) for scale in SCALES)
    growth = ["10×", "Ratio"]
    print_table(usual, large, ["page", "API"], ["Feature", "Page, ms", *growth, "API, ms", *growth])
    print_table(usual, large, ["job"], ["Job", "ms", *growth])
    print_table(usual, large, ["command"], ["Command", "ms", *growth, "Peak MB", "10×"])


if __name__ == "__main__":
    main()
