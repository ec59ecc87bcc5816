"""Deleting a stored file in a way that survives a storage outage."""

from django.core.files.storage import default_storage
from django.db import transaction

from common.jobs.registry import Queue, job
from common.jobs.run import Run
from common.models import Job

RETRY_DELAY_SECONDS = 30


@job("storage.delete_file", queue=Queue.SLOW)
def delete_file(run: Run) -> None:
    """The key is the file's name in the storage."""
    default_storage.delete(run.key)


def delete_file_on_commit(storage_name: str) -> None:
    """Delete the file when the caller's transaction commits. If that attempt fails, a job retries it."""
    retry_job = delete_file.enqueue(storage_name, delay=RETRY_DELAY_SECONDS)

    def attempt_deletion() -> None:
        default_storage.delete(storage_name)
        Job.objects.filter(pk=retry_job.pk, state=Job.State.WAITING).delete()

    transaction.on_commit(attempt_deletion, robust=True)
