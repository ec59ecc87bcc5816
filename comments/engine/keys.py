"""Keys that identify a tag by its normalised words, whatever their case, accents, spacing or grammatical number."""

import hashlib
import unicodedata
from collections.abc import Iterable

import regex

from comments.engine.stopwords import CONNECTORS
from comments.engine.tokens import NOT_IN_KEY, singularize
from common.language.normalise import fold, normalise

WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+[+#]*")
POSSESSIVE_OR_MAI_YAMOK = regex.compile(r"'[sS]\b|\u0e46")
IRREGULAR_PLURALS = dict(
    pair.split(":")
    for pair in """
    bonuses:bonus boxes:box buses:bus cacti:cactus cactuses:cactus calves:calf campuses:campus children:child
    choruses:chorus cries:cry dwarves:dwarf elves:elf faxes:fax feet:foot flies:fly foxes:fox fries:fry fungi:fungus
    gases:gas geese:goose halves:half hooves:hoof knives:knife leaves:leaf lenses:lens lice:louse lives:life loaves:loaf
    men:man mice:mouse mixes:mix octopuses:octopus oxen:ox quizzes:quiz scarves:scarf shelves:shelf skies:sky spies:spy
    taxes:tax teeth:tooth thieves:thief viruses:virus walruses:walrus werewolves:werewolf wives:wife wolves:wolf
    women:woman
    """.split()
)


def compute_keys(labels: Iterable[str]) -> set[str]:
    """Two labels name the same tag if their keys intersect.

    Keys are hashes, so a stored key does not retain the text of a comment that is deleted later.
    """
    forms = {form for label in labels for form in _normalise_label(label)}
    return {hashlib.blake2b(form.encode(), digest_size=16).hexdigest() for form in forms}


def _normalise_label(label: str) -> set[str]:
    text = POSSESSIVE_OR_MAI_YAMOK.sub("", normalise(label))
    words = WORD.findall(NOT_IN_KEY.sub("", unicodedata.normalize("NFD", text)))
    words = [word for word in words if word.lower() not in CONNECTORS] or words
    if not words:
        return {fold(label)}
    # Only its case shows that "CDs" is a plural, and "movie star" matches "moviestar" only if it is joined first.
    variants = (words, [word.casefold() for word in words], ["".join(words)])
    return {"".join(map(_normalise_word, variant)) for variant in variants}


def _normalise_word(word: str) -> str:
    folded = word.casefold()
    return singularize(IRREGULAR_PLURALS.get(folded, folded), word)
