"""Making the ranker's weights from threads whose posts have titles and tags."""

import random
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from comments.engine.candidates import Candidates
from comments.engine.features import features
from comments.engine.ranker import Ranker
from comments.engine.site import Post, Site, Tag, Vocabulary
from comments.engine.thread import Thread
from comments.engine.tokens import content_keys
from common.errors import InputError

NETWORKS, HIDDEN_UNITS, EPOCHS = 3, 24, 12
FOLDS = 8


@dataclass(frozen=True)
class Example:
    thread: Thread
    title: str
    tags: list[str]


def train_ranker(sites: Sequence[Sequence[Example]]) -> Ranker:
    names: list[str] = []
    rows, targets = [], []
    for examples in sites:
        titles = Counter(key for example in examples for key in content_keys(example.title))
        series = {key for key, count in titles.items() if count > max(2, len(examples) / 2)}
        for example, site in _situations(examples):
            candidates = Candidates(example.thread, site)
            if candidates.keys:
                names, found = features(candidates)
                rows.append(found)
                targets.append(_targets(example, candidates.keys, series))
    if not any(target.any() for target in targets):
        raise InputError("No comment uses a word of its post's title or tags, so there is nothing to learn from.")
    return _fit(names, np.concatenate(rows), np.concatenate(targets))


def build_site(tagged: Sequence[Example], untagged: Sequence[Example]) -> Site:
    ids = {label: n for n, label in enumerate(dict.fromkeys(tag.lower() for one in tagged for tag in one.tags))}
    posts = [
        Post(one.thread.profile, one.thread.size, one.title, tuple(dict.fromkeys(ids[t.lower()] for t in one.tags)))
        for one in tagged
    ]
    posts += [Post(one.thread.profile, one.thread.size) for one in untagged]
    return Site(Vocabulary(Tag(n, label) for label, n in ids.items()), posts)


def _situations(examples: Sequence[Example]) -> Iterator[tuple[Example, Site]]:
    """Every thread on an empty site, on a young one, and on one where the other posts are tagged."""
    chance = random.Random(0)
    cold = build_site([], examples)
    yield from ((example, cold) for example in examples)
    for _ in range(2):
        order = chance.sample(list(examples), len(examples))
        for fold in range(FOLDS):
            held_out = order[fold::FOLDS]
            site = build_site([one for n, one in enumerate(order) if n % FOLDS != fold][:200], held_out)
            yield from ((example, site) for example in held_out)
    for example in examples:
        others = [one for one in examples if one is not example]
        yield example, build_site(chance.sample(others, min(len(others), chance.choice([0, 0, 2, 8]))), [example])


def _targets(example: Example, keys: list[str], series: set[str]) -> np.ndarray:
    """Whether each word is in the tags, and whether it is a title word that viewers say.

    Words that stand in most titles name a series, not a subject. A post with no tags is judged by its title alone.
    """
    title = (set(content_keys(example.title)) - series) & example.thread.profile.keys()
    tags = {key for tag in example.tags for key in content_keys(tag)} or title
    return np.array([(key in tags, key in title) for key in keys])


def _fit(names: list[str], rows: np.ndarray, targets: np.ndarray) -> Ranker:
    """Several networks side by side, averaged: steadier than one. The scaling is folded into the first layer."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    mean, scale = rows.mean(axis=0), np.where(rows.std(axis=0) > 1e-3, rows.std(axis=0), 1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        networks = [
            MLPClassifier(
                (HIDDEN_UNITS,),
                alpha=0.1,
                batch_size=min(512, len(rows)),
                learning_rate_init=0.003,
                max_iter=EPOCHS,
                random_state=seed,
            ).fit((rows - mean) / scale, targets)
            for seed in range(NETWORKS)
        ]
    hidden = np.hstack([network.coefs_[0] for network in networks]) / scale[:, None]
    return Ranker(
        names,
        hidden,
        np.concatenate([network.intercepts_[0] for network in networks]) - mean @ hidden,
        np.vstack([network.coefs_[1] for network in networks]) / NETWORKS,
        np.mean([network.intercepts_[1] for network in networks], axis=0),
    )
