from dataclasses import replace

import numpy as np
import pytest

from tagging.engine import corpus, intake, precedent, train
from tagging.engine.ridge import Fit
from tests.tagging_engine.blog import CONCEPTS, TEA, ask, posts


def problem():
    chance = np.random.default_rng(0)
    points = chance.normal(size=(100, 8))
    return points @ points.T, (chance.random((100, 3)) < 0.3).astype(float)


def test_one_fit_gives_each_post_its_score_from_earlier_posts_alone():
    kernel, targets = problem()
    fit = Fit(kernel.copy(), 0.5, targets)
    for post in (99, 41, 0):
        past = np.linalg.solve(kernel[:post, :post] + 0.5 * np.eye(post), targets[:post])
        assert fit.scores_from_earlier(np.array([post]))[0] == pytest.approx(kernel[post, :post] @ past)
    assert fit.coefficients() == pytest.approx(np.linalg.solve(kernel + 0.5 * np.eye(100), targets))


def test_unknown_targets_teach_nothing():
    kernel, targets = problem()
    targets[90:] = np.nan
    without = Fit(kernel[:90, :90].copy(), 0.5, targets[:90]).coefficients()
    assert Fit(kernel.copy(), 0.5, targets).coefficients()[:90] == pytest.approx(without)


def test_a_large_site_remembers_posts_older_than_its_window(monkeypatch):
    for module in (corpus, intake, precedent):
        monkeypatch.setattr(module, "WINDOW", 40)
    old = [replace(p, text="quartz zither marmot", tags={TEA}) if p.id < 6 else p for p in posts(120)]
    best = next(iter(ask(train(CONCEPTS, old), "a marmot with a zither").values()))
    assert (best.concept, set(best.similar)) == (TEA, set(range(6)))
