"""An upload's preview: making it, applying the analyst's choices, and confirming or discarding it.

`surveys.importing.previews` loads the engine, so it is imported late.
"""

import uuid
from collections.abc import Mapping
from typing import IO, TYPE_CHECKING, Any, NoReturn

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from common.errors import AmbiguousInputError, Choice, ConflictError, InputError
from common.jobs.storage import delete_file_on_commit
from surveys import jobs
from surveys.engine.kinds import Kind
from surveys.engine.reading.options import FILE_OPTIONS, SCALE_ORDER
from surveys.models import ImportedFile, Survey

if TYPE_CHECKING:
    from surveys.engine.reading.survey import SurveyFile

MAX_UPLOAD_BYTES = 200 * 2**20
SKIP = "skip"
PREVIEW_ONLY_OPTIONS = ("corrections", "ambiguities")

# By column index from 0: `kind`, `question` (the id of the one that it adds to), `scale_order` and `keep_codes`.
IndexedCorrections = Mapping[int, Mapping[str, Any]]


def preview_upload(
    survey: Survey, upload: UploadedFile, choices: Mapping[str, str] | None = None, *, keep_unread: bool = False
) -> ImportedFile:
    """Store the upload and its preview. With `keep_unread`, a file that needs an encoding or sheet is stored too."""
    from surveys.importing.previews import build_preview, build_unread_preview

    if (upload.size or 0) > MAX_UPLOAD_BYTES:
        raise InputError(_("The file is larger than the limit of %(limit)d MB.") % {"limit": MAX_UPLOAD_BYTES >> 20})
    name, choices = (upload.name or "survey")[-60:].replace("\0", ""), choices or {}
    try:
        fields = build_preview(survey, upload.open("rb"), name, choices, {})
    except AmbiguousInputError as error:
        if not (keep_unread and error.choices):
            raise
        fields = build_unread_preview(error, choices)
    fields["read_options"]["version"] = 1
    stored_as = default_storage.save(f"surveys/{uuid.uuid4().hex}", upload.open("rb"))
    return ImportedFile.objects.create(survey=survey, name=name, stored_as=stored_as, **fields)


def get_version(file: ImportedFile) -> int:
    return int(file.read_options.get("version", 0))


def get_ambiguities(file: ImportedFile) -> list[dict[str, Any]]:
    """What the file does not settle. An entry with no `value` must be answered before the import."""
    return list(file.read_options.get("ambiguities", []))


def get_open_ambiguities(file: ImportedFile) -> list[dict[str, Any]]:
    return [ambiguity for ambiguity in get_ambiguities(file) if not ambiguity["value"]]


def get_scale_order(file: ImportedFile, title: str) -> list[str]:
    from surveys.engine.columns import answer_key

    return list(file.read_options.get("scale_orders", {}).get(answer_key(title), []))


def update_preview(
    file: ImportedFile,
    corrections: IndexedCorrections | None = None,
    choices: Mapping[str, str] | None = None,
    version: int | None = None,
) -> None:
    """Apply the changes, and any in the survey's questions. `version` is that of the preview that the analyst saw."""
    revised = _revise_preview(file, corrections or {}, choices or {}, version)
    if revised is not file:
        _save_preview(file, revised)


def confirm_upload(
    file: ImportedFile,
    corrections: IndexedCorrections,
    choices: Mapping[str, str] | None = None,
    version: int | None = None,
) -> None:
    """Apply the changes as `update_preview` does, and queue the import. If it raises, nothing has changed."""
    revised = _revise_preview(file, corrections, choices or {}, version)
    if open_ambiguities := get_open_ambiguities(revised):
        raise _build_ambiguity_error(revised, open_ambiguities[0])
    if not get_version(file) and _get_titles(revised) != _get_titles(file):
        raise ConflictError(_("This file is now read differently. Check its columns again."))
    question_ids = [plan["question"] for plan in revised.columns if plan["question"] and plan["kind"] != SKIP]
    if len(set(question_ids)) < len(question_ids):
        raise InputError(_("Each column must go to a different question of this survey."))
    if all(plan["kind"] == SKIP for plan in revised.columns):
        raise InputError(_("Keep at least one column."))
    with transaction.atomic():
        _save_preview(file, revised)
        file.read_options = {key: value for key, value in file.read_options.items() if key not in PREVIEW_ONLY_OPTIONS}
        file.state = ImportedFile.State.IMPORTING
        file.save(update_fields=["read_options", "state"])
        jobs.import_file.enqueue(file.survey_id)


