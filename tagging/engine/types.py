"""What goes into a tagger and what comes out. Concepts and posts are known by the caller's integer ids."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol


class ModelError(Exception):
    """A stored model is damaged, or was made by another version. Train a new one."""


@dataclass(frozen=True, slots=True)
class Concept:
    id: int
    labels: Sequence[str]  # of every kind and language, preferred ones first
    parents: Sequence[int] = ()
    is_domain: bool = False
    suggestible: bool = True  # False for a barred or retired concept, which keeps its place in the hierarchy


@dataclass(frozen=True, slots=True)
class Document:
    """A post to learn from or to tag."""

    title: str = ""
    text: str = ""  # Markdown
    id: int | None = None  # a post that the model learnt from is left out of its own evidence
    tags: Collection[int] = ()  # confirmed by a person: learnt from, and not suggested again
    rejected: Collection[int] = ()  # refused by a person: learnt from, and not suggested again
    unconfirmed: Collection[int] = ()  # assigned by a machine: learnt as neither right nor wrong
    domain: int | None = None  # chosen by a person: learnt from, and used in place of the classifier's answer
    vector: bytes | None = None  # from `encode`; made when it is missing
    date: datetime | None = None  # of publication, or today: habits drift, so posts of its time count for more


@dataclass(frozen=True, slots=True)
class Suggestion:
    concept: int
    score: float  # a probability; for the paper's method, its weight
    auto: bool = False  # sure enough to assign with no one asked
    words: tuple[str, ...] = ()  # the matched labels, as the post writes them
    similar: tuple[int, ...] = ()  # posts that carry the tag, nearest first; the caller checks who may see them


@dataclass(frozen=True, slots=True)
class Result:
    domains: tuple[int, ...]  # several only after a tie in the paper's method
    suggestions: tuple[Suggestion, ...]  # best first

    @property
    def domain(self) -> int | None:
        return self.domains[0] if self.domains else None


class Tagger(Protocol):
    """A trained model with a vocabulary. It never changes, so threads may share it."""

    method: str

    def suggest(self, documents: Sequence[Document], limit: int = 10) -> list[Result]:
        """A result for each document. A batch is quicker than its documents one by one."""

    def with_vocabulary(self, concepts: Iterable[Concept]) -> Tagger:
        """The same model over today's concepts, with no training."""

    def to_bytes(self) -> bytes:
        """What `tagging.engine.load` reads."""
