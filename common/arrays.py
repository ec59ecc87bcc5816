"""Array arithmetic that several engines share."""

import numpy as np


def unit_rows(rows: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1. A blank row stays blank."""
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
