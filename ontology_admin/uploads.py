"""Importing through the browser or the API: a job previews the file and, once that is confirmed, imports it."""

import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from common.decoding import get_encoding
from common.errors import AmbiguousInputError, ConflictError, InputError
from common.jobs import Queue, Run, job
from common.jobs.registry import JobKind
from common.models import Job, User
from ontology_admin.engine.records import MAX_FILE_BYTES, Vocabulary, clean_label
from ontology_admin.importing import StalePreviewError, import_vocabulary
from ontology_admin.models import Change, ImportRun

KEPT_FOR = timedelta(days=7)
SMALL_FILE_BYTES = 2**19
READ_OPTIONS = ("encoding", "sheet")
State = ImportRun.State


def receive(upload: UploadedFile, user: User, read_options: Mapping[str, str] | None = None) -> ImportRun:
    """Store the file and queue its preview.

    If `read_options` is given, even empty, an ambiguous file raises here. Otherwise the run asks for the options.
    """
    name = re.sub(r"[/\\]", "_", clean_label(upload.name or ""))[-60:].lstrip(".") or "upload"
    if (upload.size or 0) > MAX_FILE_BYTES:
        raise InputError(
            _("%(name)s is larger than the limit of %(limit)d MB.") % {"name": name, "limit": MAX_FILE_BYTES // 2**20}
        )
    if read_options is not None:
        _check_upload(upload, name, read_options)
    stored_as = default_storage.save(f"ontology/{uuid.uuid4().hex}", upload)
    is_small = (upload.size or 0) <= SMALL_FILE_BYTES and not name.lower().endswith((".gz", ".xlsx", ".ods"))
    with transaction.atomic():
        run = ImportRun.objects.create(
            user=user,
            name=name,
            stored_as=stored_as,
            language=translation.get_language() or settings.LANGUAGE_CODE,
            is_small=is_small,
            read_options=dict(read_options or {}),
        )
        _job_for(run).enqueue(run.pk)
    return run


def _check_upload(upload: UploadedFile, name: str, read_options: Mapping[str, str]) -> None:
    from ontology_admin.engine.reading import check_read_options

    get_encoding(read_options.get("encoding") or "utf-8")
    with _copy_to_disk(upload, name) as path:
        try:
            check_read_options(path, **read_options)
        except AmbiguousInputError:
            raise
        except InputError:
            pass  # The job reports it, like any other error in the file.
    upload.seek(0)


@transaction.atomic
def set_read_options(run: ImportRun, read_options: Mapping[str, str]) -> None:
    """Preview the stored file again with these options."""
    rows = ImportRun.objects.filter(pk=run.pk, state__in=[State.AMBIGUOUS, State.PREVIEWED, State.FAILED])
    if not rows.update(state=State.READING, read_options=dict(read_options), question=None, report=None, error=""):
        raise ConflictError(_("This file is being read, or has already been imported."))
    _job_for(run).enqueue(run.pk)


@transaction.atomic
def confirm(run: ImportRun, user: User, version: str | None = None) -> None:
    """`version` is that of the report that the caller saw."""
    rows = ImportRun.objects.filter(pk=run.pk, state=State.PREVIEWED)
    if not rows.update(state=State.IMPORTING, user=user, error=""):
        raise ConflictError(_("Only a file that has been previewed can be imported, and only once."))
    run.refresh_from_db()
    if version and version != (run.report or {}).get("version"):
        raise ConflictError(_("Something has changed since your preview, so nothing was done. Check it again."))
    _job_for(run).enqueue(run.pk)


def with_current_state(run: ImportRun) -> ImportRun:
    """Add what the run could not record itself: a job that kept crashing, or an undo."""
    if run.is_busy and (row := _job_for(run).latest(run.pk)) and row.state == Job.State.FAILED:
        run.state, run.error = State.FAILED, _("The job failed. An admin can see why on the Jobs page.")
    elif run.change_id and not Change(pk=run.change_id).is_in_effect():
        run.state = State.UNDONE
    return run


def forget_old() -> None:
    for run in ImportRun.objects.filter(created_at__lt=timezone.now() - KEPT_FOR):
        default_storage.delete(run.stored_as)
        run.delete()


@contextmanager
def _copy_to_disk(stream: IO[Any], name: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as directory:
        with (path := Path(directory, name)).open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        yield path


def _read(run: ImportRun) -> Vocabulary:
    from ontology_admin.engine.reading import read_vocabulary

    with default_storage.open(run.stored_as) as stored, _copy_to_disk(stored, run.name) as path:
        return read_vocabulary(path, **run.read_options)


def _advance(attempt: Run) -> None:
    rows = ImportRun.objects.filter(pk=int(attempt.key))
    if (run := rows.first()) is None or not run.is_busy:
        return
    try:
        with translation.override(run.language):
            vocabulary, notice = _read(run), ""
            if run.state == State.IMPORTING:
                try:
                    with attempt.finishing():
                        version = (run.report or {}).get("version")
                        report, change = import_vocabulary(vocabulary, run.name, run.user, version=version)
                        rows.update(state=State.DONE, report=report, change=change)
                    return
                except StalePreviewError:
                    notice = _("Something has changed since your preview, so nothing was done. Check it again.")
            report = import_vocabulary(vocabulary, run.name, dry_run=True).report
            rows.update(state=State.PREVIEWED, report=report, error=notice)
    except AmbiguousInputError as error:
        question = {"option": error.option, "choices": [asdict(choice) for choice in error.choices]}
        state = State.AMBIGUOUS if error.choices else State.FAILED
        rows.update(state=state, question=question, error=clean_label(str(error)))
    except InputError as error:
        rows.update(state=State.FAILED, error=clean_label(str(error)))


# A small file should not wait behind the training of a model, nor a large one hold up tagging.
advance_small = job("ontology.import_small")(_advance)
advance_large = job("ontology.import", queue=Queue.SLOW, time_limit=3600)(_advance)


def _job_for(run: ImportRun) -> JobKind:
    return advance_small if run.is_small else advance_large
