import time

from django.db import transaction

from common.jobs import Queue, Run, job, warm_up
from common.jobs.registry import JobKind
from ontology_admin.bulk import chunks
from tagging import catalogue, documents, engine, retagging
from tagging.automatic import plan
from tagging.learning import store
from tagging.learning.examples import BATCH
from tagging.learning.measuring import measure
from tagging.learning.tagger import current_tagger, retrain, sound_tagger
from tagging.models import ChangedConcept

HOURS = 3600
# A back catalogue run gives way to other jobs this often.
TURN_SECONDS = 20
REBUILD_WAIT_SECONDS = 10
RETRAIN_POLL_SECONDS = 2


def _wait_for_the_model(run: Run, kind: JobKind) -> None:
    with run.finishing():
        store.retrain_soon()  # in case the first rebuild has failed for good
        kind.enqueue(run.key, delay=REBUILD_WAIT_SECONDS)


@job("tagging.tag")
def tag_document(run: Run) -> None:
    """Classify a saved post, assign its sure tags and store the rest as suggestions."""
    if (tagger := sound_tagger()) is None:
        _wait_for_the_model(run, tag_document)
        return
    contents = documents.source.contents([int(run.key)])
    changes = plan(tagger, contents)
    with run.finishing():
        for content in retagging.write_if_current(contents, changes):
            retagging.note_analysed(content)


@warm_up(Queue.QUICK)
def load_tagger() -> None:
    current_tagger().suggest([engine.Document("Rice", "Steamed rice. ข้าวสวย")])


@job(store.RETRAIN_JOB, queue=Queue.SLOW, time_limit=4 * HOURS)
def retrain_tagger(run: Run) -> None:
    retrain(run.progress)


@job("tagging.retag", queue=Queue.SLOW, time_limit=4 * HOURS)
def retag_changed_concepts(run: Run) -> None:
    if store.is_due_or_running(retrain_tagger):  # After a merge or its undo, the stored model has other concepts.
        with run.finishing():
            retag_changed_concepts.enqueue(delay=RETRAIN_POLL_SECONDS)
        return
    waiting = list(ChangedConcept.objects.values_list("pk", "concept", "is_reworded"))
    ids = retagging.affected_by({row[1] for row in waiting}, {row[1] for row in waiting if row[2]})
    for number, batch in enumerate(chunks(ids, BATCH)):
        run.progress(number * BATCH, len(ids))
        if (tagger := sound_tagger()) is None:
            _wait_for_the_model(run, retag_changed_concepts)
            return
        contents = documents.source.contents(batch)
        changes = plan(tagger, contents)
        with transaction.atomic():
            retagging.write_if_current(contents, changes)
    with run.finishing():
        for pks in chunks(row[0] for row in waiting):
            ChangedConcept.objects.filter(pk__in=pks).delete()


@job("tagging.measure", queue=Queue.SLOW, time_limit=4 * HOURS)
def measure_tagger(run: Run) -> None:
    measurement = measure(progress=run.progress)
    with run.finishing():
        measurement.save()


@job(catalogue.JOB, queue=Queue.SLOW, time_limit=4 * HOURS)
def advance_catalogue_run(run: Run) -> None:
    deadline = time.monotonic() + TURN_SECONDS
    while catalogue.advance(int(run.key)):
        if time.monotonic() > deadline:
            with run.finishing():
                advance_catalogue_run.enqueue(run.key)
            return
