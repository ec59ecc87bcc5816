"""Saving a question. Answers follow a correction; they stay behind when the meaning changes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import orjson
from django.db import connection, transaction
from django.db.models import TextField
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.translation import gettext as _

from common.errors import AmbiguousInputError, Choice, ConflictError, InputError
from surveys import jobs
from surveys.engine.kinds import CHOICE_KINDS, Kind
from surveys.engine.options import edits, scale_steps
from surveys.engine.options.identity import Option, compute_digest, normalize_text
from surveys.models import Question, Respondent
from surveys.models.questionnaire import increment_revision, lock_survey
from surveys.question_sets import freeze_question_sets
from surveys.segmenting.relabeling import relabel_cuts

MAX_OPTIONS = 300
MAX_OPTION_LENGTH = 500


class Change(StrEnum):
    CORRECTION = "correction"
    NEW = "new"


@dataclass(frozen=True)
class EditIntent:
    """What the analyst says about an edit, beyond the question's new fields."""

    change: str = ""  # a `Change`; with "", only typo corrections are inferred
    corrections: Mapping[str, str] = field(default_factory=dict)  # old option text to new; overrides `change`
    new_options: Collection[str] = ()  # texts that correct no option; overrides `change`
    off_scale: Mapping[str, bool] = field(default_factory=dict)  # by option text; overrides detection
    version: str = ""  # from `compute_version`, when the analyst read the question


class AmbiguousEditError(AmbiguousInputError):
    """`removed` and `added` are the option texts that could not be paired."""

    def __init__(self, message: str, removed: Sequence[str] = (), added: Sequence[str] = ()) -> None:
        super().__init__(message, "change", get_change_choices())
        self.removed, self.added = removed, added


def get_change_choices() -> list[Choice]:
    return [
        Choice(Change.CORRECTION.value, _("A correction: earlier answers take the new wording")),
        Choice(Change.NEW.value, _("A new question or option: earlier respondents count as not asked")),
    ]


def compute_version(question: Question) -> str:
    fields = [question.title, question.kind, question.options, question.is_required, question.is_asked]
    return compute_digest(orjson.dumps([*fields, question.off_scale]).decode())


def check_options(question: Question) -> None:
    if question.kind in CHOICE_KINDS and question.is_asked and not has_enough_options(question):
        raise InputError(_("Give the options to choose from, one on each line."))
    if len(question.options) > MAX_OPTIONS or any(len(option) > MAX_OPTION_LENGTH for option in question.options):
        message = _("A question can have %(count)d options of %(length)d characters at most.")
        raise InputError(message % {"count": MAX_OPTIONS, "length": MAX_OPTION_LENGTH})


def has_enough_options(question: Question) -> bool:
    return len(question.options) >= (1 if question.kind == Kind.MULTIPLE else 2)


def initialize_options(question: Question, intent: EditIntent) -> None:
    options = [Option(id, text) for id, text in enumerate(question.options, start=1)]
    _update_scale(question, options, {option.id for option in options}, intent.off_scale)
    question.set_options(options)