@transaction.atomic
def discard_upload(file: ImportedFile) -> None:
    if not ImportedFile.objects.filter(pk=file.pk, state=ImportedFile.State.PREVIEW).delete()[0]:
        raise ConflictError(_("This file has been imported already."))
    delete_file_on_commit(file.stored_as)


def read_stored_file(file: ImportedFile) -> SurveyFile:
    """Read the stored upload with every choice made in its preview.

    A confirmed file must give the previewed columns. If it does not, it returns to its preview with an `InputError`.
    """
    from surveys.engine.columns import answer_key
    from surveys.importing.previews import build_read_options, read_upload

    kinds = {key: Kind(kind) for key, kind in file.read_options.get("kinds", {}).items()}
    kinds |= {answer_key(plan["title"]): Kind(plan["kind"]) for plan in file.columns if plan["kind"] != SKIP}
    is_legacy = not get_version(file)
    stored = {"separate_columns": list(map(answer_key, _get_titles(file)))} if is_legacy else file.read_options
    try:
        with _open_stored_file(file) as stream:
            read = read_upload(file.survey, stream, file.name, kinds, build_read_options(stored))
    except InputError as error:
        _reopen_preview(file, str(error))
    if file.state != ImportedFile.State.IMPORTING:
        return read
    if [column.title for column in read.columns] != _get_titles(file) or len(read.sheet) != file.rows:
        _reopen_preview(file, _("This file is now read differently."))
    if is_legacy and (ambiguity := next((one for one in read.ambiguities if not one.value), None)):
        _reopen_preview(file, ambiguity.message)
    return read


def _reopen_preview(file: ImportedFile, reason: str) -> NoReturn:
    """Return a confirmed file that cannot be imported to its preview, so that it does not block later files."""
    importing = ImportedFile.objects.filter(survey=file.survey_id, state=ImportedFile.State.IMPORTING)
    with transaction.atomic():
        choices = {option: file.read_options[option] for option in FILE_OPTIONS if option in file.read_options}
        reopened = {"state": ImportedFile.State.PREVIEW, "read_options": choices, "created_at": timezone.now()}
        if importing.filter(pk=file.pk).update(**reopened) and importing.exists():
            jobs.import_file.enqueue(file.survey_id)
    message = _("%(name)s was not imported. %(reason)s Check its columns again.")
    raise InputError(message % {"name": file.name, "reason": reason})


def _open_stored_file(file: ImportedFile) -> IO[bytes]:
    try:
        return default_storage.open(file.stored_as)
    except FileNotFoundError as error:
        raise InputError(_("The uploaded file is no longer stored. Discard it, and upload it again.")) from error


def _get_titles(file: ImportedFile) -> list[str]:
    return [plan["title"] for plan in file.columns]


