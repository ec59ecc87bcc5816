"""Turning a file's choice answers into options, of which only some may be listed on the public form."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set

import numpy as np

from surveys.engine.columns import Column, answer_key, encode, is_missing
from surveys.engine.kinds import CHOICE_KINDS, Kind, answer_text
from surveys.engine.options import scale_steps, write_ins
from surveys.engine.options.edits import merge_orders
from surveys.engine.options.identity import Option, OptionIndex, list_parts
from surveys.engine.reading.survey import SurveyFile
from surveys.importing.own_exports import find_not_offered_columns
from surveys.models import ImportedFile, Question, Survey
from surveys.question_editing import MAX_OPTION_LENGTH, MAX_OPTIONS, has_enough_options
from surveys.question_sets import store_question_set

# With fewer answers, the absence of an option from a file is no evidence that it was not offered.
MIN_CONCLUSIVE_ANSWER_COUNT = 20
MAX_OPTION_RECORDS = 1_000


def store_options(
    survey: Survey, file: ImportedFile, read: SurveyFile, columns: Sequence[Column], new_rows: Sequence[int]
) -> tuple[list[Column], list[int]]:
    """Return `columns` with option ids in place of texts, and each row's question set id.

    Only `new_rows` can add options, so a deleted respondent's answer does not return as one.
    """
    questions = {question.key: question for question in survey.questions.all()}
    header_keys = {answer_key(heading.box_label) for heading in read.sheet.headings}
    typed_titles = {heading.title for heading in read.sheet.headings if heading.is_typed}
    typed_keys = {str(plan["question"]) for plan in file.columns if plan["title"] in typed_titles}
    option_ids: dict[str, list[int]] = {}
    encoded, indexes = [], {}
    for column in columns:
        question = questions[column.key]
        option_ids[column.key] = []
        if question.kind not in CHOICE_KINDS:
            encoded.append(column)
            continue
        new_answers = column.take(np.array(new_rows, int))
        _add_options(survey, file, question, new_answers, header_keys, is_typed=column.key in typed_keys)
        index = indexes[column.key] = question.build_option_index()
        option_ids[column.key] = _list_offered_ids(question, index, column, header_keys)
        encoded.append(column.map(index.encode_answer))  # type: ignore[arg-type]

    keys = {plan["title"]: str(plan["question"]) for plan in file.columns}
    not_offered = {keys[title]: one for title, one in find_not_offered_columns(read).items() if keys[title] in indexes}
    if not not_offered:
        return encoded, [store_question_set(survey.pk, option_ids).pk] * len(read.sheet)
    codes, patterns = encode(zip(*(column.answers() for column in not_offered.values()), strict=True))
    set_ids = []
    for cells in patterns:
        narrowed = {
            key: [id for id in option_ids[key] if f"; {indexes[key].by_id[id].text}; " not in f"; {cell}; "]
            for key, cell in zip(not_offered, map(answer_text, cells), strict=True)
        }
        set_ids.append(store_question_set(survey.pk, option_ids | narrowed).pk)
    return encoded, np.array(set_ids)[codes].tolist()


def _count_choices(column: Column) -> tuple[Counter[str], int]:
    """Return the respondent count for each answer key, and the number who answered."""
    counts: Counter[str] = Counter()
    answered_count = 0
    for level, row_count in zip(column.levels, column.counts().tolist(), strict=True):
        if row_count and not is_missing(level):
            answered_count += row_count
            counts.update(dict.fromkeys((answer_key(str(part)) for part in list_parts(level)), row_count))
    return counts, answered_count


def _has_box_columns(column: Column, header_keys: Set[str]) -> bool:
    """Whether the header names every option. A write-in may equal one heading by chance."""
    is_multiple = column.kind == Kind.MULTIPLE and bool(column.options)
    return is_multiple and all(answer_key(text) in header_keys for text in column.options)


def _list_offered_ids(question: Question, index: OptionIndex, column: Column, header_keys: Set[str]) -> list[int]:
    counts, answered_count = _count_choices(column)
    texts = [*column.options, *counts]
    if answered_count < MIN_CONCLUSIVE_ANSWER_COUNT and not _has_box_columns(column, header_keys):
        texts += question.options
    return [option.id for option in map(index.find_option, texts) if option]


def _list_candidates(question: Question, column: Column, counts: Counter[str]) -> Iterator[str]:
    yield from column.options
    if question.kind == Kind.SCALE:  # Answers off the scale are not among `column.options`.
        yield from (text for text in column.answered() if counts[answer_key(text)] >= write_ins.MIN_RESPONDENT_COUNT)


def _add_options(
    survey: Survey, file: ImportedFile, question: Question, column: Column, header_keys: Set[str], *, is_typed: bool
) -> None:
    """`is_typed` means that the header marks the column as typed, so that even a frequent answer is a write-in."""
    index, new_ids = question.build_option_index(), question.generate_option_ids()
    is_new = question.file_id == file.pk and not question.last_option_id
    is_live = survey.is_open and question.is_asked  # A live form changes only by hand.
    counts, answered_count = _count_choices(column)
    added: dict[str, Option] = {}
    public_keys, has_box_columns = set(), _has_box_columns(column, header_keys)
    for text in _list_candidates(question, column, counts):
        key = answer_key(text)
        is_stock = has_box_columns or (question.kind == Kind.SCALE and write_ins.is_standard_step(text))
        if key in added or index.find_option(text) or len(text) > MAX_OPTION_LENGTH or not (is_stock or counts[key]):
            continue
        added[key] = Option(next(new_ids), text, file_id=file.pk, is_quoted=not is_stock)
        is_widely_chosen = not is_typed and write_ins.is_widely_chosen(counts[key], answered_count)
        if (is_stock or is_widely_chosen) and len(text.splitlines()) == 1:
            public_keys.add(key)
    if not added or len(index.options) + len(added) > MAX_OPTION_RECORDS:
        return
    options = [*index.options, *added.values()]
    if question.kind == Kind.SCALE:
        options = _order_scale(index, list(added.values()), column, may_reorder=not is_live)
    listed = set(question.options)
    if not is_live:
        listed.update([option.text for key, option in added.items() if key in public_keys][: MAX_OPTIONS - len(listed)])
    question.options = [option.text for option in options if option.text in listed]
    question.set_options(options)
    if is_new:
        withheld_count = sum(count for key, count in counts.items() if key not in public_keys)
        lacks_step = question.kind == Kind.SCALE and any(not o.is_off_scale and o.text not in listed for o in options)
        is_complete = withheld_count <= write_ins.MAX_WITHHELD_SHARE * counts.total() and not lacks_step
        question.is_asked = is_complete and has_enough_options(question) and not survey.is_open
    question.save()


def _order_scale(index: OptionIndex, added: list[Option], column: Column, *, may_reorder: bool) -> list[Option]:
    """New steps join a scale only if the file's order has all its steps. Otherwise they are off the scale."""
    combined = OptionIndex([*index.options, *added])
    file_order = list(dict.fromkeys(option.text for option in map(combined.find_option, column.options) if option))
    steps = {option.text for option in index.options if not option.is_off_scale}
    is_ordered = column.kind == Kind.SCALE and may_reorder and steps <= set(file_order)
    non_responses = scale_steps.find_off_scale_texts(file_order)
    for option in added:
        option.is_off_scale = not is_ordered or option.text not in file_order or option.text in non_responses
    if not is_ordered or all(option.is_off_scale for option in added):
        return combined.options
    # The existing direction stays, even if the file lists the scale the other way round.
    old_steps = [option.text for option in index.options if option.text in steps]
    if len(old_steps) > 1 and [text for text in file_order if text in steps] == old_steps[::-1]:
        file_order.reverse()
    texts = merge_orders(list(index.by_text), file_order)
    options = [combined.by_text[text] for text in dict.fromkeys([*texts, *combined.by_text])]
    scale_steps.assign_values(options)
    return options
