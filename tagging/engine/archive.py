"""The stored form of a model: a zip of plain arrays, with a checksum and a format version. Nothing is pickled."""

import io
import zlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any, get_type_hints

import numpy as np
import orjson
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagging.engine.types import ModelError

# Raise it with any change to what is stored, to how text is cut into words, or to the ranker's inputs.
FORMAT_VERSION = 7

Array = NDArray[Any]
_SPARSE = ("data", "indices", "indptr", "shape")


class Parts(dict[str, Array]):
    def __missing__(self, name: str) -> Array:
        raise ModelError("The tagger's model was made by another version of Tagvine.")


def _seal(content: bytes | memoryview) -> bytes:
    return f"tagvine-tagger {FORMAT_VERSION} {zlib.crc32(content):08x}\n".encode()


def _flatten(value: Any, path: str) -> Iterator[tuple[str, Array]]:
    if is_dataclass(value):
        for field in fields(value):
            yield from _flatten(getattr(value, field.name), f"{path}.{field.name}")
    elif isinstance(value, csr_array):
        yield from ((f"{path}.{piece}", np.asarray(getattr(value, piece))) for piece in _SPARSE)
    elif isinstance(value, list):
        yield path, np.frombuffer(orjson.dumps(value), np.uint8)
    else:
        yield path, value


def pack(method: str, record: object) -> bytes:
    """`record` is a dataclass of arrays, sparse matrices, lists of strings and such dataclasses."""
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, method=np.array(method), **dict(_flatten(record, "model")))
    return _seal(buffer.getbuffer()) + buffer.getbuffer()


def unpack(content: bytes) -> tuple[str, Parts]:
    seal, _, archive = content.partition(b"\n")
    if seal + b"\n" != _seal(archive):
        raise ModelError("The tagger's model is damaged, or was made by another version of Tagvine.")
    with np.load(io.BytesIO(archive), allow_pickle=False) as arrays:
        parts = Parts(arrays)
    return str(parts.pop("method")), parts


def restore[Record](kind: type[Record], parts: Parts, path: str = "model") -> Record:
    """The record that was packed, by the types that its class declares."""
    values: dict[str, Any] = {}
    for name, declared in get_type_hints(kind).items():
        place = f"{path}.{name}"
        if isinstance(declared, type) and is_dataclass(declared):
            values[name] = restore(declared, parts, place)
        elif declared is csr_array:
            *arrays, shape = (parts[f"{place}.{piece}"] for piece in _SPARSE)
            values[name] = csr_array(tuple(arrays), shape=tuple(shape))
        else:
            values[name] = orjson.loads(parts[place].tobytes()) if declared == list[str] else parts[place]
    return kind(**values)
