"""Each answer's rate in each segment, and whether it differs from everyone else's.

The score is Lebart's test value, which FactoMineR's `catdes` also uses: the standard errors between a segment's
mean and that of a random group of its size.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NotRequired, TypedDict

import numpy as np
from scipy.special import ndtr, xlogy

from surveys.engine.clustering.latent import bins_of
from surveys.engine.columns import Floats, Ints
from surveys.engine.features import Feature, Form

ROWS_PER_QUESTION = 10
SIGNIFICANCE = 0.05
# In a large survey every difference is significant. One must also be this many standard deviations to be marked.
LEAST_EFFECT = 0.1
RAREST_SHARE = 0.01
BOXES_JUDGED_TOGETHER = 6


class Row(TypedDict):
    """A share, or for ordered answers a mean. A value is None where nobody in the segment answered."""

    form: str
    label: str
    steps: list[str]
    overall: float
    values: list[float | None]
    effects: list[float]
    scores: list[float]
    p: list[float]
    marks: list[int]
    offered: NotRequired[list[float]]  # each segment's share that was offered the option, unless all were


class Compared(TypedDict):
    key: str
    importance: float
    answered: list[float]
    rows: list[Row]


def compare(features: Sequence[Feature], labels: Ints, weights: Floats, k: int) -> list[Compared]:
    """One entry a question, the most telling first."""
    # Unequal weights leave fewer effective respondents (Kish).
    weights = weights * weights.sum() / (weights @ weights)
    questions = []
    for key, group in groupby(features, key=lambda feature: feature.key):
        own = list(group)
        rows = [row for feature in own for row in _compare_feature(feature, labels, weights, k)]
        answered = _compute_segment_shares(np.any([feature.codes >= 0 for feature in own], axis=0), labels, k)
        telling = sorted(rows, key=lambda row: -max(map(abs, row["scores"])))[:ROWS_PER_QUESTION]
        telling.sort(key=lambda row: -row["overall"])
        questions.append(
            (
                Compared(key=key, importance=_importance(own, labels, weights, k), answered=answered, rows=telling),
                len(rows),
            )
        )
    tests = k * sum(tried for _, tried in questions)
    for question, _ in questions:
        for row in question["rows"]:
            _mark(row, tests)
    return sorted((question for question, _ in questions), key=lambda question: -question["importance"])


def _compute_segment_shares(is_counted: np.ndarray, labels: Ints, k: int) -> list[float]:
    shares: list[float] = (np.bincount(labels, is_counted, k) / np.bincount(labels, minlength=k).clip(1)).tolist()
    return shares


def _compare_feature(feature: Feature, labels: Ints, weights: Floats, k: int) -> list[Row]:
    """An option's share is taken among the respondents who were offered it."""
    table = _crosstab(feature.codes, feature.size, labels, weights, k)
    if not feature.exposure or feature.form not in (Form.CATEGORY, Form.OPTION):
        return _rows(feature, table)
    rows = []
    for row in _rows(feature, table):
        is_offered = feature.exposure.get_offered_rows(row["label"])
        if is_offered is None or np.array_equal(is_offered, feature.exposure.get_asked_rows()):
            rows.append(row)
            continue
        table = _crosstab(feature.codes, feature.size, labels, weights * is_offered, k)
        is_level = np.arange(feature.size) == feature.labels.index(row["label"])
        rows.append(_row(feature, row["label"], is_level, table))
        rows[-1]["offered"] = _compute_segment_shares(is_offered, labels, k)
    return rows


def _crosstab(codes: Ints, size: int, labels: Ints, weights: Floats, k: int) -> Floats:
    """Weights by level and segment, without the blanks."""
    return (
        np.bincount((codes.astype(np.int64) + 1) * k + labels, weights, (size + 1) * k).astype(float).reshape(-1, k)[1:]
    )


