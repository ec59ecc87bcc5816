import pytest

from common.language import encoder


@pytest.fixture(autouse=True)
def no_encoder(monkeypatch):
    monkeypatch.setenv("TAGVINE_ENCODER", "none")


@pytest.fixture
def with_encoder(no_encoder, monkeypatch):
    monkeypatch.delenv("TAGVINE_ENCODER")
    return encoder.load() or pytest.skip("the sentence encoder is not fetched: run python -m common.language.encoder")
