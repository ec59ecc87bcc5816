"""Makes the ranker weights that every site starts from, out of the article sets' training files.

    python -m benchmarks.tagging_ranker [--without SET] [--output FILE]

Each set is replayed as many small and large sites, with the encoder and without, so that one network serves them all.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
import orjson

from benchmarks.tagging_data import SETS, Site, read_site
from common.language import encoder as encoders
from tagging.engine import Document, encode
from tagging.engine.archive import Array
from tagging.engine.features import Featuriser
from tagging.engine.intake import take_in
from tagging.engine.labels import Labels
from tagging.engine.learned import make_batch
from tagging.engine.precedent import consult, fit_ridges
from tagging.engine.ranker import SHIPPED, Ranker

SIZES = (0, 0, 0, 0, 1, 2, 4, 8, 15, 25, 40, 60, 90, 130, 170, 210, 300, 500, 900, 2000)
ROUNDS = 3
POSTS_PER_REPLAY = 48
DRAFTS = 12
SMALL_VOCABULARIES = (3, 6, 12, 24)
# Only one set has a hierarchy, so the network would take these for a sign of that set. Each site learns them itself.
LEFT_TO_SITES = ("parents", "children", "onto_weight")
UNITS = 32
DECAY = 0.0005
STEPS = 4_000
SEEDS = 3
MIN_OUTPUT = 0.01  # a unit with a smaller weight is dropped


@dataclass
class Lessons:
    names: list[str]
    figures: Array
    truth: Array


def with_vectors(site: Site) -> Site:
    encoders.fetch()
    vectors = encode(site.posts)
    if vectors is None:
        raise SystemExit("The weights are made with the sentence encoder: unset TAGVINE_ENCODER.")
    return replace(site, posts=[replace(post, vector=vector) for post, vector in zip(site.posts, vectors, strict=True)])


def replay(labels: Labels, known: Sequence[Document], new: Sequence[Document]) -> Lessons:
    """The candidates that a site with the known posts finds for the new ones."""
    intake = take_in(reversed(known), labels)
    ridges, _ = fit_ridges(intake, labels, np.zeros(0, int))
    batch = make_batch(new, labels, intake.lexicon, intake.corpus)
    found = Featuriser(intake.lexicon, intake.corpus, labels).candidates(batch, consult(intake.corpus, ridges, batch))
    ids = intake.corpus.concepts[found.concepts]
    truth = [id_ in post.tags for post, row in zip(new, ids.tolist(), strict=True) for id_ in row]
    return Lessons(found.names, found.figures.reshape(len(truth), -1), np.array(truth))


def draft(post: Document, chance: np.random.Generator) -> Document:
    """The post as the editor first sees it: a title and a few words."""
    return replace(post, text=post.text[: chance.choice([0, 30, 100, 300]) if post.title else 100], vector=None)


def replays(site: Site) -> Iterator[Lessons]:
    chance, posts = np.random.default_rng(0), site.posts
    for encoder in (encoders.load(), None) * ROUNDS:
        labels = Labels(site.concepts, encoder)
        for size in SIZES:
            size = min(size, len(posts) - POSTS_PER_REPLAY - int(chance.integers(30)))
            end = int(chance.integers(size, len(posts) - POSTS_PER_REPLAY + 1))
            ahead = posts[end : end + max(POSTS_PER_REPLAY, size // 4)] if size else posts
            new = [ahead[at] for at in chance.choice(len(ahead), POSTS_PER_REPLAY, replace=False)]
            yield replay(labels, posts[end - size : end], [*new, *(draft(post, chance) for post in new[:DRAFTS])])
        for count in SMALL_VOCABULARIES:  # a young site has few concepts, made for the posts that it has
            order = chance.permutation(len(posts))
            ids = set(list(dict.fromkeys(id_ for at in order for id_ in sorted(posts[at].tags)))[:count])
            few = Labels([concept for concept in site.concepts if concept.id in ids], encoder, labels.encoded)
            fitting = [post for at in order if ids.intersection((post := posts[at]).tags)]
            for size in (0, min(count, len(fitting) // 2)):
                new = fitting[size : size + POSTS_PER_REPLAY]
                yield replay(few, fitting[:size], [*new, *(draft(post, chance) for post in new[:DRAFTS])])


def join(parts: Iterable[Lessons]) -> Lessons:
    parts = list(parts)
    figures, truth = np.concatenate([part.figures for part in parts]), np.concatenate([part.truth for part in parts])
    return Lessons(parts[0].names, figures, truth)


def fit(lessons: Lessons, seed: int) -> Ranker:
    chance, inputs = np.random.default_rng(seed), len(lessons.names)
    zeros = [np.zeros(shape) for shape in ((inputs, UNITS), UNITS, UNITS, inputs)]
    left = np.isin(lessons.names, LEFT_TO_SITES)
    figures = lessons.figures * ~left
    mean, scale = figures.mean(axis=0, dtype=float), np.where(left, 0.3, figures.std(axis=0, dtype=float) + 0.01)
    blank = Ranker(*(np.array(part, np.float32) for part in (mean, scale, *zeros, [-4])))
    start = replace(
        blank,
        hidden=chance.normal(0, 0.5 / inputs**0.5, (inputs, UNITS)).astype(np.float32) * ~left[:, None],
        output=chance.normal(0, 0.1, UNITS).astype(np.float32),
    )
    return start.fitted(figures, lessons.truth, blank, DECAY, STEPS)


def average(rankers: Sequence[Ranker]) -> Ranker:
    """One network whose log-odds are the mean of theirs, without the units that the decay has emptied.

    The rankers scale their inputs alike. Both layers share the division, so that a site tunes them at a like pace.
    """
    output, share = np.concatenate([ranker.output for ranker in rankers]), len(rankers) ** -0.5
    live = np.abs(output) > MIN_OUTPUT
    return replace(
        rankers[0],
        hidden=share * np.hstack([ranker.hidden for ranker in rankers])[:, live],
        hidden_bias=share * np.concatenate([ranker.hidden_bias for ranker in rankers])[live],
        output=share * output[live],
        direct=np.mean([ranker.direct for ranker in rankers], axis=0),
        bias=np.mean([ranker.bias for ranker in rankers], axis=0),
    )


def write(lessons: Lessons, path: Path) -> None:
    ranker = average([fit(lessons, seed) for seed in range(SEEDS)])
    weights = {field.name: getattr(ranker, field.name).astype(float).round(4).tolist() for field in fields(ranker)}
    entries = {"made_by": "python -m benchmarks.tagging_ranker", "inputs": lessons.names} | weights
    lines = (orjson.dumps({name: value})[1:-1] for name, value in entries.items())
    path.write_bytes(b"{\n" + b",\n".join(lines) + b"\n}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without", choices=SETS, help="leave this set out, to score it as an unseen site")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    options = parser.parse_args()
    sites = (with_vectors(read_site(name)) for name in SETS if name != options.without)
    write(join(lessons for site in sites for lessons in replays(site)), options.output)


if __name__ == "__main__":
    main()
