from dataclasses import replace

import numpy as np
import pytest

from benchmarks.tagging_ranker import average
from tagging.engine.ranker import Ranker


def random_ranker(chance):
    shapes = ((6, 4), 4, 4, 6, 1)
    ranker = Ranker(np.full(6, 0.5), np.full(6, 2.0), *(chance.normal(size=shape) for shape in shapes))
    return replace(ranker, output=np.array([0.7, 0, -0.4, 1.5]))


def test_averaged_networks_give_their_mean_log_odds_without_their_empty_units():
    chance = np.random.default_rng(0)
    rankers, figures = [random_ranker(chance) for _ in range(3)], chance.normal(size=(50, 6))
    joined = average(rankers)
    assert joined.logits(figures) == pytest.approx(np.mean([ranker.logits(figures) for ranker in rankers], axis=0))
    assert len(joined.output) == 9
