"""Scoring of suggested tags against the tags that authors gave. Independent of the product's own evaluation."""

import gzip
import json
import math
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

Item = dict[str, Any]


def read_lines(path: Path) -> list[Item]:
    """The objects of a JSON Lines file, which may be gzipped."""
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in content.splitlines() if line.strip()]


def write_lines(path: Path, items: Iterable[Item]) -> Path:
    with path.open("w") as stream:
        stream.writelines(json.dumps(item) + "\n" for item in items)
    return path


def f1_at(length: int, ranked: Sequence[str], truth: Collection[str]) -> float:
    """F1 of the first `length` answers. A shorter list counts as padded with wrong ones."""
    hits = sum(answer in truth for answer in ranked[:length])
    return 2 * hits / (length + len(truth))


def ndcg_at(length: int, ranked: Sequence[str], truth: Collection[str]) -> float:
    worth = [1 / math.log2(place + 1) for place in range(1, length + 1)]
    earned = sum(value for value, answer in zip(worth, ranked, strict=False) if answer in truth)
    return earned / sum(worth[: len(truth)])


def score_articles(posts: Sequence[Item], answers: Sequence[Item]) -> dict[str, float]:
    """Mean F1@5 and nDCG@10 over the posts; the automatic tags' precision and reach; domain accuracy, if known."""
    by_id = {answer["id"]: answer for answer in answers}
    f1, ndcg, domains = [], [], []
    automatic = right = true = 0
    for post in posts:
        answer, truth = by_id.get(post["id"], {}), set(post["tags"])
        tags = answer.get("tags", [])
        ranked = list(dict.fromkeys(tag["uri"] for tag in tags))
        f1.append(f1_at(5, ranked, truth))
        ndcg.append(ndcg_at(10, ranked, truth))
        assigned = {tag["uri"] for tag in tags if tag.get("auto")}
        automatic, right, true = automatic + len(assigned), right + len(assigned & truth), true + len(truth)
        if "domain" in post:
            domains.append((answer.get("domain") or "").casefold() == post["domain"].casefold())
    figures = {"f1": fmean(f1), "ndcg": fmean(ndcg)}
    if automatic:
        figures |= {"auto_precision": right / automatic, "auto_recall": right / true}
    if domains:
        figures["domain"] = fmean(domains)
    return figures