def _rows(feature: Feature, table: Floats) -> list[Row]:
    if feature.ordered:
        totals = table.sum(axis=1)
        ranks = (totals.cumsum() - totals / 2) / totals.sum()  # Tested on ranks, so that one outlier is no finding.
        row = _row(feature, "", ranks, table)
        row["overall"], row["values"] = float(feature.values @ totals / totals.sum()), _means(feature.values, table)
        return [row]
    named = [(label, np.arange(feature.size) == level) for level, label in enumerate(feature.labels) if label]
    if feature.form == Form.WORD:
        concepts, under = feature.membership()
        by_concept = under.T.tocsr()
        broader = [(feature.concept_names[c], by_concept[[n]].toarray()[0] > 0) for n, c in enumerate(concepts)]
        unmatched = [row for row, lineage in zip(named, feature.lineages, strict=True) if not lineage]
        # Of concepts that cover the same answers, the first and so the narrowest stays.
        named = list({levels.tobytes(): (label, levels) for label, levels in reversed([*unmatched, *broader])}.values())
    shares = table.sum(axis=1) / table.sum()
    most = 0.9 if feature.form == Form.WORD and feature.size > 2 else 1 - 1e-9
    return [_row(feature, label, levels, table) for label, levels in named if RAREST_SHARE <= shares @ levels <= most]


def _means(values: np.ndarray, table: Floats) -> list[float | None]:
    return [
        float(total / size) if size else None for total, size in zip(values @ table, table.sum(axis=0), strict=True)
    ]


def _row(feature: Feature, label: str, values: np.ndarray, table: Floats) -> Row:
    sizes, total = table.sum(axis=0), float(table.sum())
    mean = values @ table.sum(axis=1) / total
    deviation = np.sqrt((values - mean) ** 2 @ table.sum(axis=1) / total)
    effects = (values - mean) @ table / np.maximum(sizes * deviation, 1e-12)
    scores = effects * np.sqrt(sizes * max(total - 1, 0) / np.maximum(total - sizes, 1e-9))
    return Row(
        form=feature.form.value,
        label=label,
        steps=list(feature.labels) if feature.form == Form.RANK else [],
        overall=float(mean),
        values=_means(values, table),
        effects=effects.round(3).tolist(),
        scores=scores.round(2).tolist(),
        p=[],
        marks=[],
    )


def _mark(row: Row, tests: int) -> None:
    """Two-sided p-values with Bonferroni's correction, and +1 or -1 where a difference is worth showing."""
    row["p"] = [float(f"{min(1.0, 2 * tests * ndtr(-abs(score))):.2g}") for score in row["scores"]]
    pairs = zip(row["p"], row["effects"], strict=True)
    row["marks"] = [
        int(np.sign(effect)) if p < SIGNIFICANCE and abs(effect) >= LEAST_EFFECT else 0 for p, effect in pairs
    ]


def _importance(features: list[Feature], labels: Ints, weights: Floats, k: int) -> float:
    """The share of the doubt about a respondent's segment that their answer to this question removes."""

    def information(codes: Ints) -> float:
        table = _crosstab(codes, int(codes.max()) + 1, labels, weights, k)
        levels, segments = table.sum(axis=1), table.sum(axis=0)
        by_chance = (np.count_nonzero(levels) - 1) * (np.count_nonzero(segments) - 1) / 2  # Miller and Madow
        shared = _entropy(levels) + _entropy(segments) - _entropy(table) - by_chance
        return max(0.0, shared / max(_entropy(np.bincount(labels, weights)), 1e-9))

    first = features[0]
    if first.form != Form.OPTION:
        return round(
            information(np.append(bins_of(first, weights), -1)[first.codes] if first.ordered else first.codes), 3
        )
    ranked = sorted(features, key=lambda feature: -information(feature.codes))
    # A box joins the pattern only if it was offered to everyone who was offered the most informative one.
    is_blank = ranked[0].codes < 0
    boxes = [box for box in ranked if (is_blank | (box.codes >= 0)).all()][:BOXES_JUDGED_TOGETHER]
    patterns = np.sum([(box.codes > 0) << place for place, box in enumerate(boxes)], axis=0)
    return round(information(np.where(is_blank, -1, patterns)), 3)


def _entropy(counts: np.ndarray) -> float:
    """In nats, summed over the respondents."""
    return float(xlogy(counts.sum(), counts.sum()) - xlogy(counts, counts).sum())
