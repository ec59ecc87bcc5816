"""A post's candidate tags, and the figures by which the ranker judges each. None names a word, concept or site."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagging.engine.archive import Array
from tagging.engine.corpus import MATCHED, Corpus, Lexicon
from tagging.engine.labels import Clues, Labels
from tagging.engine.neighbours import Neighbours
from tagging.engine.precedent import Batch, Precedent

CANDIDATES = 40
Figures = dict[str, Array]


@dataclass(frozen=True)
class Candidates:
    concepts: Array  # posts × candidates
    names: list[str]
    figures: Array  # posts × candidates × names
    supported: Array  # whether anything at all speaks for the candidate


def _mention_table(clues: Sequence[Clues], concepts: int) -> tuple[Array, Array]:
    """A row for each mention after a blank one, and each post's and concept's row in it."""
    found = [(post, at, mention) for post, clue in enumerate(clues) for at, mention in clue.mentions.items()]
    rows = [(m.count, m.in_title, m.exact, m.plain, m.shared, m.inside, m.first) for _, _, m in found]
    index = np.zeros((len(clues), concepts), np.int32)
    index[[post for post, _, _ in found], [at for _, at, _ in found]] = np.arange(1, len(found) + 1)
    return np.array([(0, 0, 0, 0, 0, 0, -1), *rows], np.float32), index


def _mention_figures(mentions: Array, lengths: Array) -> Figures:
    count, in_title, exact, plain, shared, inside, first = np.moveaxis(mentions, -1, 0)
    divisor = np.maximum(count, 1)
    return {
        "named": count > 0,
        "stressed": (in_title > 0) | (count >= 3),
        "in_title": in_title > 0,
        "mentions": np.log1p(count),
        "plain_mentions": np.log1p(plain),
        "exact_share": exact / divisor,
        "ambiguous_share": shared / divisor,
        "nested_share": inside / divisor,
        "earliness": (first >= 0) / (1 + np.log1p(np.maximum(first, 0) / 5)),
        "density": np.log1p(300 * count / (lengths + 50)),
        "post_length": np.log1p(lengths),
    }


def _habit_figures(corpus: Corpus, batch: Batch, columns: Array, named: Array, stressed: Array) -> Figures:
    """How the site has used each candidate: how often, and how often when a post named it."""
    start = np.full_like(batch.horizon, max(len(corpus) - MATCHED, 0))
    count = {name: tally.between(columns, start, batch.horizon, batch.own) for name, tally in corpus.tallies.items()}
    posts = (batch.horizon - start - (batch.own >= start))[:, None].astype(np.float32)
    uses = corpus.tallies["tagged"].between(columns, 0 * start, batch.horizon, batch.own)
    tagged, hits, strong_hits = count["tagged"], count["named_and_tagged"], count["stressed_and_tagged"]
    if_named = (hits + 0.3) / (count["named"] + 2)
    if_stressed = (strong_hits + 1.6 * np.sqrt(if_named)) / (count["stressed"] + 2)
    if_passing = (hits - strong_hits + 0.2) / (count["named"] - count["stressed"] + 2)
    if_unnamed = (tagged - hits + 0.1) / (posts - count["named"] + 10)
    as_here = np.where(stressed, if_stressed, np.where(named, if_passing, if_unnamed))
    return {
        "rate_if_named": if_named,
        "rate_if_stressed": if_stressed,
        "rate_if_unnamed": np.log(if_unnamed),
        "rate_as_here": np.log(as_here / (1 - as_here)),
        "times_named": np.log1p(count["named"]),
        "named_if_tagged": (hits + 0.5) / (tagged + 1),
        "rate": np.log((tagged + 0.3) / (posts + 5)),
        "uses": np.log1p(uses),
        "unused": uses == 0,
        "site_size": np.log1p(posts),
    }


def _neighbour_figures(name: str, near: Neighbours, corpus: Corpus, columns: Array) -> Figures:
    """A ridge blurs many posts together, but one close twin, as in a series, says more than they do."""
    carrying, lacking = near.closest(corpus.tags, columns)
    return {
        f"{name}_closest": np.maximum(carrying, lacking),
        f"{name}_closest_with_tag": carrying,
        f"{name}_closest_lead": carrying - lacking,
    }


def _readable(vectors: Array) -> Array:
    return np.count_nonzero(vectors, axis=1, keepdims=True) > 0


def _standing(name: str, scores: Array) -> Figures:
    """A score, with its rank and its gap to the best. Candidates beyond the usual number change neither."""
    rivals = scores[:, None, :CANDIDATES]
    rank = (rivals > scores[:, :, None]).sum(axis=2, dtype=np.float32)
    return {name: scores, f"{name}_rank": np.log1p(rank), f"{name}_gap": scores - rivals.max(axis=2, initial=0)}


class Featuriser:
    """Joins a corpus to today's labels, which may hold concepts that it has never seen."""

    def __init__(self, lexicon: Lexicon, corpus: Corpus, labels: Labels) -> None:
        self.corpus, self.labels = corpus, labels
        column = {id_: at for at, id_ in enumerate(corpus.concepts.tolist())}
        self.columns = np.array([column.get(c.id, len(column)) for c in labels.vocabulary.concepts], np.int64)
        self._idf = lexicon.idf_of(labels.columns)
        self._glossary_idf = lexicon.idf_of(labels.glossary.stems)
        self._rarity = labels.rarity(self._idf)
        self._usual = np.zeros(labels.vectors.shape[1], np.float32)  # what the site's posts have in common
        if labels.encoder and corpus.vectors.size:
            self._usual = corpus.vectors.sum(axis=0) / (len(corpus.vectors) + 3)

    def _label_meaning(self, vectors: Array) -> Figures:
        readable = _readable(vectors) & self.labels.has_vector
        counted = np.maximum(readable.sum(axis=1, keepdims=True, dtype=np.float32), 1)

        def standard(values: Array) -> Array:
            centred = (values - (values * readable).sum(axis=1, keepdims=True) / counted) * readable
            return centred / (np.sqrt((centred**2).sum(axis=1, keepdims=True) / counted) + 0.01)

        cosines = vectors @ self.labels.vectors.T
        return {
            "label_cosine": cosines,
            "label_readable": readable,
            "label_standing": standard(cosines),
            "label_standing_on_site": standard(cosines - self.labels.vectors @ self._usual),
            "label_contrast": standard(vectors @ self.labels.contrasts.T),
        }

    def _kinship(self, batch: Batch, chosen: Array) -> Figures:
        usage = [clue.usage for clue in batch.clues]
        kinship = self.labels.glossary.kinship(usage, self._glossary_idf, self.labels.contrasts, chosen)
        return _standing("kinship", np.log1p(kinship / 0.02))

    def candidates(self, batch: Batch, precedent: Precedent, count: int = CANDIDATES) -> Candidates:
        labels = self.labels
        table, index = _mention_table(batch.clues, len(labels.vocabulary))
        wide = labels.word_overlap(batch.clues, self._idf) | self._label_meaning(batch.vectors)
        wide |= {name: getattr(precedent, name)[:, self.columns] for name in ("word", "meaning", "vote")}
        naming = (1 - np.exp(-table[:, 0] / 3 - table[:, 1]))[index]
        rough = wide["word"] + wide["meaning"] + 0.2 * wide["vote"] + 0.3 * naming + 0.1 * (index > 0)
        rough += 0.05 * wide["label_share"] + 0.02 * wide["label_weight"] + 0.02 * wide["label_standing"]
        count = min(count, int(labels.suggestible.sum()))
        chosen = np.argsort(np.where(labels.suggestible, -rough, np.inf), axis=1, kind="stable")[:, :count]
        pick = np.arange(len(chosen))[:, None], chosen
        promise = np.maximum(rough, 0)
        wide |= {"parents": (labels.parents @ promise.T).T, "children": np.minimum(promise @ labels.parents, 2)}
        figures = {name: values[pick] for name, values in wide.items()}
        figures |= self._kinship(batch, chosen)
        for name in ("word", "meaning", "label_cosine"):
            figures |= _standing(name, figures[name])
        figures |= {f"{name}_log": np.log(np.maximum(figures[name], 0) + 0.02) for name in ("word", "meaning")}
        figures |= _mention_figures(table[index[pick]], np.array([[clue.length] for clue in batch.clues], np.float32))
        figures |= _habit_figures(self.corpus, batch, self.columns[chosen], figures["named"], figures["stressed"])
        for name, near in (("word", precedent.by_word), ("meaning", precedent.by_meaning)):
            figures |= _neighbour_figures(name, near, self.corpus, self.columns[chosen])
        figures |= {
            "onto_weight": labels.onto_weights[chosen],
            "label_length": np.log1p(labels.lengths[chosen]),
            "label_rarity": self._rarity[chosen],
            "concepts_named": np.log1p([[len(clue.mentions)] for clue in batch.clues]),
            "post_readable": _readable(batch.vectors),
        }
        stacked = np.empty((len(figures), *chosen.shape), np.float32)
        for layer, values in zip(stacked, figures.values(), strict=True):
            layer[:] = values
        supported = (rough[pick] > 0) | (figures["uses"] > 0) | figures["label_readable"]
        return Candidates(chosen, list(figures), np.ascontiguousarray(np.moveaxis(stacked, 0, -1)), supported)
