import shutil
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files import File
from django.db.models.fields.files import FieldFile
from django.utils import timezone

from blogsite.transfer.models import Export, Import
from blogsite.transfer.report import Report
from common.errors import AmbiguousInputError
from common.jobs import Queue, Run, job

TIME_LIMIT = 12 * 3600
DAYS_KEPT = 7


@job("transfer.import", queue=Queue.SLOW, time_limit=TIME_LIMIT)
def run_import(run: Run) -> None:
    wanted = Import.objects.filter(pk=int(run.key), stage__in=[Import.Stage.CHECKING, Import.Stage.IMPORTING])
    if (transfer := wanted.first()) is None:
        return
    is_preview = transfer.stage == Import.Stage.CHECKING
    try:
        report = _import_upload(transfer, is_preview, run)
    except AmbiguousInputError as error:
        question = {"detail": str(error), "option": error.option, "choices": list(map(asdict, error.choices))}
        others = [earlier for earlier in transfer.questions or [] if earlier["option"] != error.option]
        with run.finishing():
            wanted.update(stage=Import.Stage.QUESTION, questions=[*others, question])
        return
    with run.finishing():
        stage = Import.Stage.PREVIEW if is_preview else Import.Stage.DONE
        wanted.update(stage=stage, report=asdict(report), **{} if is_preview else {"questions": None})
    if not is_preview:
        delete_files(transfer)


def _import_upload(transfer: Import, is_preview: bool, run: Run) -> Report:
    from blogsite.transfer.importing import import_posts

    with TemporaryDirectory(prefix="tagvine-") as directory:
        path = _local_copy(transfer.file, Path(directory, "export"))
        media = _local_copy(transfer.media, Path(directory, "media")) if transfer.media else None
        return import_posts(
            path,
            media=media,
            user=transfer.user,
            dry_run=is_preview,
            publish_doubtful=transfer.publish_doubtful,
            keep_private=transfer.keep_private and not is_preview,
            encoding=transfer.encoding,
            date_order=transfer.date_order,
            progress=run.progress,
        )


def _local_copy(file: FieldFile, folder: Path) -> Path:
    folder.mkdir()
    path = folder / Path(file.name or "").name
    with file.open("rb"), path.open("wb") as copy:
        shutil.copyfileobj(file, copy)
    return path


@job("transfer.export", queue=Queue.SLOW, time_limit=TIME_LIMIT)
def run_export(run: Run) -> None:
    from blogsite.transfer.exporting import export_posts

    wanted = Export.objects.filter(pk=int(run.key))
    if (transfer := wanted.first()) is None:
        return
    with TemporaryDirectory(prefix="tagvine-") as folder:
        path = Path(folder, str(transfer))
        export_posts(path, markdown=transfer.format == Export.Format.MARKDOWN, progress=run.progress)
        with path.open("rb") as stream:
            transfer.file.save(path.name, File(stream), save=False)
        with run.finishing():
            is_still_wanted = wanted.update(file=transfer.file.name, size=path.stat().st_size)
    if not is_still_wanted:
        delete_files(transfer)


@job("transfer.prune", queue=Queue.SLOW, every=timedelta(days=1))
def prune(run: Run) -> None:
    """Exports and unused uploads hold private posts, and take room. Reports stay."""
    old = {"created_at__lt": timezone.now() - timedelta(days=DAYS_KEPT)}
    for export in Export.objects.filter(**old):
        discard(export)
    for unused in Import.objects.filter(**old).exclude(stage=Import.Stage.DONE):
        discard(unused)


def delete_files(transfer: Import | Export) -> None:
    for file in [transfer.file, transfer.media] if isinstance(transfer, Import) else [transfer.file]:
        file.delete(save=False)


def discard(transfer: Import | Export) -> None:
    delete_files(transfer)
    transfer.delete()
