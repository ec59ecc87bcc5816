"""Deleting one respondent."""

from collections.abc import Set

from django.db import transaction

from common.errors import ConflictError, InputError
from surveys import jobs
from surveys.erasing.traces import MIN_DISTINCTIVE_LENGTH, AnswerValues, erase_traces
from surveys.importing import uploads
from surveys.importing.undoing import release_upload, undo_import
from surveys.models import ImportedFile, Respondent
from surveys.models.questionnaire import lock_survey
from surveys.respondents import fold_quickly


def delete_respondent(respondent: Respondent) -> list[str]:
    """Return the names of the pending uploads that were discarded because they held the respondent's own words."""
    from surveys.importing.own_exports import record_erased_respondent

    survey = respondent.survey
    # Reading the uploads can be slow, so it precedes the lock.
    keys = _collect_values(respondent).list_text_keys(survey.questions.all())
    keys_by_file = {file.pk: _find_keys_in_upload(file, keys) for file in survey.imports.exclude(stored_as="")}
    with transaction.atomic():
        survey = lock_survey(survey.pk)
        current = survey.respondents.filter(pk=respondent.pk).first()
        if current is None:
            return []
        removed = _collect_values(current)
        record_erased_respondent(current)
        if current.file_id:
            survey.erased.create(file_id=current.file_id, fingerprint=current.fingerprint, source=current.source)
        current.revisions.all().delete()
        current.delete()
        erased_keys = erase_traces(survey, removed, extra_keys=set().union(*keys_by_file.values()))
        jobs.forget_respondents.enqueue(survey.pk, delay=5)
        holding = [pk for pk, found in keys_by_file.items() if found & erased_keys]
        files = survey.imports.filter(pk__in=holding).exclude(stored_as="").order_by("-pk")
        return [file.name for file in files if _discard_file(file)]


def _collect_values(respondent: Respondent) -> AnswerValues:
    values = AnswerValues()
    values.add(respondent.answers)
    values.add_rows(respondent.revisions.all())
    return values


def _find_keys_in_upload(file: ImportedFile, keys: Set[str]) -> set[str]:
    if not keys:
        return set()
    try:
        read = uploads.read_stored_file(file)
    except InputError, OSError:  # Until its preview is settled it cannot be read, so it may hold any of them.
        return set(keys)
    levels = (level for column in (*read.columns, *read.sheet.columns) for level in column.levels)
    cells = {fold_quickly(text) for level in levels for text in ([level] if isinstance(level, str) else level)}
    content = "\n".join(cells)
    return {
        key
        for key in keys
        if key in cells or f"{key}." in cells or (len(key) >= MIN_DISTINCTIVE_LENGTH and key in content)
    }


def _discard_file(file: ImportedFile) -> bool:
    if file.state == ImportedFile.State.PREVIEW:
        uploads.discard_upload(file)
        return True
    job = jobs.import_file.latest(file.survey_id)
    if job and job.is_pending:  # The job skips the deleted respondent's row, and deletes the upload when it ends.
        return False
    try:
        undo_import(file)
    except ConflictError:  # A later import relies on the rows that it stored before it failed.
        file.added = Respondent.objects.filter(file=file).count()
        release_upload(file, ImportedFile.State.DONE)
    return True
