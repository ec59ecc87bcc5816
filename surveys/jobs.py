"""Each job loads its row and calls one service. The engine is imported late, as it is slow to load."""

from datetime import timedelta

from django.utils import timezone

from common.errors import InputError
from common.jobs.registry import Queue, job
from common.jobs.run import Run as Attempt
from surveys.models import Cut, ImportedFile, Run, Survey

# Answers that arrive within this many seconds share one refresh.
REFRESH_DELAY = 30
PREVIEW_LIFE = timedelta(days=7)


@job("surveys.refresh", queue=Queue.SLOW, time_limit=3600)
def refresh_survey(attempt: Attempt) -> None:
    from surveys.segmenting.computing import refresh

    if survey := Survey.objects.filter(pk=attempt.key).first():
        refresh(survey, attempt)


@job("surveys.run", queue=Queue.SLOW, time_limit=3600)
def compute_run(attempt: Attempt) -> None:
    from surveys.segmenting.computing import complete

    if run := Run.objects.filter(pk=attempt.key, shown=None).first():
        complete(run, attempt)


@job("surveys.compare", queue=Queue.SLOW, time_limit=3600)
def compare_cut(attempt: Attempt) -> None:
    from surveys.segmenting.computing import compare_without_ontology

    if cut := Cut.objects.filter(pk=attempt.key).first():
        compare_without_ontology(cut)


@job("surveys.forget", queue=Queue.SLOW, time_limit=3600)
def forget_respondents(attempt: Attempt) -> None:
    from surveys.segmenting.computing import forget_deleted

    if survey := Survey.objects.filter(pk=attempt.key).first():
        forget_deleted(survey)


@job("surveys.import", queue=Queue.SLOW, time_limit=3600)
def import_file(attempt: Attempt) -> None:
    from surveys.importing.storing import ImportUndoneError, store_rows

    # The key is the survey, so that two files never check for repeats at the same time.
    errors = []
    for file in ImportedFile.objects.filter(survey=int(attempt.key), state=ImportedFile.State.IMPORTING).order_by("pk"):
        try:
            store_rows(file, attempt)
        except ImportUndoneError:
            continue
        except InputError as error:  # One bad file must not hold up the others.
            if ImportedFile.objects.filter(pk=file.pk).exclude(state=ImportedFile.State.UNDONE).exists():
                errors.append(error)
    if errors:
        raise errors[0]


@job("surveys.tidy", queue=Queue.SLOW, every=timedelta(days=1))
def discard_old_previews(attempt: Attempt) -> None:
    from surveys.importing.uploads import discard_upload

    old = ImportedFile.objects.filter(state=ImportedFile.State.PREVIEW, created_at__lt=timezone.now() - PREVIEW_LIFE)
    for file in old:
        discard_upload(file)
