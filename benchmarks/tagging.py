"""The tagger against Annif, through the management commands. Prints the tables of docs/tagger.md.

    TAGVINE_TEST_DATA=FOLDER python -m benchmarks.tagging

Each set is scored with ranker weights that were made without it.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean

from benchmarks import tagging_annif, tagging_domains, tagging_ranker, tagging_scale
from benchmarks.scoring import read_lines, score_articles, write_lines
from benchmarks.tagging_data import SETS, folder_of, read_site
from benchmarks.tagging_site import ScratchSite, run

Figures = Mapping[str, float]
ROWS = (  # title, run, figures, format
    ("F1@5 / nDCG@10: **Tagvine**", "learned", ("f1", "ndcg"), ".3f"),
    ("Tagvine, no encoder", "plain", ("f1", "ndcg"), ".3f"),
    ("Annif", "annif", ("f1", "ndcg"), ".3f"),
    ("The paper's method", "paper", ("f1", "ndcg"), ".3f"),
    ("nDCG@10 with no posts: **Tagvine**", "untrained", ("ndcg",), ".3f"),
    ("Annif (YAKE)", "annif untrained", ("ndcg",), ".3f"),
    ("Automatic tags: precision / share of true tags", "learned", ("auto_precision", "auto_recall"), ".1%"),
    ("Domain: **Tagvine**", "domains", ("domain",), ".0%"),
    ("A plain linear SVM", "domains", ("svm",), ".0%"),
    ("Posts per CPU-second: **Tagvine**", "learned", ("rate",), ",.0f"),
    ("Tagvine, no encoder", "plain", ("rate",), ",.0f"),
    ("Annif", "annif", ("rate",), ",.0f"),
    ("CPU-seconds to retrain: **Tagvine**", "learned", ("training",), ".1f"),
    ("Annif", "annif", ("training",), ".1f"),
)


def weights_without(name: str, folder: Path) -> Path:
    return folder / f"without-{name}.json"


def make_weights(folder: Path, names: Sequence[str]) -> None:
    names = [name for name in names if not weights_without(name, folder).exists()]
    if not names:
        return
    folder.mkdir(parents=True, exist_ok=True)
    sites = (tagging_ranker.with_vectors(read_site(name)) for name in SETS)
    lessons = {site.name: tagging_ranker.join(tagging_ranker.replays(site)) for site in sites}
    for name in names:
        others = tagging_ranker.join(part for other, part in lessons.items() if other != name)
        tagging_ranker.write(others, weights_without(name, folder))


def measure_tagvine(work: Path, name: str, weights: Path) -> dict[str, Figures]:
    folder, questions = folder_of(name), work / f"{name}-questions.jsonl"
    test = read_lines(folder / "test.jsonl.gz")
    write_lines(questions, ({key: post[key] for key in ("id", "title", "text")} for post in test))
    site = ScratchSite({"TAGVINE_DATA_DIR": str(work / name), "TAGVINE_RANKER": str(weights_without(name, weights))})
    site.manage("migrate")
    site.manage("import_ontology", folder / "vocabulary.ttl")
    site.manage("train_tagger")
    untrained = score_articles(test, site.suggest(questions))
    runs: dict[str, Figures] = {} if name.endswith("-th") else {"untrained": untrained}
    site.manage("import_posts", folder / "train.jsonl.gz")
    site.manage("train_tagger")
    runs["paper"] = score_articles(test, site.suggest(questions, "--method", "paper"))
    for title, encoder in (("learned", ""), ("plain", "none")):
        site.variables["TAGVINE_ENCODER"] = encoder
        training, rate = (
            site.timed("train_tagger")["seconds"],
            len(test) / site.timed("suggest_tags", questions)["seconds"],
        )
        runs[title] = score_articles(test, site.suggest(questions)) | {"training": training, "rate": rate}
    return runs


def install_annif(work: Path) -> Path:
    run(sys.executable, "-m", "venv", work / "annif", variables={})
    python = work / "annif" / "bin" / "python"
    run(python, "-m", "pip", "install", *tagging_annif.REQUIREMENTS, variables={})
    return python


def measure_annif(work: Path, name: str, python: Path) -> dict[str, Figures]:
    folder, output = folder_of(name), work / f"{name}-annif.json"
    # Annif downloads NLTK's Punkt model unless it finds a copy.
    variables = {"NLTK_DATA": str(Path(os.environ["TAGVINE_TEST_DATA"], "peers", "nltk_data"))}
    run(python, "-m", "benchmarks.tagging_annif", folder, output, variables=variables)
    result, test = json.loads(output.read_text()), read_lines(folder / "test.jsonl.gz")
    cost = {"training": result["train_seconds"], "rate": result["posts_per_second"]}
    runs: dict[str, Figures] = {"annif": score_articles(test, result["answers"]) | cost}
    if "untrained_answers" in result:
        runs["annif untrained"] = score_articles(test, result["untrained_answers"])
    return runs


def table(results: Mapping[str, Mapping[str, Figures]]) -> str:
    lines = [["", *results, "Mean"], ["---"] * (len(results) + 2)]
    for title, run_name, figures, style in ROWS:
        values = [[runs[run_name].get(f, 0) for f in figures] if run_name in runs else [] for runs in results.values()]
        values.append([fmean(column) for column in zip(*filter(None, values), strict=True)])
        lines.append([title, *(" / ".join(format(value, style) for value in cell) for cell in values)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--annif", type=Path, help="a Python that has Annif; by default one is made")
    parser.add_argument("--weights", type=Path, help="a folder that keeps the ranker weights between runs")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--no-scale", action="store_true", help="skip the 50,000-post site")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work, results = Path(scratch), {}
        weights = options.weights.absolute() if options.weights else work
        with ProcessPoolExecutor(1) as apart:  # on Linux, the commands would report this process's peak as theirs
            apart.submit(make_weights, weights, options.sets).result()
        python = options.annif.absolute() if options.annif else install_annif(work)
        for name in options.sets:
            results[name] = measure_tagvine(work, name, weights) | measure_annif(work, name, python)
            results[name]["domains"] = tagging_domains.measure(work, name, weights_without(name, weights))
            print(name, json.dumps(results[name]), file=sys.stderr)
        print(table(results), flush=True)
        if not options.no_scale:
            print(f"\n{tagging_scale.measure(work, 50_000, 6_000)}")


if __name__ == "__main__":
    main()
