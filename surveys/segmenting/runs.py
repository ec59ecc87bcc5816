"""What an analyst does with runs: ask for one, cut it, name its segments, pin it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from common.errors import InputError
from surveys import jobs
from surveys.models import Cut, Run, Survey
from surveys.models.questionnaire import lock_survey
from surveys.segmenting.filters import encode_filter

MAX_SEED = 2**31 - 1


@dataclass(frozen=True)
class Settings:
    """Questions are named by id. One with no weight has weight 1, and weight 0 leaves it out.

    A filter has a `question`, and `answers` and `option_ids` or a `minimum` and `maximum`. Dates are ISO text.
    """

    method: str = "default"
    segments: int | None = None
    seed: int = 0
    weights: Mapping[str, float] = field(default_factory=dict)
    respondent_weight: int | None = None
    filters: list[dict[str, Any]] = field(default_factory=list)
    since: str | None = None
    until: str | None = None


def runs_of(survey: Survey) -> QuerySet[Run]:
    return survey.runs.defer("tree").order_by("-pk")


def cuts_of(survey: Survey) -> QuerySet[Cut]:
    return Cut.objects.filter(run__survey=survey).select_related("run__survey").defer("members", "run__tree")


def current_cut_id(survey: Survey) -> int | None:
    """The pinned segments, or else the newest."""
    return survey.pinned_id or runs_of(survey).exclude(shown=None).values_list("shown", flat=True).first()


def current_cut(survey: Survey) -> Cut | None:
    return cuts_of(survey).filter(pk=current_cut_id(survey) or 0).first()


@transaction.atomic
def request_run(survey: Survey, settings: Settings) -> Run:
    named = {*settings.weights, *(str(rule["question"]) for rule in settings.filters)}
    named |= {str(settings.respondent_weight)} if settings.respondent_weight is not None else set()
    questions = {question.key: question for question in survey.questions.all()}
    if unknown := named - questions.keys():
        raise InputError(_("This survey has no question %(id)s.") % {"id": min(unknown)})
    filters = [encode_filter(rule, questions[str(rule["question"])]) for rule in settings.filters]
    settings = replace(settings, filters=filters)
    Survey.objects.filter(pk=survey.pk).update(settings=asdict(settings))
    run = Run.objects.create(survey=survey, settings=asdict(settings))
    jobs.compute_run.enqueue(run.pk)
    return run


def cut_run(run: Run, k: int) -> Cut:
    """Show the run in k segments. Runs for new answers then use that number too."""
    from surveys.segmenting.computing import compute_and_store, compute_cut, store_cut

    if run.state != "done":
        raise InputError(_("This run has no segments to cut."))
    cut = cuts_of(run.survey).filter(run=run, k=k).first()
    cut = cut or compute_and_store(run.survey_id, lambda: compute_cut(run, k), store_cut)
    with transaction.atomic():
        survey = lock_survey(run.survey_id)
        Run.objects.filter(pk=run.pk).update(shown=cut, is_automatic=False)
        Survey.objects.filter(pk=survey.pk).update(settings=survey.settings | {"segments": k})
    return cut


@transaction.atomic
def rename_segment(cut: Cut, number: int, name: str) -> None:
    """`number` counts from 1."""
    cut.names = Cut.objects.select_for_update().values_list("names", flat=True).get(pk=cut.pk)
    if not 1 <= number <= cut.k:
        raise InputError(_("There is no segment %(number)d.") % {"number": number})
    if name in cut.names[: number - 1] + cut.names[number:]:
        raise InputError(_("Another segment is called “%(name)s”.") % {"name": name})
    cut.names[number - 1] = name
    cut.save(update_fields=["names"])
    Run.objects.filter(pk=cut.run_id).update(is_automatic=False)


@transaction.atomic
def pin(survey: Survey, cut: Cut | None) -> None:
    """Keep these segments, and put new respondents into them. With None, new answers make new runs again."""
    survey.pinned = cut
    survey.save(update_fields=["pinned"])
    if cut:
        Run.objects.filter(pk=cut.run_id).update(is_automatic=False)
    jobs.refresh_survey.enqueue(survey.pk, delay=0 if cut else jobs.REFRESH_DELAY)


def unpin(cut: Cut) -> None:
    """Unpin only `cut`, so that a page opened earlier cannot undo a later pin."""
    with transaction.atomic():
        survey = lock_survey(cut.run.survey_id)
        if survey.pinned_id == cut.pk:
            pin(survey, None)


def delete_run(run: Run) -> None:
    if run.cuts.filter(pk=run.survey.pinned_id or 0).exists():
        raise InputError(_("This run is pinned. Unpin it first."))
    run.delete()


def is_refreshing(survey: Survey) -> bool:
    latest = (kind.latest(survey.pk) for kind in (jobs.refresh_survey, jobs.import_file))
    return any(job and job.is_pending for job in latest)
