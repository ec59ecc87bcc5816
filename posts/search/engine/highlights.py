"""Showing a reader where their words stand in a post."""

import re
from collections.abc import Set
from html import escape
from itertools import islice

from common.language.words import Span, spans
from posts.search.engine.terms import parts, term

PASSAGE_LENGTH = 220
LEAD_IN = 60
PASSAGES_TRIED = 6


def _hits(found: list[Span], wanted: Set[str]) -> list[Span]:
    return [span for span in found if (word := term(span.token.stem)) in wanted or not wanted.isdisjoint(parts(word))]


def marked(text: str, wanted: Set[str]) -> str:
    """The text as HTML, with the wanted terms in <mark>."""
    hits = _hits(list(spans(text)), wanted)
    pieces, at = [], 0
    for hit in [hit for hit in hits if not hit.token.stop] or hits:
        pieces += [escape(text[at : hit.start]), "<mark>", escape(text[hit.start : hit.end]), "</mark>"]
        at = hit.end
    return "".join([*pieces, escape(text[at:])]).replace("</mark><mark>", "").replace("</mark> <mark>", " ")


def best_passage(text: str, wanted: Set[str]) -> str | None:
    """A few lines that hold as many of the terms as any do. Only likely places are cut into words."""
    best, most = None, 0
    for start in _likely_places(text, wanted):
        passage = _passage(text, start)
        words = {term(hit.token.stem) for hit in _hits(list(spans(passage)), wanted) if not hit.token.stop}
        held = len(wanted & {piece for word in words for piece in (word, *parts(word))})
        if held > most:
            best, most = passage, held
        if most >= len(wanted):
            break
    return best


def _likely_places(text: str, wanted: Set[str]) -> list[int]:
    # A stem's last letter is often not the word's, as in citi and city.
    stems = (word[:-1] if len(word) > 3 else word for word in wanted)
    openings = (r"\b" * stem.isascii() + re.escape(stem) for stem in stems)  # Thai has no spaces before its words
    places: list[int] = []
    for found in islice(re.finditer("|".join(sorted(openings)), text, re.IGNORECASE), 200):
        if not places or found.start() - places[-1] > PASSAGE_LENGTH - 2 * LEAD_IN:
            places.append(found.start())
    return places[:PASSAGES_TRIED]


def _passage(text: str, place: int) -> str:
    """Whole words around a place, from the start of its paragraph if that is near."""
    start = max(place - LEAD_IN, 0)
    paragraph = text.rfind("\n", start, place) + 1
    is_cut = start > 0 and not paragraph
    start = paragraph or start
    window = text[start : start + PASSAGE_LENGTH]
    edges = [span.start for span in spans(window)]
    if len(edges) < 3:
        return window
    goes_on = start + PASSAGE_LENGTH < len(text)
    words = " ".join(window[edges[1] if is_cut else 0 : edges[-1] if goes_on else None].split())
    return f"{'…' * (is_cut or words[:1].islower())}{words}{'…' * goes_on}"
