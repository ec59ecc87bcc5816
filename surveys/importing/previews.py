"""Reading an upload with the analyst's choices, and describing the result as the fields of an `ImportedFile`.

`ImportedFile.read_options` holds each of `FILE_OPTIONS` that was chosen, and:

- `version`, which counts the changes to the preview. A file that 0.3.0 previewed has none.
- `kinds`, `scale_orders`, `keep_codes` and `separate_columns`, with which the import job repeats the preview's reading.
- `corrections` by column title, and `ambiguities`, until the import is confirmed.
"""

import shutil
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, Any

from django.utils.translation import gettext as _

from common.errors import AmbiguousInputError
from surveys.engine.columns import Column, answer_key, is_missing
from surveys.engine.kinds import Kind, answer_text
from surveys.engine.reading.boxes import BOX_SEPARATOR
from surveys.engine.reading.normalising import validate_number_column
from surveys.engine.reading.options import FILE_OPTIONS, SCALE_ORDER, Ambiguity, ReadOptions
from surveys.engine.reading.survey import SurveyFile, read_survey
from surveys.importing.own_exports import find_not_offered_columns, rows_from_here
from surveys.importing.uploads import SKIP
from surveys.meanings import load_meanings
from surveys.models import Question, Survey
from surveys.questionnaires import check_room

EXAMPLES = 4
Corrections = Mapping[str, Mapping[str, Any]]


def read_upload(
    survey: Survey, stream: IO[bytes], name: str, kinds: Mapping[str, Kind], options: ReadOptions
) -> SurveyFile:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, name)  # The name says whether it is gzipped, and appears in messages.
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return read_survey(path, load_meanings(survey.taxonomy), kinds, options)


def match_questions(survey: Survey, corrections: Corrections) -> dict[str, Question]:
    """The question that a column adds to, by the answer key of the column's title."""
    questions = {question.pk: question for question in survey.questions.all()}
    matches = {answer_key(q.title): q for q in questions.values()}
    matches |= {q.heading: q for q in questions.values() if q.heading}
    for title, correction in corrections.items():
        if correction.get("question") in questions:
            matches[answer_key(title)] = questions[correction["question"]]
        elif "question" in correction:
            matches.pop(answer_key(title), None)
    return matches


def build_preview(
    survey: Survey, stream: IO[bytes], name: str, choices: Mapping[str, str], corrections: Corrections
) -> dict[str, Any]:
    """The model fields of a preview. Raises `AmbiguousInputError` if the encoding or sheet must be chosen first."""
    matches = match_questions(survey, corrections)
    by_key = {answer_key(title): correction for title, correction in corrections.items()}
    corrected_kinds = {key: Kind(one["kind"]) for key, one in by_key.items() if one.get("kind", SKIP) != SKIP}
    kinds = corrected_kinds | {key: Kind(question.kind) for key, question in matches.items()}
    options = replace(
        build_read_options(choices),
        scale_orders={key: one[SCALE_ORDER] for key, one in by_key.items() if one.get(SCALE_ORDER)},
        known_scales={key: q.build_option_index() for key, q in matches.items() if q.kind == Kind.SCALE},
        keep_codes={key for key, one in by_key.items() if one.get("keep_codes")},
        separate_columns=set(kinds),
    )
    read = read_upload(survey, stream, name, kinds, options)
    keyed = {answer_key(column.title): column for column in read.columns}
    for key, question in _match_by_boxes(read, matches, by_key.keys()).items():
        matches[key] = question
        corrections = {**corrections, keyed[key].title: {"question": question.pk}}
    added = read.sheet.added_titles | {column.title for column in find_not_offered_columns(read).values()}
    plans = []
    for key, column in keyed.items():
        plan = _describe_column(column, matches.get(key), by_key.get(key, {}), is_added=column.title in added)
        plans.append(plan | {"missing_codes": list(read.missing_codes.get(column.title, ()))})
        if key in corrected_kinds and key not in matches and plan["kind"] == Kind.NUMBER:
            validate_number_column(column)
    skipped = {plan["title"] for plan in plans if plan["kind"] == SKIP}
    notes = list(read.sheet.notes)
    check_room(survey, sum(plan["question"] is None and plan["title"] not in added for plan in plans))
    # A date column gives respondents their time even if it is not imported.
    ambiguities = [one for one in read.ambiguities if one.column not in skipped or one.option == "date_order"]
    if added and (row_count := sum(rows_from_here(survey, read))):
        notes.append(_("Rows that came from this survey are left as they are: %(rows)d.") % {"rows": row_count})
        if row_count == len(read.sheet):
            ambiguities = [one for one in ambiguities if one.value]
    return {
        "tool": read.sheet.tool,
        "rows": len(read.sheet),
        "question_count": read.questions,
        "notes": notes,
        "columns": plans,
        "read_options": {
            **choices,
            "kinds": {key: column.kind for key, column in keyed.items() if column.title in skipped},
            "scale_orders": {
                key: list(column.options)
                for key, column in keyed.items()
                if column.kind == Kind.SCALE and column.title not in skipped
            },
            "keep_codes": sorted(options.keep_codes),
            "separate_columns": sorted(kinds.keys() & keyed.keys()),
            "corrections": {title: dict(one) for title, one in corrections.items() if answer_key(title) in keyed},
            "ambiguities": _group_ambiguities(ambiguities),
        },
    }


