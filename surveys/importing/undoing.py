"""Taking an import out of a survey again."""

from django.db import transaction
from django.utils.translation import gettext as _

from common.errors import ConflictError
from common.jobs.storage import delete_file_on_commit
from surveys import jobs
from surveys.engine.options.identity import normalize_text
from surveys.erasing.traces import AnswerValues, erase_traces
from surveys.models import ImportedFile, Respondent, RespondentRevision, Survey
from surveys.models.questionnaire import lock_survey
from surveys.question_editing import has_answers
from surveys.questionnaires import remove_question

State = ImportedFile.State
# The other keys of a previewed column may quote answers.
KEPT_COLUMN_KEYS = ("title", "kind", "question", "answered")


def release_upload(file: ImportedFile, state: ImportedFile.State) -> None:
    """Delete the stored upload, and what its preview quoted from it."""
    if file.stored_as:
        delete_file_on_commit(file.stored_as)
    file.columns = [
        {key: column[key] for key in KEPT_COLUMN_KEYS} | {"examples": [], "notes": []} for column in file.columns
    ]
    file.state, file.stored_as, file.read_options = state, "", {}
    file.save()


@transaction.atomic
def undo_import(file: ImportedFile) -> None:
    """Remove what `file` added and restore what it updated. Respondents deleted since then stay deleted."""
    survey = lock_survey(file.survey_id)
    file.refresh_from_db()
    if file.state not in (State.IMPORTING, State.DONE):
        raise ConflictError(_("This file is not imported, so there is nothing to undo."))
    for other in survey.imports.filter(state__in=[State.IMPORTING, State.DONE]).defer("columns").order_by("-pk"):
        if file.pk in other.overlapping_file_ids:
            message = _("“%(name)s” was imported later and has some of the same rows. Undo that import first.")
            raise ConflictError(message % {"name": other.name})
    removed = AnswerValues()
    for revision in file.revisions.select_related("respondent").order_by("-pk").iterator():
        removed.add(revision.respondent.answers)
        Respondent.objects.filter(pk=revision.respondent_id).update(
            answers=revision.answers, fingerprint=revision.fingerprint, question_set=revision.question_set_id
        )
    file.revisions.all().delete()
    added = survey.respondents.filter(file=file)
    removed.add_rows(added)
    RespondentRevision.objects.filter(respondent__file=file).delete()
    added.delete()
    file.notes, file.overlapping_file_ids = [], []
    release_upload(file, State.UNDONE)
    undone_ids = set(survey.imports.filter(state=State.UNDONE).values_list("pk", flat=True))
    erase_traces(survey, removed, undone_file_ids=undone_ids)
    _remove_questions(survey, file, undone_ids)
    jobs.import_file.rows(survey.pk).filter(state="failed").delete()
    if survey.imports.filter(state=State.IMPORTING).exists():
        jobs.import_file.enqueue(survey.pk)
    jobs.forget_respondents.enqueue(survey.pk)
    jobs.refresh_survey.enqueue(survey.pk)


def _remove_questions(survey: Survey, file: ImportedFile, undone_ids: set[int]) -> None:
    imported = survey.imports.filter(state__in=[State.IMPORTING, State.DONE]).values_list("columns", flat=True)
    in_use = {column["question"] for columns in imported for column in columns} - {None}
    headings = {column["question"]: normalize_text(column["title"]) for column in file.columns}
    for question in survey.questions.exclude(pk__in=in_use):
        if question.file_id in undone_ids:
            if not has_answers(question):
                remove_question(question)
        elif question.heading == headings.get(question.pk):  # A column given to it by mistake must not match again.
            survey.questions.filter(pk=question.pk).update(heading="")
