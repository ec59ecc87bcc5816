"""Where a video's files are kept, and removing those that nothing refers to."""

import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from django.core.files.storage import default_storage
from django.db.models import F
from django.utils import timezone

from common.jobs import Queue, Run, job
from posts.models import Upload
from posts.uploads.storing import delete_upload
from posts.video.models import Transfer, Video

KEEP_UNFINISHED = timedelta(days=7)
LONGEST_JOB = timedelta(hours=24)
SCRATCH_PREFIX = "tagvine-video-"


def parts_folder(token: str) -> str:
    return f"video-uploads/{token}"


def renditions_folder(token: str) -> str:
    return f"videos/{token}"


def get_original_directory(token: str) -> str:
    return f"video-originals/{token}"


@contextmanager
def local_copy(names: Iterable[str]) -> Iterator[Path]:
    """Stored files joined into one, in a scratch folder that also takes what is made from it."""
    _clear_abandoned_scratch()
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX) as folder:
        path = Path(folder) / "source"
        with path.open("wb") as whole:
            for name in names:
                with default_storage.open(name) as part:
                    shutil.copyfileobj(part, whole, 2**20)
        yield path


def _clear_abandoned_scratch() -> None:
    """A killed worker leaves its folder behind."""
    for folder in Path(tempfile.gettempdir()).glob(f"{SCRATCH_PREFIX}*"):
        with suppress(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > LONGEST_JOB.total_seconds():
                shutil.rmtree(folder, ignore_errors=True)


@job("video.remove_files", queue=Queue.SLOW)
def remove_unused_files(run: Run) -> None:
    # A transfer turns into a video in one transaction, so looking in this order cannot miss both.
    if not Transfer.objects.filter(token=run.key, refusal="").exists():
        _remove_folder(parts_folder(run.key))
        if (video := Video.objects.filter(token=run.key).first()) is None:
            _remove_folder(renditions_folder(run.key))
        # An interrupted conversion may have stored another copy of the original.
        _remove_folder(get_original_directory(run.key), keep=video.original_file if video else "")


def _remove_folder(folder: str, keep: str = "") -> None:
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            if f"{folder}/{name}" != keep:
                default_storage.delete(f"{folder}/{name}")
        if not keep:
            default_storage.delete(folder)


@job("video.remove_poster", queue=Queue.SLOW)
def remove_unused_poster(run: Run) -> None:
    if poster := Upload.objects.filter(pk=int(run.key), posts=None).first():
        delete_upload(poster)


@job("video.expire_transfers", queue=Queue.SLOW, every=timedelta(days=1))
def expire_transfers(run: Run) -> None:
    Transfer.objects.filter(received__lt=F("size"), updated_at__lt=timezone.now() - KEEP_UNFINISHED).delete()
