"""Proposing parents for concepts that have none, from their names, their posts and the hierarchy so far."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, logsumexp, softmax

from common.language.normalise import THAI
from common.language.wordnet import WordNet
from common.language.words import stems, tokens

Vector = NDArray[np.float32]
Encode = Callable[[Sequence[str]], Vector]

NEIGHBOURS = 10
SYNONYMOUS = 0.82  # cosine
# Each signal's weight in a softmax over all concepts and "no parent", with the encoder and without,
# and the reason shown when it decides. `python -m benchmarks.ontology.builder --fit` gives the weights.
# Those that need posts are set by judgement.
SIGNALS = {
    "similar_meaning": (12.76, 0.0, "meaning"),
    "name_within": (2.47, -1.93, "name"),
    "same_head": (-0.56, 0.28, "name"),
    "shared_words": (-1.51, 7.73, "name"),
    "name_around": (-2.28, -0.8, ""),
    "name_length": (0.11, -0.57, ""),
    "kind_of": (1.75, 3.76, "dictionary"),
    "parent_of_similar": (0.46, 0.0, "siblings"),
    "parent_of_namesakes": (-0.2, 4.32, "siblings"),
    "has_children": (0.98, 1.46, ""),
    "children": (0.1, -0.1, ""),
    "children_if_grown": (1.03, 1.88, ""),
    "siblings_if_grown": (4.9, 0.0, "siblings"),
    "grown": (-2.68, -2.71, ""),
    "site_size": (0.08, 0.01, ""),
    "bias": (-9.94, -5.91, ""),
    "on_its_posts": (3.0, 3.0, "posts"),
    "parent_of_companions": (2.0, 2.0, "siblings"),
    "wider_use": (0.5, 0.5, ""),
    "other_domain": (-4.0, -4.0, ""),
}
WITH_ENCODER, WITHOUT_ENCODER = np.array([signal[:2] for signal in SIGNALS.values()], np.float32).T
FITTED = list(SIGNALS).index("on_its_posts")
REASONS = [reason for _, _, reason in SIGNALS.values()]


@dataclass
class Node:
    """A concept, or a mined term, which cannot be a parent. Parents are positions in the list of nodes."""

    name: str
    parents: list[int] = field(default_factory=list)
    posts: Sequence[int] = ()
    can_be_parent: bool = True
    domains: Sequence[int] = ()  # those that it is in


class Proposal(NamedTuple):
    parent: int
    score: float
    reason: str


class Placer:
    def __init__(self, nodes: Sequence[Node], encode: Encode | None = None, wordnet: WordNet | None = None) -> None:
        self.nodes, self.wordnet = nodes, wordnet
        names = [node.name for node in nodes]
        self.vectors = _meanings(names, encode)
        self.words = _incidence([set(stems(name) or stems(name, keep_stop_words=True)) for name in names])
        self.word_counts = self.words.sum(axis=1)
        self.rarity = np.log((1 + len(nodes)) / np.maximum(self.words.sum(axis=0), 1)).astype(np.float32)
        self.word_mass = np.maximum(self.words @ self.rarity, 1e-6)
        self.heads = np.unique([head_word(name)[0] for name in names], return_inverse=True)[1]
        self.posts = _incidence([node.posts for node in nodes])
        self.post_counts = self.posts.sum(axis=1)
        self.posts_by_column, self.words_by_column = self.posts.T.tocsr(), self.words.T.tocsr()
        self.children = _incidence([node.parents for node in nodes], len(nodes)).T.tocsr()
        self.child_counts = self.children.sum(axis=1)
        self.domains = _incidence([node.domains for node in nodes]).toarray()
        self.is_placed = np.array([bool(node.parents) for node in nodes])
        self.can_be_parent = np.array([node.can_be_parent for node in nodes])
        self.by_sense: dict[int, list[int]] = {}
        for index, name in enumerate(names if wordnet else ()):
            for sense in wordnet.senses(name)[:3] if wordnet else ():
                self.by_sense.setdefault(sense.id, []).append(index)

    def propose(self, index: int, limit: int = 3) -> list[Proposal]:
        """The likeliest parents, best first. The scores are probabilities."""
        parts = self.signals(index) * (WITH_ENCODER if self.vectors[index].any() else WITHOUT_ENCODER)
        if not (allowed := self.allowed(index)).any():
            return []
        # The signals that were not fitted help to choose a parent, but do not make it surer that there is one.
        has_parent = expit(logsumexp(parts[allowed, :FITTED].sum(axis=1)))
        scores = has_parent * softmax(np.where(allowed, parts.sum(axis=1), -np.inf))
        best = [other for other in _largest(scores, limit) if scores[other] > 0]
        return [Proposal(int(other), float(scores[other]), _reason(parts[other])) for other in best]

    def synonyms(self, index: int) -> list[int]:
        """Concepts that seem to mean the same in other words, as "film" and "movie" do."""
        alike = np.flatnonzero((self.vectors @ self.vectors[index] > SYNONYMOUS) & self.can_be_parent)
        own = set(self.words[[index]].indices)
        return [int(other) for other in alike if other != index and own.isdisjoint(self.words[[other]].indices)]

    def allowed(self, index: int) -> NDArray[np.bool_]:
        """Whatever is not the concept itself or below it."""
        allowed, below, seen = self.can_be_parent.copy(), [index], {index}
        for node in below:
            fresh = set(self.children.indices[self.children.indptr[node] : self.children.indptr[node + 1]]) - seen
            seen |= fresh
            below.extend(fresh)
        allowed[below] = False
        return allowed

    def signals(self, index: int) -> Vector:
        """A row for each possible parent, a column for each of SIGNALS."""
        meaning = self.vectors @ self.vectors[index]
        own_words = self.words[[index]]
        shared = (own_words @ self.words_by_column).toarray()[0]
        shared_mass = ((own_words * self.rarity) @ self.words_by_column).toarray()[0]
        counts, own_count = self.word_counts, self.word_counts[index]
        within = (shared == counts) & (counts < own_count) & (counts > 0)
        together = (self.posts[[index]] @ self.posts_by_column).toarray()[0]
        uses, own_uses = self.post_counts, self.post_counts[index]
        # While few concepts are placed, having children says little, and trusting it would heap all on the first few.
        siblings, grown = self._vote(meaning, index), self.is_placed.mean()
        columns = {
            "similar_meaning": meaning,
            "name_within": within,
            "same_head": within & (self.heads == self.heads[index]),
            "shared_words": shared_mass / self.word_mass,
            "name_around": (shared == own_count) & (counts > own_count) & (own_count > 0),
            "name_length": np.log1p(counts),
            "kind_of": self._kind_of(index),
            "parent_of_similar": siblings,
            "parent_of_namesakes": self._vote(shared_mass / np.sqrt(self.word_mass * self.word_mass[index]), index),
            "has_children": self.child_counts > 0,
            "children": np.log1p(self.child_counts),
            "children_if_grown": np.log1p(self.child_counts) * grown,
            "siblings_if_grown": siblings * grown,
            "grown": grown,
            "site_size": np.log(len(self.nodes)),
            "bias": 1,
            "on_its_posts": together / (own_uses + 2) * (uses > own_uses),
            "parent_of_companions": self._vote(together / np.sqrt((uses + 2) * (own_uses + 2)), index),
            "wider_use": np.clip(np.log((uses + 3) / (own_uses + 3)), -2, 1),
            "other_domain": self._other_domain(together),
        }
        return np.stack([np.broadcast_to(columns[name], len(self.nodes)) for name in SIGNALS], axis=1, dtype=np.float32)

    def _vote(self, likeness: Vector, index: int) -> Vector:
        """The placed concepts most like this one vote for their own parents."""
        likeness = np.maximum(likeness, 0) * self.is_placed
        likeness[index] = 0
        nearest, votes = _largest(likeness, NEIGHBOURS), np.zeros(len(self.nodes), np.float32)
        votes[nearest] = likeness[nearest] ** 4
        return (self.children @ votes) ** 0.25

    def _other_domain(self, together: Vector) -> Vector:
        """How surely its posts' other tags are outside each concept's domain: "German" on recipes is not a car."""
        uses = together @ self.domains
        inside = (self.domains * uses).max(axis=1)
        return (uses.max() - inside) / (uses.max() + 1) * self.domains.any(axis=1)

    def _kind_of(self, index: int) -> Vector:
        """How near above the name, or its head word, WordNet puts each concept."""
        nearness = np.zeros(len(self.nodes), np.float32)
        if self.wordnet:
            name = self.nodes[index].name
            for rank, sense in enumerate((self.wordnet.senses(name) or self.wordnet.senses(head_word(name)[1]))[:3]):
                for ancestor, edges in self.wordnet.ancestors(sense.id).items():
                    for other in self.by_sense.get(ancestor, ()) if edges else ():
                        nearness[other] = max(float(nearness[other]), 0.85 ** (edges - 1 + rank))
        return nearness


def head_word(name: str) -> tuple[str, str]:
    """The stem and word that say what kind of thing a name is: "rice" in "jasmine rice" and in "rice with beans"."""
    head = ("", "")
    for token in tokens(name):
        if head[0] and (token.stop or token.pause_before or THAI.match(head[0])):  # Thai puts the head first.
            break
        head = head if token.stop else (token.stem, token.word)
    return head


def _meanings(names: Sequence[str], encode: Encode | None) -> Vector:
    """The encoder reads English only, and would find all Thai names alike."""
    if encode is None:
        return np.zeros((len(names), 1), np.float32)
    readable = [index for index, name in enumerate(names) if not THAI.search(name)]
    encoded = encode([names[index] for index in readable])
    vectors = np.zeros((len(names), encoded.shape[1]), np.float32)
    vectors[readable] = encoded
    return vectors


def _incidence(rows: Sequence[Iterable[object]], width: int | None = None) -> sparse.csr_array:
    """Ones where a row holds an item. With a width, the items are already column numbers."""
    numbers: dict[object, int] = {}

    def cells() -> Iterator[tuple[int, object]]:
        for row, items in enumerate(rows):
            yield from ((row, item if width else numbers.setdefault(item, len(numbers))) for item in items)

    places = np.array(list(cells()), np.int64).reshape(-1, 2)
    shape = len(rows), width or max(len(numbers), 1)
    return sparse.csr_array((np.ones(len(places), np.float32), (places[:, 0], places[:, 1])), shape=shape)


def _largest(values: Vector, count: int) -> NDArray[np.intp]:
    top = np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
    return top[np.lexsort((top, -values[top]))]


def _reason(parts: Vector) -> str:
    totals: dict[str, float] = {}
    for reason, part in zip(REASONS, parts, strict=True):
        # Even unrelated names are a little alike, so meaning has to be well ahead to be the reason.
        totals[reason] = totals.get(reason, 0) + part * (0.4 if reason == "meaning" else 1)
    return max(filter(None, totals), key=totals.__getitem__)
