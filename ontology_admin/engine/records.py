"""Concepts as plain data: what every file reader returns and every writer takes."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from common.language.normalise import THAI

PREFERRED, SYNONYM, HIDDEN = "preferred", "alternative", "hidden"
FLAGS = ("is_domain", "is_barred", "is_retired", "is_invented")

MAX_FILE_BYTES = 100 * 2**20
MAX_CONCEPTS = 200_000
MAX_DEPTH = 50
MAX_LABEL_LENGTH = 300
MAX_DEFINITION_LENGTH = 20_000
MAX_URI_LENGTH = 500
MAX_LANGUAGE_LENGTH = 35

# XML cannot hold these characters, and PostgreSQL cannot hold the first.
UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
LATIN_LETTER = re.compile("[A-Za-z]")
LINE_BREAK = re.compile(r"[\t\r\n\x85\u2028\u2029]\s*")


class Term(NamedTuple):
    """One label of a concept. The language is a lower-case tag, or empty."""

    kind: str
    language: str
    text: str


class Skip(NamedTuple):
    """Something in a file that an import leaves out, and why."""

    what: str
    why: str


@dataclass(slots=True)
class Record:
    """A concept. Parents and related concepts are named by URI."""

    uri: str
    labels: list[Term] = field(default_factory=list)
    definitions: dict[str, str] = field(default_factory=dict)
    parents: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    is_domain: bool = False
    is_barred: bool = False
    is_retired: bool = False
    is_invented: bool = False
    is_implied: bool = False  # a sheet names it as a parent, but has no row for it

    @property
    def name(self) -> str:
        return display_name(self.labels) or self.uri


@dataclass
class Vocabulary:
    records: dict[str, Record] = field(default_factory=dict)
    skipped: list[Skip] = field(default_factory=list)


def clean_text(text: str) -> str:
    return UNWRITABLE.sub(" ", text).replace("\r\n", "\n").replace("\r", "\n").strip()


def clean_label(text: str) -> str:
    return text.strip() if text.isprintable() else LINE_BREAK.sub(" ", clean_text(text))


def infer_language(text: str) -> str:
    """Return the site language that is written in the script of `text`: "th", "en", or "" for any other script."""
    return "th" if THAI.search(text) else "en" if LATIN_LETTER.search(text) else ""


def get_base_language(term: Term) -> str:
    """Return the language of `term` without its region. A term without one counts as Thai or English."""
    return term.language.partition("-")[0] or infer_language(term.text) or "en"


def clean_language(tag: str) -> str:
    return tag.strip().lower().replace("_", "-")


@lru_cache(maxsize=1024)
def is_language(tag: str) -> bool:
    """Whether an export could write this tag. No tag at all is fine."""
    import pyoxigraph

    try:
        pyoxigraph.Literal("", language=tag or None)
    except ValueError:
        return False
    return len(tag) <= MAX_LANGUAGE_LENGTH


@lru_cache(maxsize=1024)
def language_rank(language: str, wanted: str) -> tuple[int, str]:
    """Sorts the wanted language first, then its regional forms, no language, English and the rest."""
    base = language.partition("-")[0]
    tests = (language == wanted, base == wanted.partition("-")[0], not language, base == "en", True)
    return tests.index(True), language


def display_name(labels: list[Term], language: str = "en") -> str:
    """The label to show to a reader of this language."""
    best = min(labels, key=lambda t: (t.kind != PREFERRED, language_rank(t.language, language)), default=None)
    return best.text if best else ""


def tidy_labels(labels: list[Term]) -> list[Term]:
    """Without repeats, and with one preferred label per language: any further ones become synonyms."""
    preferred: dict[str, str] = {}
    tidy: dict[Term, None] = {}
    for term in labels:
        if term.kind == PREFERRED and preferred.setdefault(term.language, term.text) != term.text:
            term = term._replace(kind=SYNONYM)
        tidy[term] = None
    return list(tidy)
