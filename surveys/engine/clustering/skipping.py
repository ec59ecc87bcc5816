"""Blanks that say something: whole sections that a questionnaire's routing let some people skip."""

from collections.abc import Sequence

import numpy as np

from surveys.engine.clustering.space import sample_rows
from surveys.engine.columns import Ints
from surveys.engine.features import Feature, Form

LEAST_SHARE = 0.1
LEAST_OVERLAP = 0.9
LEAST_QUESTIONS = 3
SAMPLE_ROWS = 5_000


def skipped_sections(features: Sequence[Feature]) -> list[Feature]:
    """A feature, skipped or not, for each set of questions that the same people left blank.

    Without it, those who skipped a section would fit in as well with anyone who answered it.
    """
    rows = sample_rows(len(features[0].codes), SAMPLE_ROWS, seed=0)
    sections: list[tuple[np.ndarray, list[Feature]]] = []
    # The option that was offered to most respondents represents a multiple choice.
    by_question = {feature.key: feature for feature in features}
    for feature in features:
        if feature.exposure and (feature.codes >= 0).sum() > (by_question[feature.key].codes >= 0).sum():
            by_question[feature.key] = feature
    for feature in by_question.values():
        blank = _classify_skips(feature)[rows] > 0
        if not LEAST_SHARE <= blank.mean() <= 1 - LEAST_SHARE:
            continue
        alike = (own for other, own in sections if (blank & other).sum() >= LEAST_OVERLAP * (blank | other).sum())
        if section := next(alike, None):
            section.append(feature)
        else:
            sections.append((blank, [feature]))
    skips = [_skipped(section) for _, section in sections if len(section) >= LEAST_QUESTIONS]
    return [skip for skip in skips if skip.varies()]


def _classify_skips(feature: Feature) -> Ints:
    """Return 1 for a skip, 0 for an answer, and -1 for a respondent who was not asked."""
    codes = (feature.codes < 0).astype(np.int8)
    if feature.exposure:
        is_asked = feature.exposure.get_offered_rows(feature.labels[1]) if feature.form == Form.OPTION else None
        codes[~(feature.exposure.get_asked_rows() if is_asked is None else is_asked)] = -1
    return codes


def _skipped(section: list[Feature]) -> Feature:
    codes = _classify_skips(section[0])
    return Feature("", Form.CATEGORY, codes, ["answered", "skipped"], weight=sum(f.weight for f in section) ** 0.5)
