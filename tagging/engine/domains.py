"""A post's domain: a linear SVM where people have given examples, and the post's likely tags where they have not."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from tagging.engine.archive import Array
from tagging.engine.vocabulary import Vocabulary

_MEANING_WEIGHT = 0.5
_UNSEEN_MARGIN = -0.6  # where the SVM would put a domain that it has no example of
_MIN_MASS = 0.25  # the summed probability of a domain's tags, below which they are only stray words


@dataclass(frozen=True)
class DomainClassifier:
    ids: Array
    examples: Array  # of each domain
    word_weights: Array  # terms × domains
    meaning_weights: Array

    @classmethod
    def train(cls, words: csr_array, vectors: Array, domains: Array) -> DomainClassifier:
        """Each vector is scaled by the share of its post that the encoder can read."""
        ids, examples = np.unique(domains, return_counts=True)
        if len(ids) < 2:
            return cls(ids[:0], examples[:0], np.zeros((words.shape[1], 0)), np.zeros((vectors.shape[1], 0)))
        from sklearn.svm import LinearSVC

        # An intercept would favour the commonest domain, which costs most when examples are few.
        svm = LinearSVC(class_weight="balanced", fit_intercept=False, dual=True, tol=0.01, random_state=0)
        weights = svm.fit(hstack([words, csr_array(_MEANING_WEIGHT * vectors)], format="csr"), domains).coef_
        if len(ids) == 2:  # scikit-learn then keeps only the second class's side
            weights = np.vstack([-weights, weights])
        by_word, by_meaning = np.split(np.ascontiguousarray(weights.T, np.float32), [words.shape[1]])
        return cls(ids, examples, by_word, _MEANING_WEIGHT * by_meaning)

    def margins(self, words: csr_array, vectors: Array) -> list[dict[int, float]]:
        """By domain id, for each post; empty for a post with no known word."""
        margins = words @ self.word_weights + (vectors @ self.meaning_weights if vectors.size else 0)
        rows = zip(margins.tolist(), np.diff(words.indptr), strict=True)
        return [dict(zip(self.ids.tolist(), row, strict=True)) if known else {} for row, known in rows]

    def choose(self, margins: Mapping[int, float], tags: Mapping[int, float], vocabulary: Vocabulary) -> int | None:
        """The domain's position. `tags` holds the probabilities of the post's likely tags, by position."""
        mass: Counter[int] = Counter()
        for at, probability in tags.items():
            mass.update(dict.fromkeys(vocabulary.domains_of[at], probability))
        total = 0.3 + sum(probability for at, probability in tags.items() if vocabulary.domains_of[at])
        examples = dict(zip(self.ids.tolist(), self.examples.tolist(), strict=True))
        scores = {}
        for domain in sorted(vocabulary.domains, key=lambda domain: len(vocabulary.lineage[domain])):
            id_, share = vocabulary.concepts[domain].id, mass[domain] / total
            if id_ in margins or mass[domain] >= _MIN_MASS:
                scores[domain] = margins.get(id_, _UNSEEN_MARGIN) + 2 * share / (1 + examples.get(id_, 0) / 10)
        return max(scores, key=scores.__getitem__, default=None)
