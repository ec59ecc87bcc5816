import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from surveys.engine.clustering.paper import part_weights
from surveys.engine.clustering.segmenter import PaperSegmenter
from surveys.engine.clustering.ward import ward
from surveys.engine.columns import Column
from surveys.engine.features import features_of
from surveys.engine.kinds import Kind
from tests.surveys.planted import meanings_of

EXAMPLE = json.loads((Path(__file__).parent / "worked_example.json").read_text())
KINDS = {"age": Kind.NUMBER, "origin": Kind.SINGLE, "reason": Kind.WORD}


def segmenter_of(rows):
    meanings = meanings_of(EXAMPLE["parents"])
    columns = [Column.of(title, [str(row[title]) for row in rows], kind) for title, kind in KINDS.items()]
    return PaperSegmenter([feature for column in columns for feature in features_of(column, meanings)])


def test_it_gives_the_worked_examples_weights_distances_tree_and_cut():
    segmenter = segmenter_of(EXAMPLE["rows"])
    weights = part_weights(segmenter.features, np.ones(6), seed=0)
    assert list(weights.values()) == pytest.approx(list(EXAMPLE["alpha_beta_gamma"].values()))
    distances = pdist(segmenter.space.vectors(np.arange(6)), "sqeuclidean")
    assert distances == pytest.approx([pair["d2"] for pair in EXAMPLE["pairs"]], abs=1e-8)
    assert segmenter.tree.merges == pytest.approx(np.array(EXAMPLE["linkage"]), abs=1e-8)
    assert adjusted_rand_score(EXAMPLE["k3"], segmenter.segment(3)) == 1


def explicit_distances(rows):
    """The paper's formulas, pair by pair."""

    def lineage(concept):
        return {concept}.union(*map(lineage, EXAMPLE["parents"][concept]))

    origins, variance = [row["origin"] for row in rows], np.var([row["age"] for row in rows])
    parts = np.array(
        [
            [
                (a["age"] - b["age"]) ** 2 / variance,
                0 if a["origin"] == b["origin"] else 1 / origins.count(a["origin"]) + 1 / origins.count(b["origin"]),
                len(lineage(a["reason"]) ^ lineage(b["reason"])) / len(lineage(a["reason"]) | lineage(b["reason"])),
            ]
            for a, b in combinations(rows, 2)
        ]
    )
    weights = 1 / np.percentile(parts, 95, axis=0, method="inverted_cdf")
    return np.sqrt(parts @ weights / weights.sum())


@pytest.mark.parametrize(("seed", "size"), [(0, 30), (1, 90), (2, 300)])
def test_it_equals_scipys_ward_on_the_explicit_distances(seed, size):
    chance = np.random.default_rng(seed)
    words = list(EXAMPLE["parents"])
    rows = [
        {"age": chance.uniform(16, 90), "origin": chance.choice(list("aabbbcde")), "reason": chance.choice(words)}
        for _ in range(size)
    ]
    assert segmenter_of(rows).tree.merges == pytest.approx(linkage(explicit_distances(rows), "ward"), abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_a_weight_is_the_same_as_repeating_the_point(seed):
    chance = np.random.default_rng(seed)
    points, repeats = chance.normal(size=(40, 3)), chance.integers(1, 5, 40)
    expected = linkage(np.repeat(points, repeats, axis=0), "ward")[-39:, 2:]
    assert ward(points, repeats)[:, 2:] == pytest.approx(expected)


def test_it_ends_when_every_distance_is_tied():
    merges = ward(np.eye(30), np.ones(30))
    assert merges[:, 2] == pytest.approx(np.sqrt(2))
    assert sorted(merges[:, :2].ravel()) == list(range(58))
