"""The words that might belong in a thread's tags: those that stand out in it, and those of likely site tags."""

from collections import Counter, defaultdict

import numpy as np

from comments.engine.phrases import Phrase, Phrases
from comments.engine.site import Site
from comments.engine.thread import Thread
from comments.engine.tokens import Kind, Role

SAID_WORDS = 80
SITE_WORDS = 60
SHORTLIST = 300
NEIGHBOURS = 20
# The subject similarity that the nearest post needs before any tag is lent, and the share of it that a lender needs.
MIN_SUBJECT_SIMILARITY, MIN_LENDER_SHARE = 0.05, 0.5
# In a thread of fewer comments than this, chance overlaps weigh more, so the threshold rises.
SHORT_THREAD_SIZE = 10


class Candidates:
    def __init__(self, thread: Thread, site: Site) -> None:
        self.thread, self.site = thread, site
        self.phrases = Phrases(thread)
        self.commonness = thread.of_words("commonness", float)
        self.kinds = thread.of_words("kind", np.int8)
        self.role_before = np.roll(thread.column("role", np.int8), 1)
        ends_noun_phrase = (self.role_before == Role.ARTICLE) & (np.roll(thread.kind, -1) < Kind.FILLER)
        self.used_as_noun = thread.count((thread.capital & thread.mid_sentence) | ends_noun_phrase)
        self._match_labels()
        self._count_votes()
        self.related_tags = self._find_related_tags()
        labelled = [key for key, _ in self.label_voices.most_common(SITE_WORDS // 2)]
        voted = sorted(self.votes, key=lambda key: -self.votes[key] - self.ridge_votes[key])[:SITE_WORDS]
        self.keys = list(dict.fromkeys([*self._standing_out(), *labelled, *voted]))
        # A word that nobody says takes the place of punctuation, whose counts are all zero.
        self.words = np.array([thread.numbers.get(key, thread.numbers[""]) for key in self.keys], int)

    def _match_labels(self) -> None:
        vocabulary = self.site.vocabulary
        self.said_tags: dict[int, list[Phrase]] = {}
        self.label_voices: Counter[str] = Counter()
        for code, phrase in self.phrases.find(vocabulary.hashes).items():
            for tag in vocabulary.tags_by_hash[code]:
                self.said_tags.setdefault(tag, []).append(phrase)
        for tag, phrases in self.said_tags.items():
            voices = len({comment for phrase in phrases for comment in self.thread.comment[phrase.starts].tolist()})
            for key in vocabulary.words(tag):
                self.label_voices[key] = max(voices, self.label_voices[key])

    def _count_votes(self) -> None:
        """Each similar post votes for its tags and their words. The sharp vote listens only to the very nearest."""
        site = self.site
        self.cosines = site.cosines(self.thread.profile)
        nearest = np.argsort(-self.cosines, kind="stable")[:NEIGHBOURS]
        near = self.cosines * np.isin(np.arange(len(self.cosines)), nearest)
        broad, sharp = (near**power / ((near**power).sum() or 1) for power in (2, 8))
        self.votes, self.sharp_votes = site.vote(broad), site.vote(sharp)
        self.ridge_votes = site.vote(site.ridge_weights(self.cosines))
        self.tag_votes: dict[int, float] = defaultdict(float)
        for post, vote in zip(nearest.tolist(), ((broad + sharp) / 2)[nearest].tolist(), strict=True):
            for tag in site.tagged[post].tags:
                self.tag_votes[tag] += vote

    def _find_related_tags(self) -> set[int]:
        """The tags that may be offered although nobody says them. Votes are relative, so some post always wins them."""
        if not self.site.tagged:
            return set()
        similarities = self.site.compute_subject_similarities(self.thread.profile)
        threshold = MIN_SUBJECT_SIMILARITY * np.sqrt(max(SHORT_THREAD_SIZE / max(self.thread.size, 1), 1))
        if similarities.max() <= threshold:
            return set()
        lenders = np.flatnonzero(similarities > MIN_LENDER_SHARE * threshold)
        return {tag for index in lenders.tolist() for tag in self.site.tagged[index].tags}

    def _standing_out(self) -> list[str]:
        thread = self.thread
        named = thread.count(thread.capital & thread.mid_sentence) / np.maximum(thread.uses, 1)
        rough = thread.voices * (1 + named) / (2 + self.commonness) * (self.kinds == Kind.WORD)
        words = np.argsort(-rough, kind="stable")[: min(SHORTLIST, np.count_nonzero(rough))]
        keyness = self.keyness(words) * (1 + named[words])
        return [thread.keys[word] for word in words[np.argsort(-keyness, kind="stable")[:SAID_WORDS]].tolist()]

    def elsewhere(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The share of other threads that say each word, and of their comments (eased towards the language)."""
        thread, site = self.thread, self.site
        keys = [thread.keys[word] for word in words.tolist()]
        own = np.array([thread.profile.get(key, 0) for key in keys], int)
        threads = np.array([site.threads_with[key] for key in keys]) - (own > 0)
        rates = np.array([site.rate_sum.get(key, 0.0) for key in keys]) - own / max(thread.size, 1)
        others = max(site.thread_count - 1, 0)
        language = 3e-4 + 3e-5 * np.exp(self.commonness[words])
        return np.maximum(threads, 0) / (others + 1), (np.maximum(rates, 0) + 5 * language) / (others + 5)

    def keyness(self, words: np.ndarray) -> np.ndarray:
        """How surprising it is that so many comments hold each word."""
        voices = self.thread.voices[words]
        return voices * np.log1p(voices / (1 + self.thread.size * self.elsewhere(words)[1]))
