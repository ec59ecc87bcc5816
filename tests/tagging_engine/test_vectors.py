import numpy as np
import pytest

from tagging.engine.vectors import contrasts


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


@pytest.mark.parametrize("seed", range(5))
def test_contrasts_drop_what_labels_share_and_keep_what_each_has_alone(seed):
    parts = unit(np.random.default_rng(seed).normal(size=(13, 384)))
    shared, subjects = parts[0], parts[1:]
    labels = unit(shared + 0.8 * subjects)
    assert np.abs(contrasts(labels) @ shared).max() < 0.3 < 0.7 < (labels @ shared).min()
    assert np.diag(contrasts(labels) @ subjects.T).min() > 0.85 > np.diag(labels @ subjects.T).max()


def test_a_label_that_the_encoder_cannot_read_stays_blank_and_changes_no_other():
    labels = unit(np.random.default_rng(0).normal(size=(4, 16)))
    with_blank = contrasts(np.vstack([labels, np.zeros(16, np.float32)]))
    assert not with_blank[-1].any()
    assert with_blank[:-1] == pytest.approx(contrasts(labels), abs=1e-6)
    assert contrasts(labels[:1]) == pytest.approx(labels[:1], abs=1e-6)
