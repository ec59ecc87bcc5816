"""A post's prose: its Markdown without the addresses, markup and code that say nothing of its subject."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from common.language.words import Token, tokens
from tagging.engine.types import Document

MAX_TITLE_CHARACTERS = 1_000
MAX_SOURCE_CHARACTERS = 400_000
MAX_PROSE_CHARACTERS = 60_000
TITLE_WEIGHT = 8
TITLE_WORDING_WEIGHT = 3
LEAD_WORDS = 80

# Patterns, not a parser, which would take ten times as long as the tagging. Each starts with a literal and cannot
# backtrack far, so the time is linear.
_FENCE = re.compile(r"^ {0,3}(`{3,}+|~{3,}+)[ \t]*+([\w+#-]*+)[^`\n]*+$", re.MULTILINE)
_MARKUP = [
    ("](", re.compile(r"\]\((?:[^()\n]++|\([^()\n]*+\))*+\)")),  # a link's target
    ("]:", re.compile(r"^ {0,3}\[[^\]\n^]{1,200}+\]:[ \t]*+\S++[ \t]*+(?:\"[^\"\n]*+\")?$", re.MULTILINE)),
    ("://", re.compile(r"https?://[!-~]++")),
    ("<", re.compile(r"</?[a-zA-Z][a-zA-Z0-9-]*+(?:\s[^<>]*+)?/?>")),
    ("&", re.compile(r"&#?\w{2,8};")),
]


class Reading(NamedTuple):
    title: list[Token]
    body: list[Token]

    @property
    def english(self) -> float:
        """The share of the opening that the encoder can read."""
        opening = self.title + self.body[:LEAD_WORDS]
        return sum([token.word.isascii() for token in opening]) / max(len(opening), 1)

    def weighted_terms(self) -> Counter[str]:
        """The stems, with extra weight for the title and the lead, and the title's wording."""
        weighted = self.body + self.body[:LEAD_WORDS] + self.title * TITLE_WEIGHT
        return Counter([token.stem for token in weighted if not token.stop] + self._wording() * TITLE_WORDING_WEIGHT)

    def _wording(self) -> list[str]:
        """The title's words and pairs of words, stop words too: they mark a series ("Tips of the week") or a genre."""
        stems = [token.stem for token in self.title]
        pairs = map(" ".join, pairwise(["", *stems, ""])) if stems else ()
        return [f"title: {wording}" for wording in (*stems, *pairs)]


def _without_code(text: str) -> str:
    """Fenced code gives way to the name of its language."""
    kept, position, opening = [], 0, ""
    for fence in _FENCE.finditer(text):
        if not opening:
            opening = fence[1]
            kept += [text[position : fence.start()], fence[2], "."]
        elif fence[1].startswith(opening) and not fence[2]:
            opening, position = "", fence.end()
    return "".join(kept) + ("" if opening else text[position:])


def prose(markdown: str) -> str:
    text = markdown[:MAX_SOURCE_CHARACTERS].replace("\r\n", "\n")
    if "```" in text or "~~~" in text:
        text = _without_code(text)
    for sign, pattern in _MARKUP:
        if sign in text:
            text = pattern.sub(" ", text)
    return text[:MAX_PROSE_CHARACTERS]


def read(document: Document) -> Reading:
    return Reading(tokens(document.title[:MAX_TITLE_CHARACTERS]), tokens(prose(document.text)))