def build_unread_preview(error: AmbiguousInputError, choices: Mapping[str, str]) -> dict[str, Any]:
    """The model fields of a preview that has only a question, as the file cannot be read without its answer."""
    other_choices = {option: value for option, value in choices.items() if option != error.option}
    ambiguities = _group_ambiguities([Ambiguity(error.option, str(error), error.choices)])
    read_options = {**other_choices, "ambiguities": ambiguities}
    return {"tool": "", "rows": 0, "question_count": 0, "notes": [], "columns": [], "read_options": read_options}


def build_read_options(stored: Mapping[str, Any]) -> ReadOptions:
    names = (*FILE_OPTIONS, "scale_orders", "keep_codes", "separate_columns")
    return ReadOptions(**{name: stored[name] for name in names if name in stored})


def _match_by_boxes(
    read: SurveyFile, matches: Mapping[str, Question], corrected_keys: Collection[str]
) -> dict[str, Question]:
    """A multiple choice that is named after its boxes has another title in a wave where other boxes were ticked."""
    keyed = {answer_key(column.title): column for column in read.columns}
    taken = {matches[key] for key in keyed.keys() & matches.keys()}
    unmatched = {
        question: set(question.heading.split(BOX_SEPARATOR))
        for question in matches.values()
        if question.kind == Kind.MULTIPLE and question.heading and question not in taken
    }
    box_matches = {}
    for key, column in keyed.items():
        if column.kind != Kind.MULTIPLE or key in matches or key in corrected_keys:
            continue
        boxes = set(key.split(BOX_SEPARATOR))
        for question, known_boxes in unmatched.items():
            if 2 * len(boxes & known_boxes) >= len(boxes | known_boxes):
                box_matches[key] = question
                del unmatched[question]
                break
    return box_matches


def _group_ambiguities(ambiguities: Sequence[Ambiguity]) -> list[dict[str, Any]]:
    """One entry for each option of the whole file, and one for each scale that lacks an order."""
    groups: dict[tuple[str, str], dict[str, Any]] = {}
    for one in ambiguities:
        group = groups.setdefault(
            (one.option, one.column if one.option == SCALE_ORDER else ""),
            {"option": one.option, "message": one.message, "value": one.value, "choices": [], "columns": []},
        )
        offered = {choice["value"] for choice in group["choices"]}
        group["choices"] += [asdict(choice) for choice in one.choices if choice.value not in offered]
        if one.column:
            group["columns"].append(one.column)
    return list(groups.values())


def _describe_column(
    column: Column, question: Question | None, correction: Mapping[str, Any], *, is_added: bool
) -> dict[str, Any]:
    pairs = zip(column.levels, column.counts().tolist(), strict=True)
    counts = {level: rows for level, rows in pairs if not is_missing(level)}
    commonest = map(answer_text, sorted(counts, key=counts.__getitem__, reverse=True)[:EXAMPLES])
    examples = column.options[:12] if column.kind in (Kind.SCALE, Kind.MULTIPLE) else commonest
    is_kept = question or (counts and not is_added)
    is_skipped = correction["kind"] == SKIP if "kind" in correction else not is_kept
    return {
        "title": column.title,
        "kind": SKIP if is_skipped else column.kind,
        "question": question.pk if question else None,
        "answered": sum(counts.values()),
        "examples": [example[:80] for example in examples],
        "notes": list(column.notes),
    }
