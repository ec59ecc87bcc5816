"""A latent class model in which similar answers lend each other strength.

Each segment has its own rate for each answer. A rate is pulled towards the answer's overall rate, times the lift
that the segment shows on the answer's neighbours: related concepts for a word, the next bins for a number. How hard
it is pulled is learnt for each feature, so a question on which the segments do not differ stops adding noise.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from surveys.engine.columns import Floats, Ints
from surveys.engine.features import Feature, Form

BINS = 16
KERNEL_WIDTH = 1 / 8
KERNEL_POWER = 6
# The prior's possible weights, in respondents for each answer of a feature.
STRENGTHS = np.array([0.3, 1, 3, 10, 30, 100])
ROUNDS_PER_STRENGTH = 5
LIFT_SMOOTHING = 0.1
TOLERANCE = 1e-5


@dataclass(frozen=True)
class Rates:
    """Logarithms of each segment's size, and of its rate for each answer (answers x segments)."""

    sizes: Floats
    answers: Floats
    strengths: Floats


class Fit(NamedTuple):
    rates: Rates
    shares: Floats
    likelihood: float


class Design:
    """The respondents x answers matrix, and what each answer's prior is made of."""

    def __init__(self, features: Sequence[Feature], weights: Floats) -> None:
        self.weights = weights
        codes, kernels = zip(*(_answers(feature, weights) for feature in features), strict=True)
        sizes = np.array([kernel.shape[0] for kernel in kernels])
        self.starts = np.cumsum(sizes) - sizes
        self.feature_of = np.repeat(np.arange(len(features)), sizes)
        self.kernel = sparse.csr_array(sparse.block_diag(kernels))
        self.sizes = sizes
        self.emphasis = np.array([feature.weight for feature in features])[self.feature_of, None]
        table = np.stack(codes, axis=1, dtype=np.int32)
        given = table >= 0
        table += self.starts.astype(np.int32)
        ends = np.concatenate([[0], np.cumsum(given.sum(axis=1))]).astype(np.int32)
        self.matrix = sparse.csr_array((np.ones(ends[-1], np.float32), table[given], ends), (len(weights), sizes.sum()))

    def take(self, rows: Ints) -> Design:
        part = copy.copy(self)
        part.matrix, part.weights = self.matrix[rows], self.weights[rows]
        return part

    def estimate(self, shares: Floats, strengths: Floats | None = None) -> Rates:
        """The rates, given each respondent's share in each segment (segments x respondents)."""
        weighted = shares * self.weights.astype(np.float32)
        counts = (self.matrix.T @ weighted.T).astype(float)
        overall = self._within_features(counts.sum(axis=1, keepdims=True) + 0.5)
        expected = overall * self._feature_totals(counts)
        lift = (self.kernel @ counts + LIFT_SMOOTHING) / (self.kernel @ expected + LIFT_SMOOTHING)
        prior = self._within_features(overall * lift)
        strengths = self._likeliest_strengths(counts, prior) if strengths is None else strengths
        rates = self._within_features(counts + strengths[self.feature_of, None] * prior)
        sizes = weighted.sum(axis=1, dtype=float) + 1
        return Rates(np.log(sizes / sizes.sum()), np.log(rates), strengths)

    def score(self, rates: Rates) -> tuple[Floats, float]:
        """Each respondent's share in each segment, and the mean log-likelihood. Blanks count for nothing."""
        shares = np.ascontiguousarray((self.matrix @ (rates.answers * self.emphasis).astype(np.float32)).T)
        shares += rates.sizes[:, None].astype(np.float32)
        best = shares.max(axis=0)
        shares -= best
        np.exp(np.maximum(shares, -50, out=shares), out=shares)
        totals = shares.sum(axis=0)
        shares /= totals
        return shares, float(np.average(best + np.log(totals), weights=self.weights))

    def fit(self, shares: Floats, rounds: int) -> Fit:
        """Expectation-maximisation from the given shares."""
        previous, strengths = -np.inf, None
        for done in range(rounds):
            rates = self.estimate(shares, strengths if done % ROUNDS_PER_STRENGTH else None)
            shares, likelihood = self.score(rates)
            if abs(likelihood - previous) < TOLERANCE:
                break
            previous, strengths = likelihood, rates.strengths
        return Fit(rates, shares, likelihood)

    def _likeliest_strengths(self, counts: Floats, prior: Floats) -> Floats:
        """For each feature, the strength with the most Dirichlet-multinomial evidence."""
        options = STRENGTHS[:, None] * self.sizes
        pseudo = options[:, self.feature_of, None] * prior
        answers = np.add.reduceat((gammaln(counts + pseudo) - gammaln(pseudo)).sum(axis=2), self.starts, axis=1)
        totals = gammaln(options[..., None] + np.add.reduceat(counts, self.starts)) - gammaln(options[..., None])
        strengths: Floats = STRENGTHS[(answers - totals.sum(axis=2)).argmax(axis=0)] * self.sizes
        return strengths

    def _feature_totals(self, values: Floats) -> Floats:
        totals: Floats = np.add.reduceat(values, self.starts)[self.feature_of]
        return totals

    def _within_features(self, values: Floats) -> Floats:
        return values / self._feature_totals(values)


def as_shares(labels: Ints, k: int) -> Floats:
    shares: Floats = (labels == np.arange(k)[:, None]).astype(np.float32)
    return shares


def _answers(feature: Feature, weights: Floats) -> tuple[Ints, sparse.csr_array]:
    """A feature's codes, and how near its answers are to each other."""
    if feature.ordered:
        bins = bins_of(feature, weights)
        steps = np.arange(bins.max() + 1)
        kernel = np.exp(-0.5 * ((steps[:, None] - steps) / max(1, len(steps) * KERNEL_WIDTH)) ** 2)
        return np.append(bins, -1).astype(np.int8)[feature.codes], sparse.csr_array(kernel)
    if feature.form == Form.WORD:
        similarity = feature.overlap() ** KERNEL_POWER
        return feature.codes, sparse.csr_array(similarity * (similarity > 1e-3))
    return feature.codes, sparse.csr_array((feature.size, feature.size))


def bins_of(feature: Feature, weights: Floats) -> Ints:
    """Each level's bin. Bins lie halfway between equal counts and equal widths, to show both crowds and gaps."""
    if feature.size <= BINS:
        return np.arange(feature.size)
    counts = feature.counts(weights)
    ranks = (counts.cumsum() - counts / 2) / counts.sum()
    places = (ranks + np.interp(feature.values, np.interp([0.01, 0.99], ranks, feature.values), [0, 1])) / 2
    return np.unique(np.minimum(places * BINS, BINS - 1).astype(int), return_inverse=True)[1]
