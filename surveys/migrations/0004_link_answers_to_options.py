"""Give options ids, store answers and filters by id, and take imported write-ins off the forms."""

import re
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from itertools import batched
from typing import Any

import orjson
from django.db import migrations
from django.db.models import TextField
from django.db.models.functions import Cast

from surveys.engine.options import scale_steps, write_ins
from surveys.engine.options.edits import pair_typo_corrections
from surveys.engine.options.identity import Option, compute_digest, list_parts, normalize_text

CHOICE_KINDS = ("single", "multiple", "scale")
CHUNK_ROWS = 2_000
NEVER = float("inf")
SHORT_LABEL = re.compile(r"[^\s\d@]{1,20}( [^\s\d@]{1,20}){0,2}")


@dataclass
class Usage:
    """How one question's texts were chosen. Respondent ids give the order."""

    answered_count: int = 0
    has_box_columns: bool = False
    counts: Counter[str] = field(default_factory=Counter)
    first_on_form: dict[str, int] = field(default_factory=dict)
    first_imported: dict[str, int] = field(default_factory=dict)
    last_chosen: dict[str, int] = field(default_factory=dict)


def iterate_respondents(survey: Any) -> Any:
    """A chunk at a time, because SQLite cannot update a table while a cursor reads it."""
    respondents = survey.respondents.order_by("pk")
    for pks in batched(list(respondents.values_list("pk", flat=True)), CHUNK_ROWS, strict=False):
        rows = respondents.filter(pk__range=(pks[0], pks[-1])).values_list("pk", "file", Cast("answers", TextField()))
        yield [(pk, file_id, orjson.loads(answers)) for pk, file_id, answers in rows]


def count_usage(survey: Any, keys: list[str]) -> dict[str, Usage]:
    usages: dict[str, Usage] = defaultdict(Usage)
    for chunk in iterate_respondents(survey):
        for pk, file_id, answers in chunk:
            for key in answers.keys() & keys:
                usage = usages[key]
                usage.answered_count += 1
                # Only a column for each box gives an empty list, and its options come from the header.
                usage.has_box_columns |= bool(file_id) and answers[key] == []
                for text in {normalize_text(str(part)) for part in list_parts(answers[key])}:
                    usage.counts[text] += 1
                    (usage.first_imported if file_id else usage.first_on_form).setdefault(text, pk)
                    usage.last_chosen[text] = pk
    return usages


def classify_options(question: Any, usage: Usage, *, has_erased_rows: bool) -> tuple[set[str], set[str], set[str]]:
    """Return the texts that were copied from answers, those of them to unlist, and the texts to erase.

    Nothing recorded where an option came from. Imports appended theirs, so the options up to the last one that was
    chosen on the form before the first import are the analyst's.
    """
    quoted, unlisted, erased = set[str](), set[str](), set[str]()
    if not question.heading:
        return quoted, unlisted, erased
    first_import = min(usage.first_imported.values(), default=NEVER)
    keys = [normalize_text(text) for text in question.options]
    own_count = max(
        (i + 1 for i, key in enumerate(keys) if usage.first_on_form.get(key, NEVER) < first_import), default=0
    )
    for text in [*question.options[own_count:], *question.former_options]:
        key = normalize_text(text)
        if question.kind == "scale" and write_ins.is_standard_step(text):
            continue
        if not usage.counts[key]:
            # It may be all that is left of a deleted respondent.
            if has_erased_rows and not (own_count and SHORT_LABEL.fullmatch(text)):
                erased.add(text)
        elif usage.first_imported.get(key, NEVER) < usage.first_on_form.get(key, NEVER) and not usage.has_box_columns:
            quoted.add(text)
            if not write_ins.is_widely_chosen(usage.counts[key], usage.answered_count):
                unlisted.add(text)
    return quoted, unlisted, erased


