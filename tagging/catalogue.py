"""Tagging the back catalogue: read the posts into a preview, apply it, and undo it."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from common.errors import ConflictError
from common.jobs.registry import KINDS
from common.models import Job, User
from ontology_admin.bulk import chunks, select
from tagging import documents
from tagging.advice import WORTH_REVIEWING
from tagging.automatic import carry_out, plan
from tagging.learning.examples import BATCH
from tagging.learning.store import stored_model
from tagging.learning.tagger import retrain, trained_tagger
from tagging.models import Analysis, Assignment, CatalogueRun, Change, Suggestion
from tagging.pairs import delete_pairs, rows_for

JOB = "tagging.catalogue"
State, Kind = CatalogueRun.State, Change.Kind
PREVIEWS = (State.READING, State.READY)
APPLIED_STATES = (State.APPLYING, State.APPLIED)
OUTCOMES: dict[str, str] = {State.READING: State.READY, State.APPLYING: State.APPLIED, State.UNDOING: State.UNDONE}
OPPOSITES: dict[str, str] = {
    Kind.ADD: Kind.DROP,
    Kind.DROP: Kind.ADD,
    Kind.SET_DOMAIN: Kind.DROP_DOMAIN,
    Kind.DROP_DOMAIN: Kind.SET_DOMAIN,
}


@transaction.atomic
def start(user: User | None, scope: str = CatalogueRun.Scope.ALL) -> CatalogueRun:
    """Make a preview, in place of any that was not applied. No post changes."""
    CatalogueRun.objects.filter(state__in=PREVIEWS).delete()
    run = CatalogueRun.objects.create(user=user, scope=scope, total=posts_in(scope).count())
    KINDS[JOB].enqueue(run.pk)
    return run


def apply(run: CatalogueRun) -> None:
    _turn(run, [State.READY], State.APPLYING, _("Only a finished preview can be applied."))


def undo(run: CatalogueRun) -> None:
    """Take back all that no person has confirmed since. A run that is being applied stops."""
    _turn(run, APPLIED_STATES, State.UNDOING, _("Only an applied run can be undone."))


@transaction.atomic
def discard(run: CatalogueRun) -> None:
    if not CatalogueRun.objects.select_for_update().filter(pk=run.pk, state__in=PREVIEWS).first():
        raise ConflictError(_("Only a preview can be discarded."))
    run.delete()


def failure(run: CatalogueRun) -> Job | None:
    job = KINDS[JOB].latest(run.pk) if run.is_working else None
    return job if job and job.state == Job.State.FAILED else None


@transaction.atomic
def _turn(run: CatalogueRun, allowed: Sequence[str], state: str, refusal: str) -> None:
    if not (now := CatalogueRun.objects.select_for_update().filter(pk=run.pk, state__in=allowed).first()):
        raise ConflictError(refusal)
    if now.state == State.APPLYING:
        run.changes.filter(document__gt=now.position).delete()  # never made, so not to be undone
    run.state, run.position, run.done = state, 0, 0
    run.total = run.changes.values("document").distinct().count()
    run.save()
    KINDS[JOB].enqueue(run.pk)


def posts_in(scope: str) -> QuerySet:
    posts = documents.source.taggable()
    if scope == CatalogueRun.Scope.UNTAGGED:
        return posts.filter(~Exists(Assignment.objects.filter(content_object=OuterRef("pk"))))
    return posts


def advance(pk: int) -> bool:
    """Work through a run's next batch of posts. False when there is no more to do."""
    run = CatalogueRun.objects.filter(pk=pk).first()
    if run is None or not run.is_working:
        return False
    if run.state == State.READING:
        waiting = posts_in(run.scope).filter(pk__gt=run.position).order_by("pk").values_list("pk", flat=True)
    else:
        changes = run.changes.filter(document__gt=run.position)
        waiting = changes.order_by("document_id").values_list("document_id", flat=True).distinct()
    unmoved = CatalogueRun.objects.filter(pk=pk, state=run.state, position=run.position)
    if not (ids := list(waiting[:BATCH])):
        unmoved.update(state=OUTCOMES[run.state], total=run.done)
        return True
    planned = _plan_news(ids) if run.state == State.READING else []
    with transaction.atomic():
        # Moving the position in the batch's own transaction makes the batch happen once, and not after a discard.
        if unmoved.update(position=ids[-1], done=run.done + len(ids)):
            if run.state == State.READING:
                _store_preview(run, planned)
            else:
                write = _apply if run.state == State.APPLYING else revert_changes
                write(run, list(run.changes.filter(document__in=ids)))
    return True


def _plan_news(ids: list[int]) -> list[Change]:
    if stored_model() is None:
        retrain()
    changes = plan(trained_tagger(), documents.source.contents(ids), assign=True)
    offers = [change for change in changes if change.kind == Kind.SUGGEST and change.score >= WORTH_REVIEWING]
    known = rows_for(Suggestion, [change.pair for change in offers])
    actions = [change for change in changes if change.kind in OPPOSITES]
    return actions + [change for change in offers if change.pair not in known]


def _store_preview(run: CatalogueRun, changes: list[Change]) -> None:
    alive = documents.source.lock({change.document_id for change in changes})
    for change in changes:
        change.run = run
    Change.objects.bulk_create(change for change in changes if change.document_id in alive)


def _still_as_read(run: CatalogueRun, ids: set[int]) -> set[int]:
    """A post that was saved since the run began has been tagged by its own job, from its newer text."""
    held = set(documents.source.lock(ids))
    return held.difference(select(documents.source.saved_since(run.created_at), "pk", ids, "pk"))


def _apply(run: CatalogueRun, changes: list[Change]) -> None:
    unedited = _still_as_read(run, {change.document_id for change in changes})
    made = carry_out([change for change in changes if change.document_id in unedited])
    for pks in chunks({change.pk for change in changes} - {change.pk for change in made}):
        Change.objects.filter(pk__in=pks).delete()


def revert_changes(run: CatalogueRun, changes: list[Change]) -> None:
    """Revert these changes of `run`, except where a person, a later save or another run has superseded them."""
    post_ids = {change.document_id for change in changes}
    unedited = _still_as_read(run, post_ids)
    applied = Change.objects.filter(run__state__in=APPLIED_STATES)
    other_changes = list(select(applied, "document", post_ids, "document", "concept", "kind", "run"))
    offered_by_others = {row[:2] for row in other_changes if row[2] in (Kind.ADD, Kind.SUGGEST)}
    changed_later = {row[:2] for row in other_changes if row[2] in OPPOSITES and row[3] > run.pk}

    # A post that was tagged on saving had its sure tags as suggestions before the run, too.
    analysed = set(select(Analysis.objects.all(), "pk", post_ids, "pk"))
    offered = [c for c in changes if c.kind == Kind.SUGGEST or (c.kind == Kind.ADD and c.document_id not in analysed)]
    delete_pairs(Suggestion, {c.pair for c in offered if c.document_id in unedited} - offered_by_others)
    reversible = [c for c in changes if c.kind in OPPOSITES and (c.kind == Kind.ADD or c.document_id in unedited)]
    carry_out(
        [
            Change(document_id=c.document_id, concept_id=c.concept_id, kind=OPPOSITES[c.kind])
            for c in reversible
            if c.pair not in changed_later
        ]
    )
