"""How far a post's upload has come, for its author."""

from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext as _

from common.errors import InputError
from common.jobs import runner
from common.models import Job
from posts.models import Post
from posts.video.models import Transfer
from posts.video.processing import prepare_video


class State(models.TextChoices):
    RECEIVING = "receiving"
    WAITING = "waiting"
    CONVERTING = "converting"
    REFUSED = "refused"  # the file is at fault
    FAILED = "failed"  # the server is, so a retry may work


@dataclass(frozen=True)
class Status:
    transfer: Transfer
    state: State
    percent: int = 0
    error: str = ""

    @property
    def is_busy(self) -> bool:
        return self.state in (State.WAITING, State.CONVERTING)


def upload_status(post: Post) -> Status | None:
    transfer = Transfer.objects.filter(post=post).defer("parts").first()
    return status_of(transfer) if transfer else None


def status_of(transfer: Transfer) -> Status:
    if transfer.refusal:
        return Status(transfer, State.REFUSED, error=transfer.refusal)
    if not transfer.is_complete:
        return Status(transfer, State.RECEIVING, 100 * transfer.received // transfer.size)
    job = prepare_video.latest(transfer.token)
    if job is None or job.state == Job.State.FAILED:
        return Status(transfer, State.FAILED, error=job.error if job else "")
    return Status(transfer, State.WAITING if job.state == Job.State.WAITING else State.CONVERTING, job.progress_done)


def retry_conversion(post: Post) -> None:
    status = upload_status(post)
    if status is None or status.state != State.FAILED:
        raise InputError(_("Only a failed conversion can be retried."))
    if job := prepare_video.latest(status.transfer.token):
        runner.retry(job)
    else:  # an admin discarded it
        prepare_video.enqueue(status.transfer.token)
