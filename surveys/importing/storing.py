"""Storing a confirmed file's rows. It is safe to repeat: rows that an earlier try stored count as repeats."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import orjson
from django.db import transaction

from common.jobs.run import Run as Attempt
from ontology_admin.bulk import chunks, insert
from surveys import jobs
from surveys.engine.columns import Column, answer_key
from surveys.engine.kinds import CHOICE_KINDS, QUESTION_KINDS, Kind
from surveys.engine.reading.survey import SurveyFile
from surveys.engine.waves import Identities, identify, repeated_rows
from surveys.importing.answer_times import compute_answer_times
from surveys.importing.imported_options import store_options
from surveys.importing.own_exports import find_not_offered_columns, rows_from_here
from surveys.importing.undoing import release_upload
from surveys.importing.uploads import SKIP, read_stored_file
from surveys.models import ImportedFile, Question, QuestionSet, Respondent, RespondentRevision, Survey
from surveys.models.questionnaire import MAX_TITLE_LENGTH, lock_survey
from surveys.question_sets import freeze_question_sets, store_question_set
from surveys.questionnaires import check_room

CHUNK_ROWS = 5_000
FIELDS = ["survey_id", "file_id", "fingerprint", "source", "answered_at", "question_set_id", "answers"]


class ImportUndoneError(Exception):
    """The import was undone while its job was running."""


def store_rows(file: ImportedFile, attempt: Attempt) -> None:
    _match_late_questions(file)
    read = read_stored_file(file)
    added = read.sheet.added_titles
    from_here = rows_from_here(file.survey, read, file) if added else [False] * len(read.sheet)
    if all(from_here):
        _finish(file)
        return
    not_offered = find_not_offered_columns(read)
    derived = {column.title for column in not_offered.values()}
    # A later export may put the same respondent in another segment.
    columns = [
        one
        for one in _keyed(file, read, derived)
        if one.key or (one.title not in derived and (one.title not in added or one.kind != Kind.METADATA))
    ]
    identities, times = identify(columns), compute_answer_times(read, file.created_at)
    waves, sources = _stored_identities(file)
    repeated = list(map(max, from_here, repeated_rows(identities, waves), strict=True))
    # Source 0 in `sources` marks a deleted respondent, whose answers must not become options again.
    new_rows = [
        row for row, is_repeat in enumerate(repeated) if not is_repeat and sources.get(identities.sources[row]) != 0
    ]
    with transaction.atomic():
        survey = _lock_import(file)
        kept, set_ids = store_options(survey, file, read, [column for column in columns if column.key], new_rows)
        if waves:
            _record_overlaps(file, identities, repeated)
    for rows in chunks(new_rows, CHUNK_ROWS):
        attempt.progress(rows[0], len(repeated))
        fresh = []
        with transaction.atomic():
            _lock_import(file)
            for row, answers in zip(rows, _answers(kept, rows), strict=True):
                fingerprint, source = identities.fingerprints[row], identities.sources[row]
                if source in sources:
                    _update_respondent(file, sources[source], answers, fingerprint, set_ids[row])
                else:
                    content = orjson.dumps(answers).decode()
                    fresh.append((file.survey_id, file.pk, fingerprint, source, times[row], set_ids[row], content))
            insert(Respondent, FIELDS, fresh)
    _finish(file)


def _lock_import(file: ImportedFile) -> Survey:
    survey = lock_survey(file.survey_id)
    if not survey.imports.filter(pk=file.pk, state=ImportedFile.State.IMPORTING).exists():
        raise ImportUndoneError
    return survey


@transaction.atomic
def _match_late_questions(file: ImportedFile) -> None:
    """Join columns to the questions that were added after the preview, as by another file with the same header."""
    questions = _lock_import(file).questions.in_bulk()
    taken = {plan["question"] for plan in file.columns if plan["kind"] != SKIP}
    late = [q for q in questions.values() if q.created_at >= file.created_at and q.pk not in taken]
    by_key = {answer_key(q.title): q for q in late} | {q.heading: q for q in late if q.heading}
    for plan in file.columns:
        if plan["kind"] == SKIP:
            continue
        question = questions.get(plan["question"])
        if question is None and (match := by_key.get(answer_key(plan["title"]))) and match.pk not in taken:
            question = match
            taken.add(match.pk)
        plan["question"] = question and question.pk
        # Only these kinds change how a cell is stored. Reading as a scale could need an order that nobody gave.
        if question and not (question.kind == Kind.SCALE and plan["kind"] in (Kind.SINGLE, Kind.NUMBER)):
            plan["kind"] = Kind.SINGLE.value if question.kind == Kind.SCALE != plan["kind"] else question.kind
    file.save(update_fields=["columns"])


@transaction.atomic
def _keyed(file: ImportedFile, read: SurveyFile, derived_titles: set[str]) -> list[Column]:
    """The columns under their questions' keys and headings. A column that is left out has no key."""
    survey = _lock_import(file)
    questions = survey.questions.in_bulk()
    position = max((question.position for question in questions.values()), default=-1) + 1
    freeze_question_sets(survey.pk)
    keyed = []
    for number, (column, plan) in enumerate(zip(read.columns, file.columns, strict=True)):
        if plan["kind"] == SKIP or column.title in derived_titles:
            keyed.append(replace(column, key=""))
            continue
        question = questions.get(plan["question"]) or Question(
            survey=survey,
            file=file,
            position=position + number,
            title=column.title[:MAX_TITLE_LENGTH],
            kind=plan["kind"],
            # `store_options` decides for a choice question.
            is_asked=plan["kind"] in QUESTION_KINDS and plan["kind"] not in CHOICE_KINDS and not survey.is_open,
        )
        if not question.heading:
            question.heading = answer_key(column.title)
            question.save(update_fields=["heading"] if question.pk else None)
        plan["question"] = question.pk
        keyed.append(replace(column, key=question.key, title=question.heading))
    check_room(survey, 0)
    file.save(update_fields=["columns"])
    return keyed


