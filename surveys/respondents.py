"""Reading and searching respondents' answers as text."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import QuerySet

from common.language.normalise import fold
from common.prepared import id_list
from surveys.engine.kinds import CHOICE_KINDS, Answer, Kind
from surveys.engine.options.identity import OptionIndex, list_parts
from surveys.models import Question, Respondent, Survey

# Part of a phone number or an id is worth searching for from this many digits.
MIN_PARTIAL_DIGITS = 4


class AnswerDecoder:
    def __init__(self, questions: Iterable[Question]) -> None:
        self._indexes = {question.key: question.build_option_index() for question in questions}

    def decode_answers(self, answers: Mapping[str, Any]) -> dict[str, Answer]:
        """Return `Respondent.answers` with each option under its current text."""
        no_options = OptionIndex([])
        return {key: self._indexes.get(key, no_options).decode_answer(answer) for key, answer in answers.items()}


def search_respondents(survey: Survey, query: str) -> QuerySet[Respondent]:
    """Return the respondents with `query` in an answer, in any letter case or Unicode form."""
    import numpy as np

    from surveys.stored import load_answers

    if not (key := fold(query)):
        return survey.respondents.all()
    answers = load_answers(survey, survey.questions.all(), verbatim=True)
    is_match = np.zeros(len(answers.ids), bool)
    for column in answers.columns:
        pattern = _compile_pattern(key, column.kind)
        level_matches = [
            any(key in (text := fold_quickly(str(part))) and pattern.search(text) for part in list_parts(level))
            for level in column.levels
        ]
        is_match |= np.array(level_matches, bool)[column.codes]
    return survey.respondents.filter(pk__in=id_list(answers.ids[is_match].tolist()))


def fold_quickly(text: str) -> str:
    return " ".join(text.lower().split()) if text.isascii() else fold(text)


def _compile_pattern(key: str, kind: Kind | None) -> re.Pattern[str]:
    """ "4" does not match 14, 4.5 or a date, and in an option "male" does not match "Female"."""
    pattern = re.escape(key)
    if kind == Kind.TIMESTAMP and key.isdigit():
        return re.compile(rf"^(?=\d{{4}}){pattern}\b")
    is_identifier = kind in (Kind.CONTACT, Kind.ID, Kind.TEXT) and sum(map(str.isdigit, key)) >= MIN_PARTIAL_DIGITS
    if key[0].isdigit() and not is_identifier:
        pattern = rf"(?<![a-z\d])(?<!\d[.,])(?<!^-){pattern}"
    elif kind in CHOICE_KINDS and re.match("[a-z]", key):
        pattern = rf"(?<![a-zà-ÿ]){pattern}"
    if key[-1].isdigit() and not is_identifier:
        pattern += r"(?![.,]?\d)" if kind != Kind.ID else r"(?![a-z\d])"
    return re.compile(pattern)
