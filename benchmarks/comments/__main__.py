"""The comment miner beside YAKE and the paper's method: `python -m benchmarks.comments`. See docs/miner.md."""

import argparse
import os
import sys
import tempfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.comments import stress
from benchmarks.comments.runs import Bench
from benchmarks.comments.scoring import score_threads
from benchmarks.scoring import Item, read_lines
from comments.engine.paper import frequency_scores
from comments.engine.thread import Thread

TAGGED_SETS = ("vgm", "few", "blog")
SETS = (*TAGGED_SETS, "trending")
FOLDS = 4

Sets = dict[str, list[Item]]
Labels = dict[str, list[str]]


def train_folds(bench: Bench, sets: Sets) -> list[Path]:
    """For each fold (every fourth line), weights that have seen none of its threads."""
    weights = [bench.folder / f"weights-{fold}.json" for fold in range(FOLDS)]
    for fold, output in enumerate(weights):
        files = [bench.write(name, [p for n, p in enumerate(sets[name]) if n % FOLDS != fold]) for name in sets]
        bench.manage("empty", "train_miner", *files, "--output", output)
    return weights


def on_empty_site(bench: Bench, posts: Sequence[Item], weights: list[Path]) -> Labels:
    answers = [bench.mine(posts, "--weights", path).labels for path in weights]
    return {post["id"]: answers[n % FOLDS][post["id"]] for n, post in enumerate(posts)}


def on_tagged_site(bench: Bench, name: str, posts: Sequence[Item], weights: list[Path]) -> Labels:
    """Import the even lines with their tags and mine the odd ones, then swap."""
    labels: Labels = {}
    for half in (0, 1):
        site = bench.site_with(f"{name}-{half}", posts[1 - half :: 2])
        for fold in range(half, FOLDS, 2):
            answer = bench.mine(posts[half::2], "--weights", weights[fold], site=site).labels
            labels |= {post["id"]: answer[post["id"]] for post in posts[fold::FOLDS]}
    return labels


def before_the_map(posts: Sequence[Item]) -> Labels:
    """The paper's nouns by frequency score, with no choosing by the map. No command stops there."""
    labels = {}
    for post in posts:
        thread = Thread(post["comments"], drop_copies=False)
        places = [np.flatnonzero(thread.word == word) for word in islice(frequency_scores(thread), 10)]
        labels[post["id"]] = [thread.spell(tokens, tokens) for tokens in places]
    return labels


def print_row(title: str, sets: Sets, labels: dict[str, Labels]) -> None:
    scores = {name: score_threads(sets[name], found) for name, found in labels.items()}
    mean = {figure: fmean(scores[name][figure] for name in TAGGED_SETS) for figure in ("words_f1", "title_r")}
    cells = [f"{one['words_f1']:.3f} / {one['title_r']:.3f}" for one in [*(scores[name] for name in TAGGED_SETS), mean]]
    trending = f"{scores['trending']['title_r']:.3f}" if "trending" in scores else ""
    print("|", " | ".join([title, *cells, trending]), "|", flush=True)


def compare_quality(bench: Bench, sets: Sets, yake: Path) -> None:
    print("| words_f1 / title_r | vgm | few | blog | Mean | trending title_r |\n|---|---|---|---|---|---|")
    print_row("YAKE", sets, {name: bench.yake(yake, posts).labels for name, posts in sets.items()})
    print_row("Paper, before the map", sets, {name: before_the_map(posts) for name, posts in sets.items()})
    for title, method in [("Paper, NGD", "paper"), ("Paper, WordNet", "paper-wordnet")]:
        if method == "paper" or os.environ.get("TAGVINE_WORDNET_DIR"):
            print_row(title, sets, {name: bench.mine(posts, "--method", method).labels for name, posts in sets.items()})
        else:
            print(f"| {title} | skipped: TAGVINE_WORDNET_DIR is not set |")
    weights = train_folds(bench, sets)
    print_row("Default, empty site", sets, {name: on_empty_site(bench, posts, weights) for name, posts in sets.items()})
    tagged = {name: on_tagged_site(bench, name, sets[name], weights) for name in TAGGED_SETS}
    print_row("Default, site with tagged posts", sets, tagged)
    print_lending_rates(bench, sets)


def print_lending_rates(bench: Bench, sets: Sets) -> None:
    """On each site that `on_tagged_site` made, mine the first five comments of the other sets' threads.

    The thresholds were chosen on the first half of each file, so these threads come from the second.
    """
    for name in TAGGED_SETS:
        others = [post for other, posts in sets.items() if other != name for post in posts[len(posts) // 2 :]]
        lines = [{"id": index, "comments": post["comments"][:5]} for index, post in enumerate(others)]
        results = bench.mine(lines, "--limit", 30, site=f"{name}-0").tags.values()
        rate = fmean(any(not tag["mentions"] for tag in tags) for tags in results)
        print(
            f"The {name} site lent a tag to {rate:.1%} of {len(lines)} five-comment threads of other sets.", flush=True
        )


def compare_speed(bench: Bench, posts: Sequence[Item], yake: Path) -> None:
    """The better of two runs, whole and less the time to start on an empty file."""
    thousands = sum(len(post["comments"]) for post in posts) / 1000
    print("\n| vgm | CPU-s, whole process | CPU-s per 1,000 comments, start-up aside |\n|---|---|---|")
    for title, run in [("YAKE", lambda lines: bench.yake(yake, lines)), ("Default, map included", bench.mine)]:
        whole, start = (min(run(lines).cpu for _ in range(2)) for lines in (posts, []))
        print(f"| {title} | {whole:.2f} | {(whole - start) / thousands:.3f} |", flush=True)


def stress_test(bench: Bench, sets: Sets) -> None:
    print("\n| Three posts mixed | Same-topic pairs from one post | Same-post pairs in one topic |\n|---|---|---|")
    for name in ("trending", "blog", "vgm"):
        runs = np.array([stress.topic_agreement(bench, sets[name], seed) for seed in stress.MIX_SEEDS])
        cells = [f"{shares.mean():.1%} ({shares.min():.1%} to {shares.max():.1%})" for shares in runs.T]
        print("|", " | ".join([name, *cells]), "|", flush=True)
    print(f"\nSpam reached the top ten in {stress.spam_reach(bench, sets['vgm']):.1%} of vgm threads.")
    everything = [post for posts in sets.values() for post in posts]
    print(f"A thread of 100,000 comments took {stress.long_thread_cpu(bench, everything, 100_000):.1f} CPU-s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["quality", "speed", "stress"])
    parser.add_argument("--yake-python", type=Path, help="a Python with yake; by default one is made and thrown away")
    options = parser.parse_args()
    if not (data := os.environ.get("TAGVINE_TEST_DATA")):
        print("Skipped: TAGVINE_TEST_DATA does not name the folder of public data sets.", file=sys.stderr)
        return
    sets = {name: read_lines(Path(data, "data/comments", f"{name}.jsonl.gz")) for name in SETS}
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        if options.only != "stress":
            yake = options.yake_python or bench.install_yake()
            if options.only != "speed":
                compare_quality(bench, sets, yake)
            if options.only != "quality":
                compare_speed(bench, sets["vgm"], yake)
        if options.only in (None, "stress"):
            stress_test(bench, sets)


if __name__ == "__main__":
    main()
