"""Posts and labels as the sentence encoder sees them. It knows no Thai, so it reads only the other words."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from common.arrays import unit_rows
from common.language.encoder import MAX_CHARACTERS, Encoder
from tagging.engine.archive import Array
from tagging.engine.prose import MAX_TITLE_CHARACTERS, prose
from tagging.engine.types import Document

_STORED = np.dtype("<f2")
_WHITENING_PENALTY = 3
_THAI_RUN = re.compile("[\u0e01-\u0e5b]+")
_LATIN_LETTER = re.compile("[a-zA-Z]")


def encode_document(encoder: Encoder, document: Document) -> bytes:
    """All zeros if the encoder can read none of it."""
    text = _THAI_RUN.sub(" ", f"{document.title[:MAX_TITLE_CHARACTERS]}\n{prose(document.text)}")
    opening = " ".join(text.split(maxsplit=MAX_CHARACTERS))[:MAX_CHARACTERS]
    vector = encoder.encode([opening])[0] if _LATIN_LETTER.search(opening) else np.zeros(encoder.dimensions)
    return vector.astype(_STORED).tobytes()


def document_vector(encoder: Encoder | None, document: Document) -> bytes:
    """The stored vector, or a new one; empty with no encoder."""
    if encoder is None:
        return b""
    if document.vector is not None and len(document.vector) == encoder.dimensions * _STORED.itemsize:
        return bytes(document.vector)
    return encode_document(encoder, document)


def stack(encoder: Encoder | None, vectors: Sequence[bytes]) -> Array:
    width = encoder.dimensions if encoder else 0
    return np.frombuffer(b"".join(vectors), _STORED).reshape(len(vectors), width).astype(np.float32)


def centred(rows: Array) -> Array:
    """Unit rows without what they have in common. A blank row stays blank, and a lone one keeps its direction."""
    filled = rows.any(axis=1, keepdims=True)
    return unit_rows((rows - rows.sum(axis=0) / np.float32(filled.sum() + 1)) * filled)


def contrasts(labels: Array) -> Array:
    """What sets each label apart from the rest, by partial whitening: on a food site all are near any recipe."""
    rows = centred(labels)
    spread = rows.T @ rows + _WHITENING_PENALTY * np.eye(rows.shape[1], dtype=np.float32)
    return unit_rows(rows @ np.linalg.inv(spread))


def label_sentence(labels: Iterable[str]) -> str:
    """The first label that the encoder can read, put as a sentence, which is what it was trained on. Or ""."""
    readable = (label for label in labels if _LATIN_LETTER.search(label) and not _THAI_RUN.search(label))
    return next((f"An article about {label}." for label in readable), "")