def _revise_preview(
    file: ImportedFile, corrections: IndexedCorrections, choices: Mapping[str, str], version: int | None
) -> ImportedFile:
    """An unsaved preview with the changes applied, or `file` itself if its preview is still right."""
    from surveys.importing.previews import build_preview, build_unread_preview

    validate_preview_version(file, version)
    earlier_choices = {option: file.read_options[option] for option in FILE_OPTIONS if option in file.read_options}
    changed = {option for option, value in choices.items() if value != earlier_choices.get(option, "")}
    merged = _merge_corrections(file, corrections)
    if not changed and merged == file.read_options.get("corrections", {}) and not _is_outdated(file):
        return file
    if "sheet" in changed:
        earlier_choices.pop("first_row", None)
    if "encoding" in changed:  # the steps were decoded with the earlier one
        merged = {title: {k: v for k, v in one.items() if k != SCALE_ORDER} for title, one in merged.items()}
    choices = {option: value for option, value in {**earlier_choices, **choices}.items() if value}
    try:
        with _open_stored_file(file) as stream:
            fields = build_preview(file.survey, stream, file.name, choices, merged)
    except AmbiguousInputError as error:
        if file.columns and error.option in changed:
            raise
        fields = build_unread_preview(error, choices)
    else:
        # A file that decodes raises no question, yet a wrong encoding must remain correctable.
        encodings = [one for one in get_ambiguities(file) if one["option"] == "encoding" and "encoding" in choices]
        fields["read_options"]["ambiguities"][:0] = [{**one, "value": choices["encoding"]} for one in encodings]
    fields["read_options"]["version"] = get_version(file) + 1
    return ImportedFile(**fields)


def _merge_corrections(file: ImportedFile, corrections: IndexedCorrections) -> dict[str, dict[str, Any]]:
    """The earlier corrections and the new ones, by column title."""
    from surveys.engine.reading.scales import validate_scale_order

    if not corrections.keys() <= set(range(len(file.columns))):
        raise InputError(_("The file has no such column."))
    question_ids = {correction["question"] for correction in corrections.values() if correction.get("question")}
    if question_ids and not question_ids <= set(file.survey.questions.values_list("pk", flat=True)):
        raise InputError(_("Each column must go to a different question of this survey."))
    merged = dict(file.read_options.get("corrections", {}))
    for index, correction in corrections.items():
        title = file.columns[index]["title"]
        if SCALE_ORDER in correction:
            validate_scale_order(title, correction[SCALE_ORDER])
            correction = {"kind": Kind.SCALE.value, **correction}
        if correction:
            merged[title] = {**merged.get(title, {}), **correction}
    return merged


def _is_outdated(file: ImportedFile) -> bool:
    """Whether an earlier release made the preview, or the questions that its columns add to have changed since."""
    from surveys.engine.columns import answer_key
    from surveys.importing.previews import match_questions

    matches = match_questions(file.survey, file.read_options.get("corrections", {}))
    for plan in file.columns:
        question = matches.get(answer_key(plan["title"]))
        if plan["question"] != (question and question.pk) or (question and plan["kind"] not in (question.kind, SKIP)):
            return True
    return not get_version(file)


def validate_preview_version(file: ImportedFile | None, version: int | None) -> ImportedFile:
    """Return `file` if it is still in preview, at `version` if one is given. Otherwise raise `ConflictError`."""
    if file is None:
        raise ConflictError(_("This file has been discarded."))
    if file.state != ImportedFile.State.PREVIEW:
        raise ConflictError(_("This file has been imported already."))
    if version not in (None, get_version(file)):
        raise ConflictError(_("This preview has changed since you opened it. Check it again."))
    return file


@transaction.atomic
def _save_preview(file: ImportedFile, revised: ImportedFile) -> None:
    validate_preview_version(ImportedFile.objects.select_for_update().filter(pk=file.pk).first(), get_version(file))
    names = ["tool", "rows", "question_count", "notes", "columns", "read_options"]
    for name in names:
        setattr(file, name, getattr(revised, name))
    file.save(update_fields=names)


def _build_ambiguity_error(file: ImportedFile, ambiguity: Mapping[str, Any]) -> AmbiguousInputError:
    choices = [Choice(**choice) for choice in ambiguity["choices"]]
    prefix = f"{ambiguity['columns'][0]}: " if ambiguity["columns"] else ""
    if ambiguity["option"] == SCALE_ORDER:
        choices = [Choice(step, step) for step in get_scale_order(file, ambiguity["columns"][0])]
    return AmbiguousInputError(f"{prefix}{ambiguity['message']}", ambiguity["option"], choices)
