from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone

from blogsite.mail import delete_abandoned_emails
from common.jobs import Queue, Run, job
from common.models import Job
from common.submissions import delete_expired_submissions

KEEP_DONE = timedelta(days=2)
KEEP_FAILED = timedelta(days=90)


@job("site.prune", queue=Queue.SLOW, every=timedelta(hours=1))
def prune(run: Run) -> None:
    """Delete abandoned e-mails, old job rows, and expired form submissions and sessions."""
    delete_abandoned_emails()
    for state, age in ((Job.State.DONE, KEEP_DONE), (Job.State.FAILED, KEEP_FAILED)):
        Job.objects.filter(state=state, finished_at__lt=timezone.now() - age).delete()
    delete_expired_submissions()
    call_command("clearsessions")
