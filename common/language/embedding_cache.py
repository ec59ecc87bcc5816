"""Word embeddings that depend only on the encoder, stored in the Hugging Face cache for every process to reuse."""

import hashlib
import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from common.errors import InputError
from common.language.encoder import Encoder
from common.output import replacing

logger = logging.getLogger(__name__)


def load_word_embeddings(encoder: Encoder, words: Sequence[str]) -> NDArray[np.float32]:
    """Return `encoder.encode_together(words)`, from the cache if a readable entry exists."""
    path = _get_cache_path(encoder, words)
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(path))
    embeddings = encoder.encode_together(words)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            np.save(stream, embeddings)
    except (OSError, InputError) as error:
        logger.warning("Word embeddings were not cached: %s", error)
    return embeddings


def _get_cache_path(encoder: Encoder, words: Sequence[str]) -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    key = hashlib.sha256(json.dumps([encoder.fingerprint, words]).encode()).hexdigest()
    return Path(HF_ASSETS_CACHE, "tagvine", f"{key}.npy")
