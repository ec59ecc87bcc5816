"""What the miner knows besides the thread: the site's tags, and other posts' threads."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from comments.engine.tokens import Kind, content_keys, describe, joined_hash
from common.language.lexicon import commonness

RIDGE, BASELINE = 0.5, 0.02
# A word of this `commonness`, about 400 uses per million, says nothing of a thread's subject.
MAX_SUBJECT_COMMONNESS = 6


@dataclass(frozen=True)
class Tag:
    """A concept, with the label to show and all the labels that it is known by."""

    id: int
    label: str
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Post:
    """A thread's profile (see `Thread.profile`) and size, with its post's title and confirmed tags."""

    profile: dict[str, int]
    size: int
    title: str = ""
    tags: tuple[int, ...] = field(default=())


class Vocabulary:
    """Tags by label. A preferred label outranks a synonym; after that, the earlier tag wins."""

    def __init__(self, tags: Iterable[Tag] = ()) -> None:
        self.tags = {tag.id: tag for tag in tags}
        labels = [(tag.label, tag.id) for tag in self.tags.values()]
        labels += [(synonym, tag.id) for tag in self.tags.values() for synonym in tag.synonyms]
        self.tags_by_hash: dict[int, list[int]] = {}
        for label, tag_id in labels:
            if code := joined_hash(label):
                self.tags_by_hash.setdefault(code, []).append(tag_id)
        self.hashes = np.array(sorted(self.tags_by_hash), np.uint64)
        self._words: dict[int, list[str]] = {}

    def words(self, tag_id: int) -> list[str]:
        if tag_id not in self._words:
            self._words[tag_id] = content_keys(self.tags[tag_id].label)
        return self._words[tag_id]


def _describe(post: Post, tag_words: Iterable[str]) -> dict[str, int]:
    """A tagged post's comments, with the words of its title and tags added: viewers elsewhere may say them."""
    weight = 3 + post.size // 20
    return post.profile | {key: post.profile.get(key, 0) + weight for key in [*content_keys(post.title), *tag_words]}


@lru_cache(maxsize=2**17)
def _compute_rarity(key: str) -> float:
    """From 0 for filler and everyday words, to 1 for words that the lexicon does not have."""
    form = describe(key)
    if form.kind != Kind.WORD:
        return 0.0
    # A key has lost any final "s", as in "alway" and "new".
    return max(0.0, 1 - max(form.commonness, commonness(f"{key}s")) / MAX_SUBJECT_COMMONNESS)


def _compute_subject_vector(profile: dict[str, int]) -> np.ndarray:
    """A unit vector with a weight for each word of `profile`, in its order."""
    weights = np.sqrt(np.fromiter(profile.values(), float)) * np.fromiter(map(_compute_rarity, profile), float)
    return weights / (np.linalg.norm(weights) or 1)


class Site:
    """`posts` must include the threads that will be mined, untagged: the features subtract a thread's own share."""

    def __init__(self, vocabulary: Vocabulary, posts: Sequence[Post]) -> None:
        self.vocabulary, self.posts = vocabulary, posts
        self.thread_count = sum(1 for post in posts if post.size)
        self.threads_with: Counter[str] = Counter()
        self.rate_sum: dict[str, float] = {}
        for post in posts:
            self.threads_with.update(post.profile.keys())
            for key, voices in post.profile.items():
                self.rate_sum[key] = self.rate_sum.get(key, 0.0) + voices / post.size
        self.tagged = [post for post in posts if post.tags]
        self.tag_words = [{key: None for tag in post.tags for key in vocabulary.words(tag)} for post in self.tagged]
        self._count_tags()
        self._index_threads()

    def _count_tags(self) -> None:
        """For each word, how many tagged posts have it in a tag, in their comments, in both, and in their title."""
        self.tag_uses = Counter(tag for post in self.tagged for tag in post.tags)
        self.in_tags: Counter[str] = Counter()
        self.said: Counter[str] = Counter()
        self.said_in_tags: Counter[str] = Counter()
        self.said_in_title: Counter[str] = Counter()
        for post, words in zip(self.tagged, self.tag_words, strict=True):
            self.in_tags.update(words.keys())
            self.said.update(post.profile.keys())
            self.said_in_tags.update(key for key in words if key in post.profile)
            self.said_in_title.update(key for key in content_keys(post.title) if key in post.profile)
        self.tags_with: dict[str, list[int]] = {}
        for tag, _ in self.tag_uses.most_common():
            for key in self.vocabulary.words(tag):
                self.tags_with.setdefault(key, []).append(tag)

    def _index_threads(self) -> None:
        described = [_describe(post, words) for post, words in zip(self.tagged, self.tag_words, strict=True)]
        self._columns = {key: n for n, key in enumerate(dict.fromkeys(key for words in described for key in words))}
        self._idf = np.log((self.thread_count + 2) / np.array([self.threads_with[key] + 1 for key in self._columns]))
        vectors = [self._vector(words) for words in described] or [self._vector({})]
        self._rows = np.repeat(np.arange(len(vectors)), [len(columns) for columns, _ in vectors])
        self._cells, self._values = (np.concatenate(parts) for parts in zip(*vectors, strict=True))
        self._subject_values = np.concatenate([_compute_subject_vector(words) for words in described or [{}]])
        kernel = np.array([self._cosines(*vector) for vector in vectors])
        self._ridge = np.linalg.inv(kernel + BASELINE + RIDGE * np.eye(len(vectors)))
        self.voted_words = list(self.in_tags)
        numbers = {key: n for n, key in enumerate(self.voted_words)}
        self._voters = np.repeat(np.arange(len(self.tagged)), [len(words) for words in self.tag_words])
        self._ballots = np.array([numbers[key] for words in self.tag_words for key in words], int)

    def _vector(self, profile: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
        known = [key for key in profile if key in self._columns]
        columns = np.array([self._columns[key] for key in known], int)
        values = np.array([profile[key] for key in known]) * self._idf[columns] ** 0.7
        return columns, values / (np.linalg.norm(values) or 1)

    def _cosines(self, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
        query = np.zeros(len(self._columns))
        query[columns] = values
        return np.bincount(self._rows, self._values * query[self._cells], max(len(self.tagged), 1))

    def cosines(self, profile: dict[str, int]) -> np.ndarray:
        """How like a thread each tagged post is, by TF-IDF."""
        return self._cosines(*self._vector(profile))[: len(self.tagged)]

    def compute_subject_similarities(self, profile: dict[str, int]) -> np.ndarray:
        """Each tagged post's cosine with `profile` over words that are rare in the language.

        One shared word may be chance, so alone it gives 0, and the strongest shared word counts half.
        """
        query = np.zeros(len(self._columns))
        for key, weight in zip(profile, _compute_subject_vector(profile).tolist(), strict=True):
            if key in self._columns:
                query[self._columns[key]] = weight
        products = self._subject_values * query[self._cells]
        strongest = np.zeros(len(self.tagged))
        np.maximum.at(strongest, self._rows, products)
        cosines = np.bincount(self._rows, products, len(self.tagged))
        return np.where(cosines > strongest, cosines - strongest / 2, 0)

    def ridge_weights(self, cosines: np.ndarray) -> np.ndarray:
        """Kernel ridge regression's weight for each tagged post: near-twins share one vote."""
        return self._ridge @ (cosines + BASELINE) if self.tagged else cosines

    def vote(self, weights: np.ndarray) -> dict[str, float]:
        """Each tag word's total, when every tagged post gives its weight to the words of its tags."""
        return dict(zip(self.voted_words, np.bincount(self._ballots, weights[self._voters]).tolist(), strict=True))
