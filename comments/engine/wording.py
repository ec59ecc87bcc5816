"""From ranked words to whole tags: a site tag if one fits, else the name that a word is part of, else the word."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from comments.engine.candidates import Candidates
from comments.engine.phrases import Phrase
from comments.engine.results import Suggestion
from comments.engine.stopwords import ABUSE
from comments.engine.tokens import Kind, Role
from common.language.lexicon import NOUN_LIKE, Speech, part_of_speech

TAGS_TRIED = 30
VERB_LIKE = (Speech.VERB, Speech.GERUND, Speech.OTHER)
# A wording is worth the mean score of its new words, times one of these when wordings of one word compete.
SITE_TAG, NAME, TAG_VOTE = 1.15, 1.25, 0.5


class Option(NamedTuple):
    keys: list[str]
    appeal: float
    tag: int | None = None
    phrase: Phrase | None = None


class Wording:
    def __init__(self, candidates: Candidates, scores: np.ndarray) -> None:
        self.candidates, self.thread = candidates, candidates.thread
        self.vocabulary = candidates.site.vocabulary
        self.scores = dict(zip(candidates.keys, scores.tolist(), strict=True))
        self.covered: set[str] = set()
        self.said_tags_with: dict[str, list[int]] = {}
        for tag in candidates.said_tags:
            for key in self.vocabulary.words(tag):
                self.said_tags_with.setdefault(key, []).append(tag)

    def suggestions(self) -> Iterator[Suggestion]:
        """Best first. Each says something that those before it do not."""
        queue = sorted((-score, key) for key, score in self.scores.items())
        options: dict[str, list[Option]] = {}
        offered: set[int | str] = set()
        while queue:
            priority, key = heapq.heappop(queue)
            if key in self.covered or key in ABUSE:
                continue
            if key not in options:
                options[key] = list(self._options(key))
            if not options[key]:
                continue
            best = max(options[key], key=lambda option: option.appeal * self._worth(option))
            if self._worth(best) < -priority:
                heapq.heappush(queue, (-self._worth(best), key))
                continue
            if best.tag is None and self._only_adds_a_verb(best):
                continue
            suggestion = self._suggest(best, -priority)
            identity = suggestion.label.casefold() if suggestion.tag_id is None else suggestion.tag_id
            if identity not in offered:
                offered.add(identity)
                yield suggestion

    def _worth(self, option: Option) -> float:
        fresh = [self.scores.get(key, 0.0) for key in option.keys if key not in self.covered]
        return sum(fresh) / max(len(fresh), 1)

    def _only_adds_a_verb(self, option: Option) -> bool:
        """After "Jaguar", "Sell Jaguar" is no new subject."""
        fresh = [key for key in option.keys if key not in self.covered]
        return len(fresh) < len(option.keys) and all(part_of_speech(key) in VERB_LIKE for key in fresh)

    def _options(self, key: str) -> Iterator[Option]:
        candidates, word = self.candidates, self.thread.numbers.get(key, -1)
        said = word >= 0 and self.thread.voices[word] > 0
        for tag in dict.fromkeys(
            [*self.said_tags_with.get(key, ()), *candidates.site.tags_with.get(key, ())[:TAGS_TRIED]]
        ):
            words, vote = self.vocabulary.words(tag), candidates.tag_votes.get(tag, 0.0)
            if tag in candidates.said_tags:
                yield Option(words, (SITE_TAG + TAG_VOTE * vote) * (NAME if len(words) > 1 else 1), tag)
            elif vote and tag in candidates.related_tags:
                yield Option(words, 0.9 + TAG_VOTE * vote, tag)
        if said and not self._is_inside_label(key, word):
            yield from self._own_wordings(word)

    def _is_inside_label(self, key: str, word: int) -> bool:
        """Whether the word is said only as part of a longer label: "rock", where all talk of rock climbing."""
        said = (phrase for tag in self.said_tags_with.get(key, ()) for phrase in self.candidates.said_tags[tag])
        return any(
            len(phrase.words) > 1 and word in phrase.words and len(phrase.starts) >= 0.8 * self.thread.uses[word]
            for phrase in said
        )

    def _own_wordings(self, word: int) -> Iterator[Option]:
        thread, phrases = self.thread, self.candidates.phrases
        name = phrases.name_around(word)
        share = len(name.starts) / thread.uses[word] if name else 0.0
        if name and share >= 0.1 and self._is_whole(name):
            appeal = NAME if len(name.words) > 1 else 2 * share
            yield Option([thread.keys[part] for part in name.words], appeal, None, name)
            if self._is_fragment(word, name):
                return
        if self.candidates.kinds[word] == Kind.WORD and self._is_noun(word):
            yield Option([thread.keys[word]], 1, None, phrases.alone(word))

    def _is_fragment(self, word: int, name: Phrase) -> bool:
        """Whether the word would read as half of a name: it is seldom said alone, or it is somebody's first name."""
        uses, bound = self.thread.uses[word], self.candidates.phrases.bound[word]
        # Viewers type names in lower case too: "young gee". A few capitals are enough if the pair is a habit.
        is_habit = len(name.starts) >= max(3, 0.5 * self.thread.voices[word])
        if is_habit and self.thread.capital[np.append(name.starts, name.ends)].mean() >= 0.25:
            return True
        if self.thread.capital[name.starts].mean() < 0.5:
            return bool(len(name.starts) >= 2 and len(name.starts) >= 0.8 * uses)
        first_name = name.words[0] == word and part_of_speech(self.thread.keys[word]) == Speech.NAME
        if first_name and len(name.words) == 2 and len(name.starts) >= max(2, 0.5 * bound):
            return True
        return bool(len(name.starts) >= 0.5 * uses or bound >= 0.7 * uses)

    def _is_whole(self, name: Phrase) -> bool:
        if not any(self.candidates.kinds[part] == Kind.WORD for part in name.words):
            return False
        after_article = self.candidates.role_before[name.starts] == Role.ARTICLE
        return self._is_noun(name.words[-1]) or (self.thread.capital[name.ends] | after_article).mean() >= 0.5

    def _is_noun(self, word: int) -> bool:
        if part_of_speech(self.thread.keys[word]) in (*NOUN_LIKE, Speech.GERUND):
            return True
        return bool(self.candidates.used_as_noun[word] >= 0.4 * self.thread.uses[word])

    def _suggest(self, option: Option, score: float) -> Suggestion:
        self.covered.update(option.keys)
        tag, phrase = option.tag, option.phrase
        if phrase is not None and phrase.hash not in self.vocabulary.tags_by_hash:
            label = self.thread.spell(phrase.starts, phrase.ends)
            return Suggestion(label, score, self.thread.comments_at([phrase.starts]))
        if phrase is not None:
            tag = self.vocabulary.tags_by_hash[phrase.hash][0]
        assert tag is not None
        self.covered.update(self.vocabulary.words(tag))
        said = self.candidates.said_tags.get(tag, [phrase] if phrase else [])
        comments = self.thread.comments_at([one.starts for one in said])
        usual = max(said, key=lambda one: len(one.starts), default=None)
        written = self.thread.spell(usual.starts[:1], usual.ends[:1]) if usual else ""
        return Suggestion(self.vocabulary.tags[tag].label, score, comments, tag, written)
