"""Training a site's model: the ridges, then the ranker and its threshold on each post's score from earlier posts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tagging.engine import automatic, calibration
from tagging.engine.archive import Array
from tagging.engine.corpus import Corpus, Lexicon
from tagging.engine.domains import DomainClassifier
from tagging.engine.features import Featuriser
from tagging.engine.intake import Intake
from tagging.engine.labels import Labels
from tagging.engine.precedent import Batch, Ridges, consult, fit_ridges
from tagging.engine.ranker import Ranker

MIN_TUNING_POSTS = 20
MAX_TUNING_POSTS = 1_500
BATCH_POSTS = 64


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    corpus: Corpus
    ridges: Ridges
    classifier: DomainClassifier
    ranker: Ranker
    threshold: Array  # for automatic tags; empty while the site has too few tagged posts to learn one


def _rehearsals(intake: Intake) -> Array:
    """Posts of the window to score as if they were new."""
    tagged = np.flatnonzero([bool(post.tags) for post in intake.posts])
    return tagged[len(tagged) // 5 :][-MAX_TUNING_POSTS:] if len(tagged) >= MIN_TUNING_POSTS else tagged[:0]


def _rehearse(
    intake: Intake, labels: Labels, ridges: Ridges, posts: Array, scores: tuple[Array, Array]
) -> tuple[Array, Array, Array]:
    """For each of those posts' candidates: its figures, whether it was a tag, and whether a person judged that."""
    corpus, figures, truth, judged = intake.corpus, [], [], []
    featuriser = Featuriser(intake.lexicon, corpus, labels)
    for at in range(0, len(posts), BATCH_POSTS):
        part = slice(at, at + BATCH_POSTS)
        rows, clues = corpus.window[posts[part]], [intake.clues[post] for post in posts[part]]
        batch = Batch(clues, corpus.words[rows], corpus.vectors[posts[part]], rows, rows, np.full(len(rows), -1))
        candidates = featuriser.candidates(batch, consult(corpus, ridges, batch, (scores[0][part], scores[1][part])))
        figures.append(candidates.figures)
        for post, ids in zip(posts[part], corpus.concepts[candidates.concepts].tolist(), strict=True):
            example = intake.posts[post]
            truth.append([id_ in example.tags for id_ in ids])
            judged.append([id_ not in example.unconfirmed for id_ in ids])
    return np.concatenate(figures), np.array(truth), np.array(judged)


def train_model(intake: Intake, labels: Labels, ranker: Ranker) -> Model:
    posts = _rehearsals(intake)
    ridges, scores = fit_ridges(intake, labels, posts)
    threshold = []
    if len(posts) and labels.suggestible.any():
        figures, truth, judged = _rehearse(intake, labels, ridges, posts, scores)
        ranker = ranker.tuned(figures[judged], truth[judged]) if judged.any() else ranker
        if (tagged := sum(bool(post.tags) for post in intake.posts)) >= automatic.MIN_POSTS:
            chances = expit(calibration.for_crowding(ranker.logits(figures), intake.corpus))
            threshold = [automatic.threshold(chances[judged], truth[judged], tagged)]
    classifier = DomainClassifier.train(intake.domain_words, intake.domain_vectors, intake.domains)
    return Model(intake.lexicon, intake.corpus, ridges, classifier, ranker, np.array(threshold))
