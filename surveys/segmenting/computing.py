"""Running the engine on stored answers. All the work comes first, and one short transaction stores it."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from django.db import transaction
from scipy.optimize import linear_sum_assignment

from common.errors import InputError
from common.jobs.run import Run as Attempt
from surveys import jobs
from surveys.engine.clustering.segmenter import Segmenter
from surveys.engine.clustering.ward import Tree
from surveys.engine.columns import Ints
from surveys.engine.explaining.pictures import dendrogram
from surveys.models import Cut, Run, Survey
from surveys.models.questionnaire import lock_survey
from surveys.segmenting.runs import Settings, runs_of
from surveys.segmenting.study import Study
from surveys.segmenting.wording import generated_names
from surveys.stored import look_up, pack, unpack

FEWEST_RESPONDENTS = 10
AUTOMATIC_RUNS_KEPT = 20
UNLOCKED_ATTEMPTS = 3


def refresh(survey: Survey, attempt: Attempt) -> None:
    """Take in new answers: into the pinned segments, or else as a new run."""
    if survey.pinned:
        _update_cut(survey.pk, survey.pinned.pk, _assign_newcomers)
    elif survey.respondents.count() >= FEWEST_RESPONDENTS:
        complete(Run(survey=survey, is_automatic=True), attempt)
        old = runs_of(survey).filter(is_automatic=True).values_list("pk", flat=True)[AUTOMATIC_RUNS_KEPT:]
        runs_of(survey).filter(pk__in=list(old), is_automatic=True).delete()


def compute_and_store[Result, Stored](
    survey_id: int, compute: Callable[[], Result], store: Callable[[Result], Stored]
) -> Stored:
    """Compute again if the survey's revision changed meanwhile, so that no erased or corrected text is stored."""
    for _ in range(UNLOCKED_ATTEMPTS):
        revision = Survey.objects.filter(pk=survey_id).values_list("revision", flat=True).first()
        result = compute()
        with transaction.atomic():
            if lock_survey(survey_id).revision == revision:
                return store(result)
    with transaction.atomic():
        lock_survey(survey_id)
        return store(compute())


def complete(run: Run, attempt: Attempt) -> None:
    """Compute a run and its first cut. Why it cannot be done is kept on the run, where the analyst looks."""

    def compute() -> Cut | None:
        # An erasure may have changed the filters.
        source = Run.objects.filter(pk=run.pk) if run.pk else Survey.objects.filter(pk=run.survey_id)
        stored_settings = source.values_list("settings", flat=True).first()
        run.settings, run.error = asdict(Settings(**stored_settings or {})), ""
        try:
            study = Study.of(run.survey, run.settings)
            study = study.only(study.passes_filter())
            segmenter = study.segmenter()
            suggestion = segmenter.suggest()
            cut = _cut(run, study, segmenter, study.settings.segments or suggestion.k)
        except InputError as error:
            run.error = str(error)
            return None
        run.respondents, run.suggestion = len(study.weights), asdict(suggestion)
        run.tree = pack(study.answers.ids, leaves=segmenter.tree.leaves.astype(np.int16), merges=segmenter.tree.merges)
        return cut

    def store(cut: Cut | None) -> None:
        with attempt.finishing():
            if not run.pk or Run.objects.filter(pk=run.pk).exists():
                run.save()
                Run.objects.filter(pk=run.pk).update(shown=cut and store_cut(cut))

    compute_and_store(run.survey_id, compute, store)


def compute_cut(run: Run, k: int) -> Cut:
    study, tree = Study.of(run.survey, run.settings), unpack(run.tree)
    leaves = look_up(study.answers.ids, tree, "leaves")
    study = study.only(leaves >= 0)
    return _cut(run, study, study.segmenter(Tree(leaves[leaves >= 0], tree["merges"])), k)


def _cut(run: Run, study: Study, segmenter: Segmenter, k: int) -> Cut:
    labels = segmenter.segment(k)
    profile = study.profile(segmenter, labels, k) | {"tree": dendrogram(segmenter.tree, labels, k)}
    return Cut(run=run, k=k, names=generated_names(profile), members=_members(study, labels), profile=profile)


def _members(study: Study, labels: Ints) -> bytes:
    return pack(study.answers.ids, labels=labels.astype(np.int8))


