"""How many segments the answers support, judged on respondents that the model has not seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from surveys.engine.clustering.latent import Design
from surveys.engine.columns import Floats

MOST = 12
FOLDS = 4
ROUNDS = 20
PATIENCE = 2
SMALLEST_SHARE = 0.03
SMALLEST_ROWS = 5
# A further segment must add this much log-likelihood a respondent, and this share of all that segments add.
LEAST_GAIN = 0.01
LEAST_SHARE_OF_GAIN = 0.015
# Real answers often reward every further segment. Then the fewest that reach this share of the gain will do.
ENOUGH = 0.7
CLEAR_AT_MOST = 9


@dataclass(frozen=True)
class Suggestion:
    """`gains[k]` is the held-out log-likelihood a respondent, over that of one segment. k is 1 if there are none."""

    k: int
    gains: dict[int, float]
    runners_up: list[int]
    clear: bool = True


def suggest(design: Design, shares_for: Callable[[int], Floats], distinct: int, seed: int) -> Suggestion:
    total = len(design.weights)
    if total < 2 * SMALLEST_ROWS:
        return Suggestion(1, {1: 0.0}, [])
    folds = np.random.default_rng(seed).permutation(total) % FOLDS
    base = _held_out(design, np.ones((1, total), np.float32), folds)
    gains, usable = {1: 0.0}, [1]
    for k in range(2, min(MOST, distinct, total // SMALLEST_ROWS) + 1):
        shares = shares_for(k)
        gains[k] = _held_out(design, shares, folds) - base
        if np.bincount(shares.argmax(axis=0), minlength=k).min() >= max(SMALLEST_SHARE * total, SMALLEST_ROWS):
            usable.append(k)
        if k - max(usable, key=gains.__getitem__) >= PATIENCE:
            break
    best = max(gains[k] for k in usable)
    # Chance alone gains a few units of log-likelihood in all, which matters in a small survey.
    margin = max(LEAST_GAIN, LEAST_SHARE_OF_GAIN * best, 10 / total)
    chosen = min(k for k in usable if gains[k] >= best - margin)
    clear = chosen <= CLEAR_AT_MOST
    if not clear:
        chosen = min(k for k in usable if gains[k] >= ENOUGH * best)
    others = sorted((k for k in usable if k not in (1, chosen)), key=lambda k: abs(gains[k] - gains[chosen]))
    return Suggestion(chosen, gains, sorted(others[:2]) if chosen > 1 else [], clear)


def _held_out(design: Design, shares: Floats, folds: np.ndarray) -> float:
    scores = []
    for fold in range(FOLDS):
        seen, unseen = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        scores.append(design.take(unseen).score(design.take(seen).fit(shares[:, seen], ROUNDS).rates)[1])
    return float(np.mean(scores))