def _update_respondent(file: ImportedFile, pk: int, answers: dict[str, Any], fingerprint: int, set_id: int) -> None:
    """Store the same response, finished or edited since the last export."""
    respondent = Respondent.objects.filter(pk=pk).select_related("question_set").first()
    if respondent is None:
        return
    RespondentRevision.objects.create(
        file=file,
        respondent=respondent,
        answers=respondent.answers,
        fingerprint=respondent.fingerprint,
        question_set=respondent.question_set,
    )
    if respondent.question_set and respondent.question_set_id != set_id:
        old, new = respondent.question_set.option_ids, QuestionSet.objects.get(pk=set_id).option_ids
        kept = {key: ids for key, ids in old.items() if key not in answers}
        respondent.question_set = store_question_set(file.survey_id, new | kept)
    respondent.answers, respondent.fingerprint = respondent.answers | answers, fingerprint
    respondent.save(update_fields=["answers", "fingerprint", "question_set"])


def _record_overlaps(file: ImportedFile, identities: Identities, repeated: Sequence[bool]) -> None:
    """Record the imports that hold rows of this file. Undoing one of them would lose those rows."""
    fingerprints = {value for value, is_repeat in zip(identities.fingerprints, repeated, strict=True) if is_repeat}
    sources = set(identities.sources) - {0}
    stored = file.survey.respondents.exclude(file=None).values_list("pk", "file", "fingerprint", "source")
    shared = {pk: file_id for pk, file_id, value, source in stored if value in fingerprints or source in sources}
    revisions = RespondentRevision.objects.filter(file__survey=file.survey_id).values_list("respondent", "file")
    file_ids = {*shared.values(), *(file_id for pk, file_id in revisions if pk in shared)}
    file.overlapping_file_ids = sorted({*file.overlapping_file_ids, *file_ids} - {file.pk})
    file.save(update_fields=["overlapping_file_ids"])


def _stored_identities(file: ImportedFile) -> tuple[list[Counter[int]], dict[int, int]]:
    """Each import's fingerprints, and the respondent with each lasting id (0 for a deleted one)."""
    waves: dict[int, Counter[int]] = defaultdict(Counter)
    sources = {}
    for rows, is_kept in ((file.survey.respondents, True), (file.survey.erased, False)):
        for pk, wave, fingerprint, source in rows.exclude(file=None).values_list("pk", "file", "fingerprint", "source"):
            waves[wave][fingerprint] += 1
            if source:
                sources[source] = pk if is_kept else 0
    return [waves[wave] for wave in sorted(waves)], sources


def _answers(columns: Sequence[Column], rows: list[int]) -> list[dict[str, object]]:
    keys, places = [column.key for column in columns], np.array(rows)
    by_row = zip(*(column.answers(places) for column in columns), strict=True)
    return [{key: answer for key, answer in zip(keys, row, strict=True) if answer != ""} for row in by_row]


@transaction.atomic
def _finish(file: ImportedFile) -> None:
    _lock_import(file)
    file.refresh_from_db(fields=["notes"])  # An erasure may have removed some.
    file.added = Respondent.objects.filter(file=file).count()
    release_upload(file, ImportedFile.State.DONE)
    jobs.refresh_survey.enqueue(file.survey_id)