@transaction.atomic
def store_cut(cut: Cut) -> Cut:
    """Two analysts may ask for the same cut at once; the first one's stays."""
    fields = {"names": cut.names, "members": cut.members, "profile": cut.profile}
    stored, is_new = Cut.objects.get_or_create(run=cut.run, k=cut.k, defaults=fields)
    if is_new and cut.profile["uses_ontology"] and cut.k > 1:
        jobs.compare_cut.enqueue(stored.pk)
    return stored


def _with_members(cut: Cut) -> tuple[Study, Ints]:
    """Everyone, and their segment or -1."""
    study = Study.of(cut.run.survey, cut.run.settings)
    return study, look_up(study.answers.ids, unpack(cut.members), "labels")


def _update_cut(survey_id: int, pk: int, compute: Callable[[Cut], dict[str, Any] | None]) -> None:
    """Set the fields that `compute` returns. `None` deletes the cut's run, which has nothing left to describe."""
    row = Cut.objects.filter(pk=pk)

    def store(fields: dict[str, Any] | None) -> None:
        if fields is None:
            Run.objects.filter(cuts=pk).delete()
        elif fields:
            row.update(**fields)

    compute_and_store(survey_id, lambda: compute(cut) if (cut := row.first()) else {}, store)


def _assign_newcomers(cut: Cut) -> dict[str, Any] | None:
    study, labels = _with_members(cut)
    if not (labels >= 0).any():
        return None
    wanted = (labels >= 0) | study.passes_filter()
    study, labels = study.only(wanted), labels[wanted]
    # Only the run's own respondents define the segments, so that they do not drift.
    founders = np.where(np.isin(study.answers.ids, unpack(cut.run.tree)["ids"]), labels, -1)
    founders = founders if (founders >= 0).any() else labels  # They may all have come from an undone import.
    return _describe_again(cut, study, np.where(labels >= 0, labels, study.segmenter().assign(founders, cut.k)))


def _describe_again(cut: Cut, study: Study, labels: Ints) -> dict[str, Any]:
    return {
        "members": _members(study, labels),
        "profile": cut.profile | study.profile(study.segmenter(), labels, cut.k),
    }


def forget_deleted(survey: Survey) -> None:
    """Take deleted respondents out of every kept profile. A run with nothing left to describe goes."""
    present = np.fromiter(survey.respondents.values_list("pk", flat=True), np.int64)

    def describe_remaining(cut: Cut) -> dict[str, Any] | None:
        study, labels = _with_members(cut)
        if not (labels >= 0).any() or not (study := study.only(labels >= 0)).features:
            return None
        return _describe_again(cut, study, labels[labels >= 0])

    for pk in Cut.objects.filter(run__survey=survey).values_list("pk", flat=True):
        cut = Cut.objects.filter(pk=pk).first()
        if cut and not np.isin(unpack(cut.members)["ids"], present).all():
            _update_cut(survey.pk, pk, describe_remaining)
            if cut.without_ontology:
                jobs.compare_cut.enqueue(pk)


def compare_without_ontology(cut: Cut) -> None:
    """The same respondents, settings and number of segments, with each word only equal to itself."""
    _update_cut(cut.run.survey_id, cut.pk, _compare_with_plain_words)


def _compare_with_plain_words(cut: Cut) -> dict[str, Any] | None:
    study, labels = _with_members(cut)
    if not (labels >= 0).any():
        return None
    study, labels = replace(study.only(labels >= 0), meanings=None), labels[labels >= 0]
    plain = study.segmenter().segment(cut.k)
    profile = study.describe(plain, cut.k)
    overlap = np.bincount(labels * cut.k + plain, minlength=cut.k**2).reshape(cut.k, cut.k)
    ours, nearest = linear_sum_assignment(overlap, maximize=True)
    names = generated_names(profile)
    comparison = {
        "names": [names[segment] for segment in nearest],
        "shares": [profile["segments"][segment]["share"] for segment in nearest],
        "shared": (overlap[ours, nearest] / np.maximum(overlap.sum(axis=1), 1)).tolist(),
        "moved": float(1 - overlap[ours, nearest].sum() / len(labels)),
    }
    return {"without_ontology": comparison}
