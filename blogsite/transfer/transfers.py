"""Asking for an import or an export from the page or the API, and following it."""

from dataclasses import dataclass

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from blogsite.transfer.jobs import delete_files, run_export, run_import
from blogsite.transfer.models import Export, Import
from common.errors import AmbiguousInputError, Choice, ConflictError
from common.files import normalize_encoding
from common.models import Job, User

UNSEEN_LOCKS = gettext_lazy(
    "An export does not show a password or a lock on the whole site. If the old site had one, keep everything private."
)


@dataclass(frozen=True)
class Standing:
    is_working: bool = False
    done: int = 0
    total: int = 0
    error: str = ""


def request_import(
    user: User,
    file: UploadedFile,
    media: UploadedFile | None = None,
    *,
    encoding: str = "",
    date_order: str = "",
    keep_private: bool = False,
) -> Import:
    """Keep the files and make a preview. Nothing is imported until `start_import`."""
    transfer = Import(user=user, name=file.name or "", keep_private=keep_private)
    transfer.encoding, transfer.date_order = normalize_encoding(encoding), date_order
    for field, upload in ((transfer.file, file), (transfer.media, media)):
        if upload:
            field.save(upload.name or "", upload, save=False)  # slow, so before the transaction
    with transaction.atomic():
        transfer.save()
        run_import.enqueue(transfer.pk)
    return transfer


@transaction.atomic
def request_preview(transfer: Import, encoding: str = "", date_order: str = "") -> None:
    """Make the preview again from the stored upload. An empty argument keeps the earlier answer."""
    _lock_import(transfer)
    if transfer.stage in (Import.Stage.IMPORTING, Import.Stage.DONE):
        raise ConflictError(_("This import has started already."))
    answers = (normalize_encoding(encoding) or transfer.encoding, date_order or transfer.date_order)
    if standing_of(transfer).is_working:
        if answers != (transfer.encoding, transfer.date_order):
            raise ConflictError(_("The file is being checked with other answers. Wait for that preview."))
        return
    transfer.encoding, transfer.date_order = answers
    transfer.stage, transfer.report = Import.Stage.CHECKING, None
    transfer.save()
    run_import.enqueue(transfer.pk)


@transaction.atomic
def start_import(
    transfer: Import, publish_doubtful: bool = False, keep_private: bool = False, preview_key: str | None = None
) -> None:
    """Import what the preview showed, or go on with an import that failed. `keep_private` cannot be taken back.

    `preview_key` is that of the preview which the person saw.
    """
    _lock_import(transfer)
    if question := transfer.question:
        choices = [Choice(**choice) for choice in question["choices"]]
        raise AmbiguousInputError(question["detail"], question["option"], choices)
    if transfer.stage not in (Import.Stage.PREVIEW, Import.Stage.IMPORTING):
        raise ConflictError(_("This import has no preview, or is done already."))
    if preview_key not in (None, transfer.preview_key):
        raise ConflictError(_("The preview was made again with other answers. Read it before you import."))
    settings = (publish_doubtful, keep_private or transfer.keep_private)
    if standing_of(transfer).is_working:
        if settings != (transfer.publish_doubtful, transfer.keep_private):
            raise ConflictError(_("This import has started already, with other choices."))
        return
    transfer.publish_doubtful, transfer.keep_private = settings
    transfer.stage = Import.Stage.IMPORTING
    transfer.save()
    run_import.enqueue(transfer.pk)


def discard_unfinished_import(transfer: Import) -> None:
    """Discard a preview or a failed import. One that another tab has started keeps its files and report."""
    with transaction.atomic():
        _lock_import(transfer)
        is_running = transfer.stage == Import.Stage.IMPORTING and standing_of(transfer).is_working
        if is_running or transfer.stage == Import.Stage.DONE:
            raise ConflictError(_("This import has started already."))
        Import.objects.filter(pk=transfer.pk).delete()
    delete_files(transfer)  # slow, so after the transaction


def _lock_import(transfer: Import) -> None:
    try:
        transfer.refresh_from_db(from_queryset=Import.objects.select_for_update())
    except Import.DoesNotExist as error:
        raise ConflictError(_("This import was discarded.")) from error


@transaction.atomic
def request_export(user: User, format: str = Export.Format.JSONL) -> Export:
    transfer = Export.objects.create(user=user, format=format)
    run_export.enqueue(transfer.pk)
    return transfer


def standing_of(transfer: Import | Export) -> Standing:
    is_import = isinstance(transfer, Import)
    if isinstance(transfer, Import):
        if transfer.stage not in (Import.Stage.CHECKING, Import.Stage.IMPORTING):
            return Standing(error=transfer.question["detail"] if transfer.question else "")
    elif transfer.file:
        return Standing()
    job = (run_import if is_import else run_export).latest(transfer.pk)
    if job is None or job.state == Job.State.FAILED:
        return Standing(error=job.error if job else _("It did not finish."))
    return Standing(True, job.progress_done, job.progress_total)
