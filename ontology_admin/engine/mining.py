"""Terms and names that a site's posts keep using and that no concept covers."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import pairwise
from typing import NamedTuple

from common.language.lexicon import NOUN_LIKE, Speech, commonness, part_of_speech
from common.language.normalise import THAI, normalise
from common.language.words import Token, tokens
from ontology_admin.engine.likeness import spelling_key

LONGEST_PHRASE = 4
MAX_TEXT = 20_000
EXAMPLE_LENGTH = 200
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
NOT_PROSE = re.compile(r"(?<!\S)\S*(?:://|[@\\])\S*")  # addresses and TeX

Key = tuple[str, ...]


class Document(NamedTuple):
    id: int
    title: str
    text: str


class MinedTerm(NamedTuple):
    text: str
    is_name: bool
    posts: list[int]
    score: float


def mine_terms(documents: Sequence[Document], covered: Iterable[str], limit: int) -> list[MinedTerm]:
    """The best terms first. A term must be in at least two posts, and be what some of them are about."""
    known = set(map(spelling_key, covered))
    posts: dict[Key, list[int]] = defaultdict(list)
    focus: dict[Key, float] = defaultdict(float)
    spellings: Counter[tuple[Key, str]] = Counter()
    seen: set[str] = set()
    pairs = _shared_pairs(documents)
    for document in documents:
        counts = Counter(key for key, _ in _phrases(document.title, pairs))
        in_title = set(counts)
        # A sentence that many posts repeat, such as a credit line, says nothing of any of them.
        for sentence in (s for s in _sentences(document.text) if s not in seen):
            seen.add(sentence)
            for key, written in _phrases(sentence, pairs):
                counts[key] += 1
                spellings[key, written] += 1
        for key, count in counts.items():
            posts[key].append(document.id)
            focus[key] += 1.5 * (key in in_title) + math.log(count)
    terms = []
    for key, text in _usual_spellings(spellings, posts).items():
        if focus[key] and spelling_key(text) not in known:
            score = _score(text, key, focus[key], len(posts[key]), len(documents))
            terms.append((key, MinedTerm(text, text != text.lower(), posts[key], score)))
    return _without_fragments(sorted(terms, key=lambda pair: -pair[1].score)[: 20 * limit], posts)[:limit]


def _sentences(text: str) -> list[str]:
    return SENTENCE_END.split(NOT_PROSE.sub(".", text[:MAX_TEXT]))


def _shared_pairs(documents: Sequence[Document]) -> set[int]:
    """Hashes of the neighbouring stems that two posts have. No term holds any other pair, and most pairs are such."""
    met: set[int] = set()
    shared: set[int] = set()
    for document in documents:
        words = tokens(" ".join([document.title, *_sentences(document.text)]))
        own = set(map(hash, pairwise(word.stem for word in words)))
        shared |= own & met
        met |= own
    return shared


def _phrases(sentence: str, pairs: Set[int]) -> Iterator[tuple[Key, str]]:
    """Noun phrases, each with its spelling, which is empty when a capital may only mark the sentence's start."""
    run: list[tuple[Token, Speech]] = []
    words = tokens(sentence)
    for position, token in enumerate(words):
        speech = _speech(token, position)
        if speech is None or token.pause_before or (position and words[position - 1].pause_after):
            run.clear()
        if speech is None:
            continue
        if run and hash((run[-1][0].stem, token.stem)) not in pairs:
            run.clear()
        run = [*run[1 - LONGEST_PHRASE :], (token, speech)]
        joiner = "" if THAI.match(token.word) else " "
        for start in range(len(run)):
            phrase = [word for word, _ in run[start:]]
            head = speech if joiner else run[start][1]
            if head in NOUN_LIKE or (head == Speech.GERUND and len(phrase) > 1):
                written = joiner.join(word.written for word in phrase)
                if len(written) > 2 and bool(THAI.match(phrase[0].word)) != bool(joiner):
                    yield tuple(word.stem for word in phrase), "" if len(phrase) == position + 1 and joiner else written


def _speech(token: Token, position: int) -> Speech | None:
    if token.stop or not token.word[0].isalpha() or len(token.word) < 2 or "'" in token.word:
        return None
    speech = Speech.NAME if position and token.written[0].isupper() else part_of_speech(token.word)
    return speech if speech in (*NOUN_LIKE, Speech.ADJECTIVE, Speech.GERUND) else None


def _usual_spellings(spellings: Counter[tuple[Key, str]], posts: dict[Key, list[int]]) -> dict[Key, str]:
    usual: dict[Key, str] = {}
    for (key, written), _ in sorted(
        (pair for pair in spellings.items() if len(posts[pair[0][0]]) > 1), key=lambda p: -p[1]
    ):
        if written:
            usual.setdefault(key, written)
    return usual


def _score(text: str, key: Key, focus: float, posts: int, total: int) -> float:
    """High for what posts dwell on rather than mention, if it is neither everywhere nor an everyday word."""
    spread = math.log((total + 5) / posts)
    rarity = 1.0 if len(key) > 1 else 0.6 / (1 + commonness(text.lower()))
    return math.log1p(focus) * math.sqrt(focus / (posts + 2)) * spread * rarity


def _without_fragments(terms: list[tuple[Key, MinedTerm]], posts: dict[Key, list[int]]) -> list[MinedTerm]:
    """Drop "Phra Kaew" if it hardly occurs outside "Wat Phra Kaew"."""
    fragments: set[Key] = set()
    for key in (key for key, found in posts.items() if len(key) > 1 and len(found) > 1):
        fragments.update(part for part in (key[1:], key[:-1]) if len(posts[key]) >= 0.75 * len(posts.get(part, ())))
    return [term for key, term in terms if key not in fragments]


def examples(term: str, documents: Iterable[Document], limit: int = 2) -> list[tuple[int, str]]:
    """Sentences that use the term, each from another post, cut to a readable length around it."""
    is_thai = THAI.search(term) is not None
    pattern = re.compile(re.escape(normalise(term)) if is_thai else rf"(?<!\w){re.escape(term)}", re.IGNORECASE)
    found = []
    for document in documents:
        for sentence in [*SENTENCE_END.split(document.text[:MAX_TEXT]), document.title]:
            if match := pattern.search(normalise(sentence) if is_thai else sentence):
                start = max(0, min(match.start() - EXAMPLE_LENGTH // 2, len(sentence) - EXAMPLE_LENGTH))
                end = start + EXAMPLE_LENGTH
                found.append(
                    (document.id, "…" * bool(start) + sentence[start:end].strip() + "…" * (end < len(sentence)))
                )
                break
        if len(found) == limit:
            break
    return found
