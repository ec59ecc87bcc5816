"""Stored respondents as the engine's columns, and arrays as bytes for the database."""

import io
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

import numpy as np
import orjson
from django.db.models import Func, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from common.prepared import Prepared
from ontology_admin.bulk import chunks
from surveys.engine.columns import Coder, Ints, is_missing
from surveys.engine.kinds import CHOICE_KINDS, Kind, answer_text
from surveys.engine.question_column import QuestionColumn, build_exposure
from surveys.models import Question, Survey

CHUNK_ROWS = 2_000


@dataclass(frozen=True)
class Answers:
    """In order of id. A column's key is its question's, and `times` are in the site's time zone."""

    ids: Ints
    times: np.ndarray
    columns: list[QuestionColumn]

    def take(self, rows: np.ndarray) -> Answers:
        return Answers(self.ids[rows], self.times[rows], [column.take(rows) for column in self.columns])

    @property
    def days(self) -> np.ndarray:
        return self.times.astype("M8[D]")


def load_answers(survey: Survey, questions: Iterable[Question], *, verbatim: bool = False) -> Answers:
    """With `verbatim`, an answer stored as text is not replaced by the text of the option that it matches."""
    coders: dict[Question, Coder[Any]] = {question: Coder() for question in questions}
    set_coder: Coder[int | None] = Coder()
    # Read as text: Django's own conversions would take most of the time.
    rows = survey.respondents.order_by("pk").values_list(
        "pk", Cast("answered_at", TextField()), Cast("answers", TextField()), "question_set"
    )
    ids: list[int] = []
    times = [np.empty(0, "M8[s]")]
    for chunk in chunks(rows.iterator(CHUNK_ROWS), CHUNK_ROWS):
        ids += [row[0] for row in chunk]
        times.append(np.array([row[1][:19] for row in chunk], "M8[s]"))
        set_coder.add([row[3] for row in chunk])
        answers = [orjson.loads(row[2]) for row in chunk]
        for question, coder in coders.items():
            key = question.key
            coder.add([tuple(given) if type(given := own.get(key, "")) is list else given for own in answers])
    groups, set_ids = set_coder.finish()
    sets_by_id = dict(survey.question_sets.values_list("pk", "option_ids")) if coders and any(set_ids) else {}
    question_sets = [sets_by_id.get(set_id or 0) for set_id in set_ids]
    columns = [
        _build_column(question, coder, groups, question_sets, verbatim=verbatim) for question, coder in coders.items()
    ]
    return Answers(np.array(ids, np.int64), _local(np.concatenate(times)), columns)


def _build_column(
    question: Question,
    coder: Coder[Any],
    groups: Ints,
    question_sets: list[dict[str, list[int]] | None],
    *,
    verbatim: bool,
) -> QuestionColumn:
    index, is_choice = question.build_option_index(), question.kind in CHOICE_KINDS
    column = QuestionColumn(question.key, question.title, *coder.finish(), Kind(question.kind), list(index.by_text))
    if index.options and is_choice and not verbatim:
        column = column.map_answers(lambda answer: index.decode_answer(index.encode_answer(answer)))
    elif index.options or question.last_option_id:
        column = column.map_answers(index.decode_answer)
    is_asked = [question_set is None or question.key in question_set for question_set in question_sets]
    offered = [
        None if question_set is None else set(index.decode_answer(question_set.get(question.key, [])))
        for question_set in question_sets
    ]
    steps = []
    if question.kind == Kind.SCALE:
        # A step that has left the form stays on the scale for as long as an answer has it.
        in_use = {*question.options, *map(answer_text, column.levels)}
        steps = [option for option in index.options if not option.is_off_scale and option.text in in_use]
    return replace(column, steps=steps, exposure=build_exposure(column, groups, is_asked, offered))


class TextAnswer(Func):
    """A respondent's answer to one question, unless it is a list of options."""

    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        path = f"""answers, '$."{self.extra["question"]:d}"'"""
        return f"CASE json_type({path}) WHEN 'text' THEN json_extract({path}) END", []

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        key = f"'{self.extra['question']:d}'"
        return f"CASE jsonb_typeof(answers -> {key}) WHEN 'string' THEN answers ->> {key} END", []


class StoredAnswerJSON(Func):
    """A respondent's stored answer to one question, as JSON text."""

    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return f"""json_quote(json_extract(answers, '$."{self.extra["question"]:d}"'))""", []

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return f"(answers -> '{self.extra['question']:d}')::text", []


def count_texts(survey: Survey, questions: Iterable[Question]) -> list[dict[str, int]]:
    """What `Column.answered` gives for each question, without reading the other answers."""
    wanted = [TextAnswer(question=question.pk) for question in questions]
    columns = Prepared(survey.respondents.order_by("pk").values_list(*wanted)).lists() if wanted else []
    return [{text: n for text, n in Counter(texts).items() if text and not is_missing(text)} for texts in columns]


def _local(times: np.ndarray) -> np.ndarray:
    hours, hour_of = np.unique(times.astype("M8[h]"), return_inverse=True)
    zone = timezone.get_current_timezone()
    offsets = [zone.fromutc(hour.replace(tzinfo=zone)).utcoffset() or timedelta() for hour in hours.tolist()]
    local: np.ndarray = times + np.array(offsets, "m8[s]")[hour_of]
    return local


def pack(ids: Ints, **arrays: np.ndarray) -> bytes:
    """Arrays about the respondents with these ids. The steps between ids take next to no room."""
    stream = io.BytesIO()
    np.savez_compressed(stream, allow_pickle=False, steps=np.diff(ids, prepend=0), **arrays)
    return stream.getvalue()


def unpack(content: bytes | memoryview) -> dict[str, np.ndarray]:
    arrays = dict(np.load(io.BytesIO(content), allow_pickle=False))
    return {"ids": arrays.pop("steps").cumsum(), **arrays}


def look_up(ids: Ints, packed: dict[str, np.ndarray], name: str) -> Ints:
    """Each respondent's value in a packed array, or -1 for those who are not in it."""
    places = np.searchsorted(packed["ids"], ids).clip(max=len(packed["ids"]) - 1)
    return np.where(packed["ids"][places] == ids, packed[name][places].astype(np.int64), -1)
