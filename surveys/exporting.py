"""Respondents with their answers and segment, as a file to download."""

import io
import math
import tempfile
from collections import Counter
from collections.abc import Iterator
from typing import IO

import numpy as np
from django.http import FileResponse
from django.utils.translation import gettext as _

from common.errors import InputError
from common.slugs import slugify
from common.tables import write_csv, write_xlsx
from common.tables.writing import Cell
from surveys.engine.columns import Column
from surveys.engine.kinds import NOT_OFFERED_SUFFIX, Kind, answer_text
from surveys.engine.options.identity import list_parts
from surveys.engine.options.write_ins import MIN_RESPONDENT_COUNT
from surveys.engine.question_column import QuestionColumn
from surveys.engine.reading.headers import OWN_FIRST, OWN_LAST
from surveys.engine.reading.numbers import parse_numbers
from surveys.models import Cut, Question, Survey
from surveys.stored import load_answers, look_up, unpack

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
CHUNK_ROWS = 10_000
# A workbook is written while the request waits, and takes about seven times as long as a CSV file.
MAX_XLSX_CELLS = 5_000_000
ADDED_COLUMNS = len(OWN_FIRST + OWN_LAST)


def export_response(survey: Survey, cut: Cut | None, extension: str) -> FileResponse:
    if extension == "xlsx" and survey.respondents.count() * (survey.questions.count() + ADDED_COLUMNS) > MAX_XLSX_CELLS:
        raise InputError(_("This survey is too large for xlsx. Export CSV instead."))
    stream: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    if extension == "xlsx":
        write_xlsx(stream, _rows(survey, cut))
    else:
        write_csv(text := io.TextIOWrapper(stream, encoding="utf-8-sig", newline=""), _rows(survey, cut))
        text.detach()
    stream.seek(0)
    name = f"{slugify(survey.title) or 'survey'}.{extension}"
    return FileResponse(stream, as_attachment=True, filename=name, content_type=CONTENT_TYPES[extension])


def _rows(survey: Survey, cut: Cut | None) -> Iterator[tuple[Cell, ...]]:
    """Those whom the cut does not hold, such as later respondents, have a blank segment."""
    answers = load_answers(survey, questions := list(survey.questions.all()), verbatim=True)
    labels = look_up(answers.ids, unpack(cut.members), "labels") if cut else np.full(len(answers.ids), -1)
    names = [*(cut.names if cut else []), ""]
    exported = [
        one
        for question, column in zip(questions, answers.columns, strict=True)
        for one in (column, *_list_not_offered(question, column))
    ]
    columns = [(column.codes, _cells(column)) for column in exported]
    columns += [(labels, [*range(1, len(names)), ""]), (labels, names)]
    yield *OWN_FIRST, *(column.title for column in exported), *OWN_LAST
    for start in range(0, len(labels), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        times = [time.replace("T", " ") for time in answers.times[rows].astype(str).tolist()]
        cells = (map(levels.__getitem__, codes[rows].tolist()) for codes, levels in columns)
        yield from zip(answers.ids[rows].tolist(), times, *cells, strict=True)


def _list_not_offered(question: Question, column: QuestionColumn) -> list[Column]:
    """Return a column that tells an unticked option from one that was not offered, if the question needs one."""
    if column.kind != Kind.MULTIPLE or (exposure := column.exposure) is None:
        return []
    counts: Counter[str] = Counter()
    for level, row_count in zip(column.levels, column.counts().tolist(), strict=True):
        counts.update(dict.fromkeys(map(str, list_parts(level)), row_count))
    # One respondent's write-in does not belong in other respondents' rows.
    texts = [
        option.text
        for option in question.get_options()
        if option.text in exposure.is_offered
        and (
            option.text in question.options or counts[option.text] >= (MIN_RESPONDENT_COUNT if option.is_quoted else 1)
        )
    ]
    levels = [
        tuple(text for text in texts if is_asked and not exposure.is_offered[text][group])
        for group, is_asked in enumerate(exposure.is_asked)
    ]
    return [Column("", column.title + NOT_OFFERED_SUFFIX, exposure.groups, levels)] if texts else []


def _cells(column: Column) -> list[Cell]:
    """Numbers go as numbers, so that a spreadsheet can sum them."""
    texts = list(map(answer_text, column.levels))
    if column.kind not in (Kind.NUMBER, Kind.SCALE):
        return list(texts)
    numbers = parse_numbers(texts).values.tolist()
    return [
        text if math.isnan(number) or not text[-1].isdigit() else int(number) if number.is_integer() else number
        for text, number in zip(texts, numbers, strict=True)
    ]
