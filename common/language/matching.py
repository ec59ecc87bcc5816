"""Finding a vocabulary's labels in a text, as whole words."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from common.language.normalise import THAI
from common.language.words import Token, is_stop_word, stem, tokens

MAX_LABEL_WORDS = 16
_MIN_INITIALS = 3  # two letters stand for too much
_QUALIFIER = re.compile(r"\s+[(\[][^()\[\]]*[)\]]")
_THAI_PHRASE_LENGTH = 5
_THAI_PHRASE = re.compile(f"[\u0e01-\u0e4e]{{{_THAI_PHRASE_LENGTH},}}")
_THAI_NOUN_PREFIX = re.compile("^(?:การ|ความ)(?=.{6})")  # like -ing and -ness; before a short word it changes the sense
_MID_SYLLABLE = re.compile("(?<=[\u0e31\u0e40-\u0e44])|[\u0e30-\u0e3a\u0e47-\u0e4e]")


class Match[Key: Hashable](NamedTuple):
    key: Key
    start: int  # tokens[start:end] are the matched words
    end: int
    exact: bool  # the label itself or its plural, not merely words with its stems


class _Label[Key: Hashable](NamedTuple):
    key: Key
    words: list[Token]
    joined: str


def label_tokens(label: str) -> list[Token]:
    """A label's words without its qualifier: "Mercury (planet)" is written "Mercury"."""
    return tokens(_QUALIFIER.sub("", label))


def _singular(word: str) -> str:
    return word.removesuffix("'s").removesuffix("s").removesuffix("e").removesuffix("i").removesuffix("y")


def _fits[Key: Hashable](label: _Label[Key], found: Sequence[Token], joined: str) -> bool:
    """Whether words with the label's stems can stand for it."""
    first = label.words[0]
    if len(found) > len(label.words) and found[0].stop and found[0].word.isascii() and found[0].word != first.word:
        return False  # "a part" is not "apart"
    if len(label.words) > 1 or not first.word.isascii():
        return True
    if len(found) == 1 and found[0].stop:
        return found[0].written == first.written != first.word  # "us" is not "US", but "May" is "May"
    if first.written.isupper():
        return joined in (label.joined, label.joined + "s", label.joined + "'s")  # "aid" is not "AIDS"
    return True


class _ThaiPhrases[Key: Hashable]:
    """Finds long Thai labels by their letters, wherever the cuts between words fall.

    The dictionary hides many in compounds (เลือกตั้ง in การเลือกตั้ง), and cuts names that it lacks at random. A short
    label may be there by chance (วัด in จังหวัด), so it has to be a whole word.
    """

    def __init__(self) -> None:
        self.by_opening: dict[str, list[tuple[str, _Label[Key]]]] = defaultdict(list)

    def add(self, label: _Label[Key]) -> None:
        if _THAI_PHRASE.fullmatch(label.joined):
            for phrase in {label.joined, _THAI_NOUN_PREFIX.sub("", label.joined)}:
                self.by_opening[phrase[:_THAI_PHRASE_LENGTH]].append((phrase, label))

    def find(self, text: Sequence[Token]) -> Iterator[Match[Key]]:
        pieces = [f"{token.word}|" if token.pause_after else token.word for token in text]
        letters, ends, openings = "".join(pieces), list(accumulate(map(len, pieces))), self.by_opening
        for at in [at for at in range(len(letters)) if letters[at : at + _THAI_PHRASE_LENGTH] in openings]:
            for phrase, label in openings[letters[at : at + _THAI_PHRASE_LENGTH]]:
                end = at + len(phrase)
                if letters.startswith(phrase, at) and not any(_MID_SYLLABLE.match(letters, edge) for edge in (at, end)):
                    first, last = bisect_right(ends, at), bisect_left(ends, end)
                    yield Match(label.key, first, last + 1, phrase == label.joined and first < last)


class LabelMatcher[Key: Hashable]:
    """Matches labels whatever their case or inflection, joined or split ("web site", "website")."""

    def __init__(self, labels: Iterable[tuple[Key, str]]) -> None:
        self._labels: dict[str, list[_Label[Key]]] = defaultdict(list)  # by their stems, run together
        self._beginnings: set[str] = set()
        self._paused: set[str] = set()  # beginnings whose label has punctuation too: "Bangkok, Thailand"
        self._thai: _ThaiPhrases[Key] = _ThaiPhrases()
        for key, text in labels:
            words = label_tokens(text)
            if 0 < len(words) <= MAX_LABEL_WORDS:
                self._add(_Label(key, words, "".join(token.word for token in words)))

    def _add(self, label: _Label[Key]) -> None:
        self._thai.add(label)
        forms = list(accumulate(token.stem for token in label.words))
        for form in {forms[-1], label.joined, stem(label.joined)}:
            self._labels[form].append(label)
            self._beginnings.update(accumulate(form))
        for form, (left, right) in zip(forms[1:], pairwise(label.words), strict=True):
            if left.pause_after or right.pause_before:
                self._paused.add(form)

    def find(self, text: Sequence[Token]) -> list[Match[Key]]:
        """Every match in order. Matches of different keys may overlap; those of one key do not."""
        beginnings = self._beginnings
        starts = [at for at, token in enumerate(text) if token[0] in beginnings]
        found = [match for start in starts for match in self._starting_at(text, start)]
        if self._thai.by_opening and THAI.search("".join([token[1] for token in text])):
            found += self._thai.find(text)
        matches: list[Match[Key]] = []
        covered: dict[Key, int] = {}
        for match in sorted(found, key=lambda match: (match.start, -match.end, not match.exact)):
            if covered.get(match.key, 0) <= match.start:
                covered[match.key] = match.end
                matches.append(match)
        return matches

    def _starting_at(self, text: Sequence[Token], start: int) -> Iterator[Match[Key]]:
        form, end = text[start].stem, start + 1
        while True:
            if form in self._labels:
                found = text[start:end]
                joined = "".join([token.word for token in found])
                for label in self._labels[form]:
                    if _fits(label, found, joined):
                        exact = joined == label.joined or _singular(joined) == _singular(label.joined)
                        yield Match(label.key, start, end, exact)
            if end == len(text) or (form := form + text[end].stem) not in self._beginnings:
                return
            if (text[end - 1].pause_after or text[end].pause_before) and form not in self._paused:
                return
            end += 1


class InitialsMatcher[Key: Hashable]:
    """Finds a long label by its initials in capitals: "API" or "APIs" for "application programming interface"."""

    def __init__(self, labels: Iterable[tuple[Key, str]]) -> None:
        claims: dict[str, set[Key]] = defaultdict(set)
        taken: set[str] = set()
        for key, text in labels:
            words = [token.word for token in label_tokens(text) if not token.stop]
            taken.add("".join(words))
            if len(words) >= _MIN_INITIALS and (initials := "".join(word[0] for word in words)).isascii():
                claims[initials].add(key)
        self._keys = {
            initials.upper() + plural: next(iter(keys))
            for initials, keys in claims.items()
            if len(keys) == 1 and initials.isalpha() and initials not in taken and not is_stop_word(initials)
            for plural in ("", "s")
        }

    def find(self, text: Sequence[Token]) -> list[Match[Key]]:
        keys = self._keys
        found = [at for at, token in enumerate(text) if token[2] in keys] if keys else []
        return [Match(keys[text[at].written], at, at + 1, False) for at in found]
