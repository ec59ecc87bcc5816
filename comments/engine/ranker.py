"""A small network that says how likely a word is to be in a post's tags, and in its title."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from common.errors import InputError

SHIPPED_WEIGHTS = Path(__file__).with_name("weights.json")
# Uploaders tag poorly, so a word that would be in the title counts too.
TITLE_WEIGHT = 0.3


@dataclass(frozen=True)
class Ranker:
    names: list[str]
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def score(self, names: list[str], rows: np.ndarray) -> np.ndarray:
        if names != self.names:
            raise InputError("The miner's weights were made for another version. Run train_miner again.")
        logits = np.maximum(rows @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias
        return 1 / (1 + np.exp(-logits.clip(-30, 30))) @ np.array([1 - TITLE_WEIGHT, TITLE_WEIGHT])

    def save(self, path: Path) -> None:
        arrays = {name: value.astype(float).round(4).tolist() for name, value in vars(self).items() if name != "names"}
        path.write_text(json.dumps({"names": self.names, **arrays}, separators=(",", ":")) + "\n")


@cache
def load_ranker(path: Path = SHIPPED_WEIGHTS) -> Ranker:
    try:
        saved = json.loads(path.read_bytes())
        return Ranker(saved.pop("names"), **{name: np.array(value, np.float32) for name, value in saved.items()})
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: these are not weights that train_miner wrote ({error}).") from error
