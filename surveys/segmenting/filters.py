"""A run's filters name options by id, so that they outlast a correction. Forms and the API name them by text."""

from collections.abc import Iterable
from typing import Any

from surveys.models import Question


def encode_filter(rule: dict[str, Any], question: Question) -> dict[str, Any]:
    index = question.build_option_index()
    options = {text: index.find_option(text) for text in rule.get("answers", [])}
    if ids := [option.id for option in options.values() if option]:
        return rule | {"option_ids": ids, "answers": [text for text, option in options.items() if option is None]}
    return rule


def decode_filters(rules: Iterable[dict[str, Any]], questions: Iterable[Question]) -> list[dict[str, Any]]:
    """Return `rules` with every chosen option in `answers`, under its current text."""
    by_id = {question.pk: question for question in questions}
    decoded = []
    for rule in rules:
        if (question := by_id.get(rule["question"])) and ("option_ids" in rule or rule.get("answers")):
            index = question.build_option_index()
            parts = index.encode_answer([*rule.get("option_ids", []), *rule.get("answers", [])])
            decoded.append(rule | {"answers": list(index.decode_answer(parts))})
        else:
            decoded.append(rule)
    return decoded