@transaction.atomic
def update_question(question: Question, intent: EditIntent) -> Question:
    """Save the edited fields of `question`. Return it, or the new question that replaces it."""
    survey = lock_survey(question.survey_id)
    before = survey.questions.filter(pk=question.pk).first()
    if before is None:
        raise ConflictError(_("This question has been deleted."))
    if intent.version and intent.version != compute_version(before):
        raise ConflictError(_("Someone changed this question after you opened it. Nothing is saved yet."))
    is_reworded = before.title != question.title
    is_answered = (is_reworded or before.options != question.options) and has_answers(before)
    is_live = survey.is_open and before.is_asked
    freeze_question_sets(survey.pk)
    question.last_option_id = before.last_option_id
    question.set_options(before.get_options())  # Also reserves the ids of options that this edit drops.
    for name in ("position", "heading", "file_id", "created_at"):
        setattr(question, name, getattr(before, name))
    if is_reworded and intent.change == Change.NEW and (is_answered or is_live):
        return _replace_question(before, question, intent)
    if is_reworded and not intent.change and not edits.is_typo_correction(before.title, question.title):
        if is_answered:
            message = _("“%(title)s” has answers. Is the new wording a correction, or a new question?")
            raise AmbiguousEditError(message % {"title": before.title})
        question.created_at = timezone.now()  # It counts as another question, so open forms must show it again.
    if is_reworded and is_answered:  # A file that still has the old title belongs to this question.
        question.heading = question.heading or normalize_text(before.title)

    corrections = _pair_options(before, question.options, intent, is_answered=is_answered)
    new_ids = before.generate_option_ids()
    options = edits.apply_edit(before.get_options(), before.options, question.options, corrections, new_ids)
    if before.options != question.options and not (is_answered or is_live):  # Nothing can refer to a removed option.
        options = [option for option in options if option.text in question.options or option.file_id]
    # `intent.off_scale` may name an option by its text from before this edit.
    overrides = {corrections.get(text, text): value for text, value in intent.off_scale.items()}
    overrides |= {text: value for text, value in intent.off_scale.items() if text in question.options}
    is_restructured = _edit_scale(before, question, options, overrides)
    if corrections:
        _link_text_answers(before)
    question.set_options(options)
    question.save()
    if corrections or is_reworded:
        increment_revision(survey.pk)
        relabel_cuts(survey, question.key, corrections, question.title)
    if is_restructured or _joins_text_answers(question, corrections.values()):
        jobs.refresh_survey.enqueue(survey.pk, delay=jobs.REFRESH_DELAY)
    return question


def has_answers(question: Question) -> bool:
    return Respondent.objects.filter(survey=question.survey_id, answers__has_key=question.key).exists()


def _replace_question(old: Question, edited: Question, intent: EditIntent) -> Question:
    from surveys.questionnaires import move_question, save_question

    fields = {name: getattr(edited, name) for name in ("title", "kind", "options", "is_required", "is_asked")}
    inherited = {option.text: option.is_off_scale for option in old.get_options() if old.kind == Kind.SCALE}
    new = save_question(Question(survey=old.survey, **fields), EditIntent(off_scale=inherited | dict(intent.off_scale)))
    Question.objects.filter(pk=old.pk).update(is_asked=False)
    move_question(new, list(old.survey.questions.all()).index(old))
    return new


def _pair_options(before: Question, texts: list[str], intent: EditIntent, *, is_answered: bool) -> dict[str, str]:
    """Return the corrections, old text to new. Raise `AmbiguousEditError` if the analyst must choose."""
    known = before.build_option_index().by_text
    for old, new in intent.corrections.items():
        if old not in known or (new not in texts and new not in before.options):
            message = _("“%(old)s” cannot become “%(new)s”: both must be options of this question.")
            raise InputError(message % {"old": old, "new": new})
    corrections = dict(intent.corrections)

    def list_unpaired() -> tuple[list[str], list[str]]:
        settled = {*before.options, *corrections.values(), *intent.new_options}
        removed = [text for text in before.options if text not in texts and text not in corrections]
        return removed, [text for text in texts if text not in settled]

    # Another spelling of an existing option is that option, whatever `intent.change` says.
    unlisted = {normalize_text(text): text for text in known if text not in texts and text not in corrections}
    for text in list_unpaired()[1]:
        if text not in known and (old := unlisted.pop(normalize_text(text), "")):
            corrections[old] = text
    if intent.change != Change.NEW:
        corrections |= edits.pair_typo_corrections(*list_unpaired())
        if intent.change == Change.CORRECTION:
            removed, added = list_unpaired()
            pairs = edits.pair_by_position([corrections.get(text, text) for text in before.options], texts)
            corrections |= {old: new for old, new in pairs.items() if old in removed and new in added}
        removed, added = list_unpaired()
        if removed and added and is_answered:
            message = _("“%(old)s” is gone and “%(new)s” is new. Is that a correction, or a new option?")
            raise AmbiguousEditError(message % {"old": removed[0], "new": added[0]}, removed, added)
    # An option that is merged into one that is corrected in the same edit follows it.
    followed = {old: new if new in texts else corrections.get(new, new) for old, new in corrections.items()}
    return {old: new for old, new in followed.items() if old != new}


