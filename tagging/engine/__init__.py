"""Classifying and tagging posts. No Django: plain data in, plain data out.

Importing this package is cheap; numpy and the rest load with the first call.
"""

from collections.abc import Iterable, Sequence

from tagging.engine.types import Concept, Document, ModelError, Result, Suggestion, Tagger

__all__ = [
    "DEFAULT_METHOD",
    "METHODS",
    "VECTORS_USED",
    "Concept",
    "Document",
    "ModelError",
    "Result",
    "Suggestion",
    "Tagger",
    "encode",
    "encoder_name",
    "load",
    "train",
]

METHODS = ("learned", "paper", "paper-no-frequency")
DEFAULT_METHOD = METHODS[0]
VECTORS_USED = 10_000  # older examples need no vector


def train(
    concepts: Iterable[Concept],
    examples: Iterable[Document],
    method: str = DEFAULT_METHOD,
    previous: Tagger | None = None,
) -> Tagger:
    """Learn from the examples, newest first, which are read once and may be none.

    `previous`, the model being replaced, saves encoding the labels again.
    """
    from tagging.engine.learned import LearnedTagger
    from tagging.engine.paper import PaperTagger

    if method not in METHODS:
        raise ValueError(f"Unknown tagging method: {method}")
    if method == LearnedTagger.method:
        return LearnedTagger.train(concepts, examples, previous)
    return PaperTagger.train(concepts, examples, method)


def load(content: bytes, concepts: Iterable[Concept]) -> Tagger:
    """Read a stored model, to be used with today's concepts. Raises `ModelError`."""
    from tagging.engine import archive
    from tagging.engine.learned import LearnedTagger
    from tagging.engine.paper import PaperTagger

    method, parts = archive.unpack(content)
    if method == LearnedTagger.method:
        return LearnedTagger.from_parts(parts, concepts)
    return PaperTagger.from_parts(parts, concepts, method)


def encoder_name() -> str | None:
    """What to store beside a vector, which is good only while this stays the same. None with no encoder."""
    from common.language import encoder

    loaded = encoder.load()
    return loaded.name if loaded else None


def encode(documents: Sequence[Document]) -> list[bytes] | None:
    """Each document's `vector`, from its title and text. None with no encoder."""
    from common.language import encoder
    from tagging.engine.vectors import encode_document

    loaded = encoder.load()
    return [encode_document(loaded, document) for document in documents] if loaded else None
