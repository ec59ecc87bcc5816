"""A survey's answers as one run's settings see them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from common.errors import InputError
from surveys.engine.clustering.segmenter import METHODS, Segmenter
from surveys.engine.clustering.ward import Tree
from surveys.engine.columns import Floats, Ints, answer_key
from surveys.engine.explaining.pictures import respondent_map, timeline
from surveys.engine.explaining.profiles import describe, typical_rows
from surveys.engine.features import Feature, Form, features_of, respondent_weights
from surveys.engine.kinds import CHOICE_KINDS, CLUSTERED_KINDS, Kind, answer_text
from surveys.engine.matching import Meanings
from surveys.engine.question_column import QuestionColumn
from surveys.engine.reading.numbers import parse_numbers
from surveys.meanings import load_meanings
from surveys.models import Survey
from surveys.segmenting.filters import decode_filters
from surveys.segmenting.runs import Settings
from surveys.stored import Answers, load_answers


@dataclass(frozen=True)
class Study:
    answers: Answers
    settings: Settings
    meanings: Meanings | None

    @classmethod
    def of(cls, survey: Survey, stored_settings: dict[str, Any]) -> Study:
        settings = Settings(**stored_settings)
        also = {settings.respondent_weight, *(rule["question"] for rule in settings.filters)}
        questions = [question for question in survey.questions.all() if question.can_segment or question.pk in also]
        settings = replace(settings, filters=decode_filters(settings.filters, questions))
        has_words = any(question.kind == Kind.WORD for question in questions)
        return cls(load_answers(survey, questions), settings, load_meanings(survey.taxonomy) if has_words else None)

    def only(self, rows: np.ndarray) -> Study:
        if not rows.any():
            raise InputError(_("No respondent is left to segment. Check the filter."))
        return replace(self, answers=self.answers.take(rows))

    def passes_filter(self) -> np.ndarray:
        days, passes = self.answers.days, np.ones(len(self.answers.ids), bool)
        if self.settings.since:
            passes &= days >= np.datetime64(self.settings.since)
        if self.settings.until:
            passes &= days <= np.datetime64(self.settings.until)
        for rule in self.settings.filters:
            if column := self._column(rule["question"]):
                passes &= _obeys(column, rule)[column.codes]
        return passes

    @cached_property
    def weights(self) -> Floats:
        column = self._column(self.settings.respondent_weight)
        return respondent_weights(column) if column else np.ones(len(self.answers.ids))

    @cached_property
    def described(self) -> list[Feature]:
        """Profiles also report the questions that were given no weight."""
        weighing = self._column(self.settings.respondent_weight)
        columns = [
            column for column in self.answers.columns if column.kind in CLUSTERED_KINDS and column is not weighing
        ]
        return [f for c in columns for f in features_of(c, self.meanings, self.settings.weights.get(c.key, 1))]

    @property
    def features(self) -> list[Feature]:
        return [feature for feature in self.described if feature.weight]

    def segmenter(self, tree: Tree | None = None) -> Segmenter:
        return METHODS[self.settings.method](self.features, self.weights, self.settings.seed, tree)

    def describe(self, labels: Ints, k: int) -> dict[str, Any]:
        profile = describe(self.described, labels, self.weights, k)
        titles = {column.key: column.title for column in self.answers.columns}
        for question in profile["questions"]:
            question.update(title=titles[question["key"]], weight=self.settings.weights.get(question["key"], 1))
        return profile

    def profile(self, segmenter: Segmenter, labels: Ints, k: int) -> dict[str, Any]:
        """All that the dashboard shows but the tree, so that opening it reads no answers."""
        profile = self.describe(labels, k)
        for segment, rows in zip(profile["segments"], typical_rows(segmenter.design, labels, k), strict=True):
            segment["typical"] = self.answers.ids[rows].tolist()
        return profile | {
            "map": respondent_map(segmenter.space, labels, k, self.settings.seed),
            "timeline": timeline(self.answers.days, labels, self.weights, k),
            "uses_ontology": any(feature.form == Form.WORD for feature in self.features),
        }

    def _column(self, question: int | None) -> QuestionColumn | None:
        return next((column for column in self.answers.columns if column.key == str(question)), None)


def _obeys(column: QuestionColumn, rule: dict[str, Any]) -> np.ndarray:
    """For each of the column's levels, whether the filter lets it through."""
    obeys = np.ones(len(column.levels), bool)
    if rule.get("answers") or "option_ids" in rule:
        # Options match exactly, because two of them may differ only in letter case.
        options = set(column.options) if column.kind in CHOICE_KINDS else set()

        def compute_keys(texts: Iterable[str]) -> set[tuple[bool, str]]:
            return {(True, text) if text in options else (False, answer_key(text)) for text in texts}

        expected = compute_keys(rule["answers"])
        given = ([level] if isinstance(level, str) else level for level in column.levels)
        obeys &= np.array([not expected.isdisjoint(compute_keys(answers)) for answers in given], bool)
    for bound, compare in (("minimum", np.greater_equal), ("maximum", np.less_equal)):
        if rule.get(bound) is not None:
            obeys &= compare(_compute_level_values(column), rule[bound])
    return obeys


def _compute_level_values(column: QuestionColumn) -> Floats:
    """A numeric scale uses its stored values, which a correction does not change."""
    if column.steps and all(step.value is not None for step in column.steps):
        values = {step.text: step.value for step in column.steps}
        return np.array([values.get(answer_text(level), np.nan) for level in column.levels], float)
    return parse_numbers(list(map(answer_text, column.levels))).values
