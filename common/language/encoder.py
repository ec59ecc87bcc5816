"""The sentence encoder: text in, a unit vector of its meaning out.

TAGVINE_ENCODER names a model on the Hugging Face Hub, a folder, or `none`. Only `fetch` uses the network.
"""

import logging
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from common.arrays import unit_rows

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MAX_TOKENS = 128
MAX_CHARACTERS = 12 * MAX_TOKENS
_BATCH = 128
_MAX_ENTRIES = 32_000
_WORD = re.compile("[a-z]{3,}")
_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")

logger = logging.getLogger(__name__)


class EncoderError(Exception):
    """The encoder could not be fetched. Everything works without it, a little less well."""


class Encoder:
    """Safe to share between threads. Vectors are comparable only between encoders of one `name`."""

    def __init__(self, name: str, tokenizer: Path, network: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.name = name
        # It changes with anything that could change a vector, even under the same name.
        file_stats = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in (tokenizer, network)]
        self.fingerprint = repr([onnxruntime.__version__, MAX_TOKENS, _BATCH, file_stats])
        editable = Tokenizer.from_file(tokenizer)
        editable.truncation, editable.padding = Truncation(max_length=MAX_TOKENS), None
        self._tokenizer = editable.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self.dimensions = self._run([self._ids("")]).shape[1]

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row for each text, from its first `MAX_TOKENS` tokens."""
        # One at a time: a quantised network scales by the whole batch, so a vector would depend on its neighbours.
        return np.array([self._run([self._ids(text)]) for text in texts], np.float32).reshape(-1, self.dimensions)

    def encode_together(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Several times as fast as `encode` on short texts, but each vector depends a little on the others."""
        ids, vectors = list(map(self._ids, words)), np.zeros((len(words), self.dimensions), np.float32)
        lengths = np.array(list(map(len, ids)))
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for start in range(0, len(alike), _BATCH):
                rows = alike[start : start + _BATCH]
                vectors[rows] = self._run([ids[row] for row in rows])
        return vectors

    def common_words(self) -> list[str]:
        """The lower-case English words among the tokenizer's first entries, which are its commonest."""
        entries = range(min(self._tokenizer.get_vocab_size(), _MAX_ENTRIES))
        return [word for id_ in entries if _WORD.fullmatch(word := self._tokenizer.decode([id_]).strip())]

    def _ids(self, text: str) -> list[int]:
        opening = text[:MAX_CHARACTERS].encode(errors="replace").decode()  # the tokenizer refuses lone surrogates
        return self._tokenizer.encode(opening).ids

    def _run(self, texts: Sequence[list[int]]) -> NDArray[np.float32]:
        """The texts are of one length."""
        ids = np.array(texts, np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return unit_rows(self._session.run(None, {name: feed[name] for name in self._inputs})[0].mean(axis=1))


_loaded: dict[str, Encoder] = {}


def configured() -> str | None:
    """The model's name or folder; None when the encoder is turned off."""
    setting = os.environ.get("TAGVINE_ENCODER", "").strip() or DEFAULT_MODEL
    return None if setting.lower() == "none" else setting


def _is_folder(source: str) -> bool:
    return source.startswith((".", "~")) or Path(source).is_absolute() or Path(source).is_dir()


def _revision(source: str) -> str | None:
    return DEFAULT_REVISION if source == DEFAULT_MODEL else None


def _local_file(source: str, name: str) -> Path | None:
    if _is_folder(source):
        path = Path(source).expanduser() / name
        return path if path.is_file() else None
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(source, name, revision=_revision(source))
    return Path(cached) if isinstance(cached, str) else None


def _local_files(source: str) -> tuple[Path, Path] | None:
    tokenizer = _local_file(source, _TOKENIZER)
    network = next(filter(None, (_local_file(source, name) for name in _NETWORKS)), None)
    return (tokenizer, network) if tokenizer and network else None


def load() -> Encoder | None:
    """The process's one encoder, or None if it is turned off, not fetched yet, or unreadable."""
    source = configured()
    if source is None:
        return None
    if source not in _loaded:
        try:
            if files := _local_files(source):
                _loaded[source] = Encoder(f"{source}@{DEFAULT_REVISION[:8]}" if _revision(source) else source, *files)
        except Exception as error:  # onnxruntime's errors share no narrower base
            logger.warning("The sentence encoder %s cannot be read, so it is not used: %s", source, error)
    return _loaded.get(source)


def _download(source: str) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    hf_hub_download(source, _TOKENIZER, revision=_revision(source))
    for name in _NETWORKS:
        try:
            hf_hub_download(source, name, revision=_revision(source))
        except RemoteEntryNotFoundError:
            continue
        return


def fetch() -> None:
    """Download the encoder unless it is here already or turned off. Raises `EncoderError`, which names the cause."""
    source = configured()
    if source is None:
        return
    try:
        if not _is_folder(source) and not _local_files(source):
            _download(source)
        if not _local_files(source):
            raise FileNotFoundError(f"it needs {_TOKENIZER} and one of {', '.join(_NETWORKS)}")
    except Exception as error:  # the Hub's client passes on its HTTP library's errors as they are
        cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        raise EncoderError(
            f"Could not get the sentence encoder {source}: {cause}. Tagging goes on without it."
        ) from error


if __name__ == "__main__":
    try:
        fetch()
    except EncoderError as failure:
        print(failure, file=sys.stderr)