def migrate_question(question: Any, usage: Usage, *, has_erased_rows: bool) -> set[str]:
    """Build `option_records`, and return the erased texts."""
    quoted, unlisted, erased = classify_options(question, usage, has_erased_rows=has_erased_rows)
    current = [text for text in dict.fromkeys(question.options) if text not in erased]
    former = [text for text in dict.fromkeys(question.former_options) if text not in erased and text not in current]

    def get_first_use(text: str) -> float:
        key = normalize_text(text)
        return min(usage.first_on_form.get(key, NEVER), usage.first_imported.get(key, NEVER))

    # Answers with a corrected typo keep their text, and count as the option that took its place.
    typos = {
        old: new
        for old, new in pair_typo_corrections(former, current).items()
        if normalize_text(old) == normalize_text(new)
        or usage.last_chosen.get(normalize_text(old), 0) < get_first_use(new)
    }
    texts = [*current, *(text for text in former if text not in typos)]
    options = {text: Option(id, text, is_quoted=text in quoted) for id, text in enumerate(texts, start=1)}
    for old, new in typos.items():
        options[new].former_digests.append(compute_digest(normalize_text(old)))
    if question.kind == "scale":
        for text in {*scale_steps.find_off_scale_texts(current), *former} & options.keys():
            options[text].is_off_scale = True
        scale_steps.assign_values(list(options.values()))
    question.option_records, question.last_option_id = list(map(asdict, options.values())), len(options)
    question.options = [text for text in current if text not in unlisted]
    if question.kind in CHOICE_KINDS and len(question.options) < (1 if question.kind == "multiple" else 2):
        question.is_asked = False
    question.save()
    return erased


def link_answers(survey: Any, ids_by_key: dict[str, dict[str, int]], connection: Any) -> None:
    for chunk in iterate_respondents(survey):
        updates = []
        for pk, _file_id, answers in chunk:
            linked = dict(answers)
            for key in answers.keys() & ids_by_key.keys():
                parts = [ids_by_key[key].get(str(part), part) for part in list_parts(answers[key])]
                linked[key] = parts if isinstance(answers[key], list) else parts[0]
            if linked != answers:
                updates.append((orjson.dumps(linked).decode(), pk))
        with connection.cursor() as cursor:
            cursor.executemany("UPDATE surveys_respondent SET answers = %s WHERE id = %s", updates)


def link_filters(survey: Any, ids_by_key: dict[str, dict[str, int]], erased: set[str]) -> None:
    for row in (survey, *survey.runs.defer("tree")):
        rules = [rule for rule in row.settings.get("filters", []) if rule.get("answers")]
        for rule in rules:
            ids = ids_by_key.get(str(rule["question"]), {})
            rule["option_ids"] = [ids[text] for text in rule["answers"] if text in ids]
            rule["answers"] = [text for text in rule["answers"] if text not in ids and text not in erased]
        if rules:
            row.save(update_fields=["settings"])


def erase_from_names(cuts: Any, erased: set[str]) -> None:
    prefixes = {normalize_text(text)[:18] for text in erased if len(text) >= 12}
    for cut in cuts.defer("members", "profile") if prefixes else ():
        for names in (cut.names, (cut.without_ontology or {}).get("names", [])):
            for index, name in enumerate(names):
                if any(prefix in normalize_text(name) for prefix in prefixes):
                    names[index] = f"Segment {index + 1}"
        cut.save(update_fields=["names", "without_ontology"])


def migrate_surveys(apps: Any, schema_editor: Any) -> None:
    for survey in apps.get_model("surveys", "Survey").objects.all():
        files = list(survey.imports.filter(state="done").defer("columns").order_by("pk"))
        for index, file in enumerate(files):
            if file.added < file.rows:
                file.overlapping_file_ids = [earlier.pk for earlier in files[:index]]
                file.save(update_fields=["overlapping_file_ids"])
        # A pending preview may predate an imported question, and must then join it. Other questions predate them all.
        survey.questions.filter(heading="").update(created_at=survey.created_at)
        questions = {str(q.pk): q for q in survey.questions.all() if q.options or q.former_options}
        if not questions:
            continue
        usages = count_usage(survey, list(questions))
        has_erased_rows = survey.erased.exclude(file=None).exists()
        erased = set[str]()
        for key, question in questions.items():
            erased |= migrate_question(question, usages[key], has_erased_rows=has_erased_rows)
        ids_by_key = {
            key: {record["text"]: record["id"] for record in question.option_records}
            for key, question in questions.items()
            if question.kind in CHOICE_KINDS
        }
        link_answers(survey, ids_by_key, schema_editor.connection)
        link_filters(survey, ids_by_key, erased)
        erase_from_names(apps.get_model("surveys", "Cut").objects.filter(run__survey=survey), erased)


class Migration(migrations.Migration):
    dependencies = [("surveys", "0003_option_identities")]

    operations = [migrations.RunPython(migrate_surveys)]
