"""Each segment's size, what sets it apart, and its typical respondents."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from surveys.engine.clustering.latent import Design, as_shares
from surveys.engine.columns import Floats, Ints
from surveys.engine.explaining.comparison import Compared, compare
from surveys.engine.features import Feature, Form

TRAITS = 6
TYPICAL = 3


def describe(features: Sequence[Feature], labels: Ints, weights: Floats, k: int) -> dict[str, Any]:
    """A trait is a place in `questions`: [question, row]."""
    questions = compare(features, labels, weights, k)
    sizes, shares = np.bincount(labels, minlength=k), np.bincount(labels, weights, k) / weights.sum()
    segments = [
        {"size": int(sizes[segment]), "share": float(shares[segment]), "traits": _traits(questions, segment)}
        for segment in range(k)
    ]
    return {"respondents": len(labels), "segments": segments, "questions": questions}


def _traits(questions: list[Compared], segment: int) -> list[list[int]]:
    """The strongest differences, one a question or two for a multiple choice. Doing outranks omitting."""
    found = []
    for place, question in enumerate(questions):
        marked = []
        for line, row in enumerate(question["rows"]):
            if (
                row["marks"][segment]
                and min(question["answered"][segment], row.get("offered", question["answered"])[segment]) >= 0.5
            ):
                omits = row["marks"][segment] < 0 and row["form"] not in (Form.NUMBER, Form.RANK)
                marked.append((abs(row["scores"][segment]) * (0.4 if omits else 1), place, line))
        found += sorted(marked, reverse=True)[: 2 if marked and row["form"] == Form.OPTION else 1]
    return [[place, line] for _, place, line in sorted(found, reverse=True)[:TRAITS]]


def typical_rows(design: Design, labels: Ints, k: int) -> list[list[int]]:
    """For each segment, the members whose answers are most usual in it and least usual outside."""
    rates = design.estimate(as_shares(labels, k))
    within = np.exp(rates.answers)
    usual = design.matrix @ (within - within @ np.exp(rates.sizes)[:, None]).astype(np.float32)
    members = [np.flatnonzero(labels == segment) for segment in range(k)]
    return [rows[np.argsort(-usual[rows, s], kind="stable")[:TYPICAL]].tolist() for s, rows in enumerate(members)]
