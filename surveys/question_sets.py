"""Recording which questions and options were put to a respondent."""

import hashlib
from collections.abc import Iterable, Mapping

import orjson

from surveys.models import Question, QuestionSet, Respondent


def store_question_set(survey_id: int, option_ids: Mapping[str, Iterable[int]]) -> QuestionSet:
    content = {key: sorted(set(ids)) for key, ids in option_ids.items()}
    digest = hashlib.blake2b(orjson.dumps(content, option=orjson.OPT_SORT_KEYS), digest_size=16).hexdigest()
    return QuestionSet.objects.get_or_create(survey_id=survey_id, digest=digest, defaults={"option_ids": content})[0]


def freeze_question_sets(survey_id: int) -> None:
    """Give the current questions to respondents who have no set. Call it before adding a question or an option."""
    respondents = Respondent.objects.filter(survey=survey_id, question_set=None)
    if respondents.exists():
        questions = Question.objects.filter(survey=survey_id)
        option_ids = {question.key: [option.id for option in question.get_options()] for question in questions}
        respondents.update(question_set=store_question_set(survey_id, option_ids))
