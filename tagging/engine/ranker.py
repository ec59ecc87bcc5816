"""A small network that turns a candidate's figures into the probability that an author would choose it."""

import os
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from scipy.special import expit

from common.errors import InputError
from tagging.engine.archive import Array

SHIPPED = Path(__file__).with_name("ranker.json")
_BATCH_ROWS = 2_048
_LEARNING_RATE = 0.01


def _own_weights(file: Path, inputs: list[str]) -> dict[str, Any]:
    try:
        stored = orjson.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"TAGVINE_RANKER: {file} cannot be read: {error}.") from error
    if not isinstance(stored, dict) or stored.get("inputs") != inputs:
        raise InputError(f"TAGVINE_RANKER: {file} has no weights for this version. Unset it, or make them again.")
    return stored


@dataclass(frozen=True)
class Ranker:
    """One layer of ReLU units beside a direct, linear path."""

    mean: Array
    scale: Array
    hidden: Array
    hidden_bias: Array
    output: Array
    direct: Array
    bias: Array

    @classmethod
    def shipped(cls) -> Ranker:
        """The weights that every site starts from. TAGVINE_RANKER may name another file of them."""
        stored = orjson.loads(SHIPPED.read_bytes())
        if own := os.environ.get("TAGVINE_RANKER"):
            stored = _own_weights(Path(own), stored["inputs"])
        return cls(*(np.array(stored[field.name], np.float32) for field in fields(cls)))

    def logits(self, figures: Array) -> Array:
        rows = (figures.reshape(-1, figures.shape[-1]) - self.mean) / self.scale
        return self._forward(rows)[1].reshape(figures.shape[:-1])

    def _forward(self, rows: Array) -> tuple[Array, Array]:
        units = rows @ self.hidden
        units += self.hidden_bias
        np.maximum(units, 0, out=units)
        return units, units @ self.output + rows @ self.direct + self.bias

    def _gradients(self, rows: Array, truth: Array) -> dict[str, Array]:
        """Of the mean log loss."""
        units, logits = self._forward(rows)
        errors = (expit(logits) - truth) / len(rows)
        back = (units > 0) * self.output
        back *= errors[:, None]
        return {
            "hidden": rows.T @ back,
            "hidden_bias": back.sum(axis=0),
            "output": errors @ units,
            "direct": errors @ rows,
            "bias": errors.sum(keepdims=True),
        }

    def fitted(self, figures: Array, truth: Array, anchor: Ranker, pull: float, steps: int) -> Ranker:
        """A copy trained by Adam on rows of figures, its weights pulled towards the anchor's."""
        order = np.random.default_rng(0).permutation(len(truth))
        rows, truth = (figures[order] - self.mean) / self.scale, truth[order].astype(np.float32)
        batches, ranker = -(-len(rows) // _BATCH_ROWS), self
        moments: dict[str, tuple[Array, Array]] = {}
        for step in range(1, steps + 1):
            batch = slice(step % batches * len(rows) // batches, (step % batches + 1) * len(rows) // batches)
            rate = _LEARNING_RATE * (1 - step / (steps + 1)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            moved = {}
            for name, gradient in ranker._gradients(rows[batch], truth[batch]).items():
                gradient += pull * (getattr(ranker, name) - getattr(anchor, name))
                first, second = moments.get(name, (0, 0))
                moments[name] = first, second = 0.9 * first + 0.1 * gradient, 0.99 * second + 0.01 * gradient**2
                moved[name] = getattr(ranker, name) - rate * first / (np.sqrt(second) + 1e-6)
            ranker = replace(ranker, **moved)
        return ranker

    def tuned(self, figures: Array, truth: Array) -> Ranker:
        """Adapted to one site. The fewer its rows, the closer it stays to these weights."""
        steps = min(max(8 * len(truth) // _BATCH_ROWS, 60), 240)
        return self.fitted(figures, truth, self, 0.0005 + 40 / len(truth), steps)
