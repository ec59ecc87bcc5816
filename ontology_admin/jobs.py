from datetime import timedelta

from common.jobs import Queue, Run, job
from common.models import Job
from ontology_admin import uploads
from ontology_admin.builder.inbox import collect_tags, waiting
from ontology_admin.models import Change

MINE = "mine"


@job("ontology.propose", queue=Queue.SLOW, time_limit=3600)
def propose(run: Run) -> None:
    from ontology_admin.builder.proposing import Proposals

    proposals = Proposals(run.key == MINE, run.progress)
    with run.finishing():
        proposals.save()


def keep_inbox_fresh() -> Job | None:
    """Proposals are worked out only while someone is looking. Returns the job that is under way or has failed."""
    collect_tags()
    mining, placing = propose.latest(MINE), propose.latest()
    if mining is None:
        return propose.enqueue(MINE)
    newest = max(filter(None, (mining, placing)), key=lambda row: (row.is_pending, row.pk))
    if newest.state != Job.State.DONE:
        return newest
    unseen = waiting().filter(is_dismissed=False, proposals__isnull=True)
    return propose.enqueue() if unseen.exists() or Change.objects.filter(made_at__gt=newest.run_at).exists() else None


@job("ontology.forget_uploads", queue=Queue.SLOW, every=timedelta(days=1))
def forget_uploads(run: Run) -> None:
    uploads.forget_old()
