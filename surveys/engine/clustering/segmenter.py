"""Both methods behind one interface: grow a tree, choose how many segments, and cut."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from sklearn.cluster import KMeans

from common.errors import InputError
from surveys.engine.clustering import paper
from surveys.engine.clustering.latent import Design, Fit, as_shares
from surveys.engine.clustering.skipping import skipped_sections
from surveys.engine.clustering.space import Space, default_space, sample_rows
from surveys.engine.clustering.suggestion import Suggestion, suggest
from surveys.engine.clustering.ward import Tree, grow
from surveys.engine.columns import Floats, Ints
from surveys.engine.features import Feature
from surveys.engine.kinds import MAX_SEGMENTS

MAX_FEATURES = 2_000
EXACT_ROWS = 2_000
TRIAL_ROWS = 5_000
TRIAL_ROUNDS = 15
FRESH_STARTS = 4
FIT_ROWS = 100_000
FIT_ROUNDS = 60


class Segmenter:
    """The default method: Ward's tree, then k-means, then the latent class model."""

    exact_rows = EXACT_ROWS

    def __init__(
        self, features: Sequence[Feature], weights: Floats | None = None, seed: int = 0, tree: Tree | None = None
    ) -> None:
        if not features:
            raise InputError(
                "There is nothing to tell respondents apart: no chosen question has two different answers."
            )
        if len(features) > MAX_FEATURES:
            raise InputError(f"The limit is {MAX_FEATURES:,} questions and options. Leave some out.")
        self.features, self.seed, self._tree = features, seed, tree
        self.weights = np.ones(len(features[0].codes)) if weights is None else weights / weights.mean()

    @cached_property
    def space(self) -> Space:
        return default_space(self._with_skips, self.weights, self.seed)

    @cached_property
    def tree(self) -> Tree:
        return self._tree or grow(self.space, self.weights, self.exact_rows, self.seed)

    @cached_property
    def design(self) -> Design:
        return Design(self._with_skips, self.weights)

    def suggest(self) -> Suggestion:
        most = len(np.unique(self._trial_vectors, axis=0))
        return suggest(self.design.take(self._trial_rows), lambda k: self._best_start(k).shares, most, self.seed)

    def segment(self, k: int) -> Ints:
        """Each respondent's segment, from 0 for the largest."""
        if not 1 <= k <= MAX_SEGMENTS:
            raise InputError(f"The number of segments must be from 1 to {MAX_SEGMENTS}.")
        if k > self.tree.size:
            raise InputError(f"{k} segments need {k} respondents who answered differently; there are {self.tree.size}.")
        labels = self.tree.cut(k) if k == 1 else self._labels(k)
        return np.argsort(np.argsort(-np.bincount(labels, self.weights), kind="stable"))[labels]

    def assign(self, labels: Ints, k: int) -> Ints:
        """Put each newcomer (label -1) in the segment whose members most likely give their answers."""
        members = np.flatnonzero(labels >= 0)
        rates = self.design.take(members).estimate(as_shares(labels[members], k))
        return np.where(labels >= 0, labels, self.design.score(rates)[0].argmax(axis=0))

    def _labels(self, k: int) -> Ints:
        if len(np.unique(self._trial_vectors, axis=0)) >= k:
            fitting = self.design.take(sample_rows(len(self.weights), FIT_ROWS, self.seed))
            rates = fitting.fit(fitting.score(self._best_start(k).rates)[0], FIT_ROUNDS).rates
            labels: Ints = self.design.score(rates)[0].argmax(axis=0)
            if len(np.unique(labels)) == k:
                return labels
        return self.tree.cut(k)  # The model finds fewer than k kinds, and k were asked for.

    @cached_property
    def _with_skips(self) -> list[Feature]:
        return [*self.features, *skipped_sections(self.features)]

    @cached_property
    def _trial_rows(self) -> Ints:
        return sample_rows(len(self.weights), TRIAL_ROWS, self.seed)

    @cached_property
    def _trial_vectors(self) -> Floats:
        return self.space.vectors(self._trial_rows)

    def _best_start(self, k: int) -> Fit:
        """A few rounds from the tree's cut and from fresh k-means starts, which get out of a poor cut."""
        rows, vectors = self._trial_rows, self._trial_vectors
        members = as_shares(self.tree.cut(k)[rows], k)
        centres = members @ vectors / np.maximum(members.sum(axis=1, keepdims=True), 1)
        trial, fits = self.design.take(rows), []
        for number, start in enumerate([centres, *["k-means++"] * FRESH_STARTS]):
            model = KMeans(k, init=start, n_init=1, max_iter=20, random_state=self.seed + number)
            labels = model.fit_predict(vectors, sample_weight=trial.weights)
            fits.append(trial.fit(as_shares(labels, k), TRIAL_ROUNDS))
        return max(fits, key=lambda fit: (len(np.unique(fit.shares.argmax(axis=0))), fit.likelihood))


class PaperSegmenter(Segmenter):
    """The paper's method: the plain cut of Ward's tree on its distance."""

    exact_rows = paper.EXACT_ROWS

    @cached_property
    def space(self) -> Space:
        return paper.paper_space(self.features, self.weights, self.seed)

    def _labels(self, k: int) -> Ints:
        return self.tree.cut(k)


METHODS = {"default": Segmenter, "paper": PaperSegmenter}
