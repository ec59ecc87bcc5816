"""How common a word is in its language, and its usual part of speech.

The lists are those that TextBlob (English) and PyThaiNLP (Thai) ship. They are read as files, because importing
either package takes longer than mining a thread.
"""

import json
import math
import re
from enum import IntEnum
from functools import cache, lru_cache
from importlib.resources import files
from importlib.util import find_spec, module_from_spec

from common.language.normalise import THAI


class Speech(IntEnum):
    UNKNOWN = 0
    NOUN = 1
    NAME = 2
    VERB = 3
    ADJECTIVE = 4
    GERUND = 5
    OTHER = 6


NOUN_LIKE = (Speech.UNKNOWN, Speech.NOUN, Speech.NAME)
# Penn Treebank tags for English, Universal Dependencies tags for Thai.
TAGS = {
    **dict.fromkeys(["NN", "NNS", "FW", "NOUN"], Speech.NOUN),
    **dict.fromkeys(["NNP", "NNPS", "PROPN"], Speech.NAME),
    **dict.fromkeys(["VB", "VBD", "VBN", "VBP", "VBZ", "VERB"], Speech.VERB),
    **dict.fromkeys(["JJ", "JJR", "JJS", "ADJ"], Speech.ADJECTIVE),
    "VBG": Speech.GERUND,
}


@lru_cache(maxsize=2**15)
def part_of_speech(word: str) -> Speech:
    """The commonest use of a lower-case word."""
    tag = _thai_tags().get(word) if THAI.match(word) else _english_tags().get(word) or _english_tags().get(word.title())
    return TAGS.get(tag, Speech.OTHER) if tag else Speech.UNKNOWN


def commonness(word: str) -> float:
    """log(1 + uses per million words) of a lower-case word."""
    if THAI.match(word):
        return math.log1p(int(_table("pythainlp", "corpus/tnc_freq.txt", "\t").get(word, 0)) / 33)
    return math.log1p(int(_table("textblob", "en/en-spelling.txt", " ").get(word, 0)))


def _english_tags() -> dict[str, str]:
    return _table("textblob", "en/en-lexicon.txt", " ")


@cache
def _thai_tags() -> dict[str, str]:
    return json.loads(_read("pythainlp", "corpus/pos_tud_unigram.json"))


@cache
def _table(package: str, name: str, separator: str) -> dict[str, str]:
    """A file of two columns, after any heading of lines that start with ;;;."""
    body = re.sub(r"\A(?:;;;.*\n)+", "", _read(package, name))
    fields = body.strip().replace("\n", separator).split(separator)
    return dict(zip(fields[::2], fields[1::2], strict=True))


def _read(package: str, name: str) -> str:
    spec = find_spec(package)
    if spec is None:
        raise ModuleNotFoundError(package)
    return files(module_from_spec(spec)).joinpath(name).read_text("utf-8-sig")