def _edit_scale(before: Question, question: Question, options: list[Option], off_scale: Mapping[str, bool]) -> bool:
    """Update the scale settings of `options`. Return whether the edit can change any figure."""
    old_options = before.get_options()
    old_texts = {option.id: option.text for option in old_options}
    was_listed = {option.id for option in old_options if option.text in before.options}
    listed = {option.id for option in options if option.text in question.options}
    for option in options:
        if option.id in listed - was_listed:
            option.is_off_scale = False
    if question.kind == Kind.SCALE != before.kind:
        # Write-ins of a former single choice have no position, so they do not become steps.
        overrides = {option.text: True for option in options if option.id not in listed and question.options}
        _update_scale(question, options, set(old_texts) | listed, overrides | dict(off_scale))
        return True

    def summarize(some: Sequence[Option], listed_ids: set[int]) -> list[tuple[int, bool, bool]]:
        return [(option.id, option.is_off_scale, option.id in listed_ids) for option in some]

    old_values = [option.value for option in old_options]
    _mark_off_scale(question, options, listed - was_listed, off_scale)
    is_restructured = summarize(old_options, was_listed) != summarize(options, listed)
    if question.kind == Kind.SCALE and is_restructured:
        scale_steps.assign_values(options)
    elif question.kind == Kind.SCALE:
        scale_steps.correct_values(options, old_texts)
    return is_restructured or before.kind != question.kind or old_values != [option.value for option in options]


def _update_scale(question: Question, options: list[Option], new_ids: set[int], overrides: Mapping[str, bool]) -> None:
    _mark_off_scale(question, options, new_ids, overrides)
    if question.kind == Kind.SCALE:
        scale_steps.assign_values(options)


def _mark_off_scale(
    question: Question, options: list[Option], new_ids: set[int], overrides: Mapping[str, bool]
) -> None:
    """Only new options are classified by their text, so that a correction changes no figure."""
    if question.kind == Kind.SCALE:
        detected = scale_steps.find_off_scale_texts(question.options or [option.text for option in options])
        for option in options:
            default = option.text in detected if option.id in new_ids else option.is_off_scale
            option.is_off_scale = overrides.get(option.text, default)


def _link_text_answers(question: Question) -> None:
    """Replace texts that name an option with its id, before the option's text changes."""
    from surveys.stored import StoredAnswerJSON

    index = question.build_option_index()
    respondents = Respondent.objects.filter(survey=question.survey_id)
    with_text = respondents.alias(answer=StoredAnswerJSON(question=question.pk)).filter(answer__contains='"')
    updates = []
    for pk, stored in with_text.values_list("pk", Cast("answers", TextField())).iterator():
        answers = orjson.loads(stored)
        linked = answers | {question.key: index.encode_answer(answers[question.key])}
        if (content := orjson.dumps(linked)) != orjson.dumps(answers):
            updates.append((content.decode(), pk))
    with connection.cursor() as cursor:
        cursor.executemany("UPDATE surveys_respondent SET answers = %s WHERE id = %s", updates)


def _joins_text_answers(question: Question, texts: Collection[str]) -> bool:
    """Whether an answer that is stored as text matches one of `texts`, and so now counts as that option."""
    from surveys.stored import count_texts

    keys = set(map(normalize_text, texts))
    return bool(keys) and any(normalize_text(text) in keys for text in count_texts(question.survey, [question])[0])
