import os
import subprocess
import sys

import numpy as np
import pytest

from common.language import encoder
from common.language.embedding_cache import load_word_embeddings


@pytest.fixture
def default_encoder(monkeypatch):
    monkeypatch.delenv("TAGVINE_ENCODER", raising=False)
    return encoder.load() or pytest.skip("the sentence encoder is not fetched: run python -m common.language.encoder")


def test_texts_of_like_meaning_get_close_vectors(default_encoder):
    car, automobile, soup = default_encoder.encode(["a fast car", "a quick automobile", "lentil soup"])
    assert car @ automobile > 0.6 > car @ soup


def test_a_vector_does_not_depend_on_its_batch(default_encoder):
    batch = default_encoder.encode(["rice", "word " * 100_000, "", "\ud800"])
    assert np.array_equal(batch[0], default_encoder.encode(["rice"])[0])
    assert np.allclose(np.linalg.norm(batch, axis=1), 1)
    assert default_encoder.encode([]).shape == (0, 384)


def test_word_embeddings_are_computed_once_and_a_bad_cache_is_harmless(default_encoder, monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path))
    words = ["rice", "salmon"]
    expected = default_encoder.encode_together(words)
    assert np.array_equal(load_word_embeddings(default_encoder, words), expected)
    (entry,) = tmp_path.glob("tagvine/*")
    entry.write_bytes(entry.read_bytes()[:-8])
    assert np.array_equal(load_word_embeddings(default_encoder, words), expected)
    assert len(load_word_embeddings(default_encoder, ["rice"])) == 1
    with monkeypatch.context() as patch:
        patch.setattr(default_encoder, "_run", lambda texts: pytest.fail("encoded again"))
        assert np.array_equal(load_word_embeddings(default_encoder, words), expected)
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(entry))  # no directory can be made in a file
    assert np.array_equal(load_word_embeddings(default_encoder, words), expected)


def test_none_turns_it_off(monkeypatch):
    monkeypatch.setenv("TAGVINE_ENCODER", "None")
    encoder.fetch()
    assert encoder.load() is None


def test_a_folder_can_hold_the_model(default_encoder, monkeypatch, tmp_path):
    for path, name in zip(encoder._local_files(encoder.DEFAULT_MODEL), ("tokenizer.json", "model.onnx"), strict=True):
        (tmp_path / name).symlink_to(path)
    monkeypatch.setenv("TAGVINE_ENCODER", str(tmp_path))
    assert np.array_equal(encoder.load().encode(["rice"]), default_encoder.encode(["rice"]))


def test_a_damaged_model_is_reported_and_left_out(monkeypatch, tmp_path, caplog):
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("{")
    monkeypatch.setenv("TAGVINE_ENCODER", str(tmp_path))
    assert encoder.load() is None
    assert "cannot be read" in caplog.text


def test_an_empty_folder_is_named_in_the_error(monkeypatch, tmp_path):
    monkeypatch.setenv("TAGVINE_ENCODER", str(tmp_path))
    with pytest.raises(encoder.EncoderError, match=r"needs tokenizer\.json"):
        encoder.fetch()


def test_set_up_goes_on_when_the_model_cannot_be_fetched(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "TAGVINE_ENCODER": ""}
    command = [sys.executable, "-m", "common.language.encoder"]
    result = subprocess.run(command, env=os.environ | offline, capture_output=True, text=True, check=True)
    assert "Could not get the sentence encoder" in result.stderr
    assert "Traceback" not in result.stderr
