"""Erasing the copies of answers that no remaining respondent has.

Answers are copied into options, filters, profiles, segment names, word choices, import notes and error messages.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from itertools import chain
from typing import Any

import orjson
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from common.errors import InputError
from common.models import Job
from surveys.engine.kinds import CHOICE_KINDS, Kind
from surveys.engine.options.identity import OptionIndex, StoredPart, list_parts
from surveys.models import Cut, Question, RespondentRevision, Run, Survey, WordChoice
from surveys.models.questionnaire import increment_revision
from surveys.question_editing import has_enough_options
from surveys.respondents import fold_quickly
from surveys.segmenting.relabeling import list_negation_prefixes, relabel_rows
from surveys.segmenting.wording import NAME_SEPARATOR

# A shorter text may occur by chance inside another, and names and notes quote at most about twice this length.
MIN_DISTINCTIVE_LENGTH = 12
QUOTED_PREFIX_LENGTH = 18
MIN_LENGTH_WITHIN_NAME = 7
ERASED_LABEL = "…"


def compute_key(text: str) -> str:
    return fold_quickly(text).rstrip(". ")


def _read_answers(rows: QuerySet[Any]) -> Iterator[dict[str, Any]]:
    return map(orjson.loads, rows.values_list(Cast("answers", TextField()), flat=True).iterator(2_000))


class AnswerValues:
    """The distinct option ids and texts in some respondents' answers, by question id."""

    def __init__(self) -> None:
        self.parts: dict[str, set[StoredPart]] = defaultdict(set)

    def add(self, answers: Mapping[str, Any]) -> None:
        for key, answer in answers.items():
            self.parts[key].update(list_parts(answer))

    def add_rows(self, rows: QuerySet[Any]) -> None:
        for answers in _read_answers(rows):
            self.add(answers)

    def list_own_texts(self, question: Question) -> dict[StoredPart, str]:
        """Return the key of each text that came from a respondent, by `_identify_part`."""
        index, texts = question.build_option_index(), dict[StoredPart, str]()
        for part in self.parts.get(question.key, ()):
            identity = _identify_part(index, part)
            if isinstance(identity, str):
                texts[identity] = identity
            elif (option := index.by_id.get(identity)) and option.is_quoted:
                texts[identity] = compute_key(option.text)
        return {identity: key for identity, key in texts.items() if key}

    def list_text_keys(self, questions: Iterable[Question]) -> set[str]:
        """A bare number or rating is left out, because finding it elsewhere says nothing about its author."""
        keys = (key for question in questions for key in self.list_own_texts(question).values())
        return {key for key in keys if not re.fullmatch(r"[-\d.,]{1,6}", key)}


def _identify_part(index: OptionIndex, part: StoredPart) -> StoredPart:
    """Return the id of the option that `part` names, or else its normalized text."""
    option = index.find_option(part)
    return option.id if option else compute_key(part) if isinstance(part, str) else part


def erase_traces(
    survey: Survey, removed: AnswerValues, extra_keys: Set[str] = frozenset(), undone_file_ids: Set[int] = frozenset()
) -> set[str]:
    """Erase the copies of `removed`, whose rows are already deleted. The caller holds the survey's lock.

    Return the keys of the erased texts. `extra_keys` are checked even if no table has a copy of them.
    """
    increment_revision(survey.pk)
    questions = list(survey.questions.all())
    cuts = list(Cut.objects.select_for_update(of=["self"]).filter(run__survey=survey).defer("members"))
    messages = _MessageStore(survey)
    copied_keys = {
        *extra_keys,
        *WordChoice.objects.values_list("word", flat=True),
        *(compute_key(label) for cut in cuts for _key, label in _list_labels(cut)),
        *(compute_key(text) for _row, rule in messages.filters for text in rule.get("answers", [])),
    }
    prose = fold_quickly(" ".join(chain(messages.list_texts(), *map(_list_names, cuts))))
    # Only copied texts are looked for among the remaining answers, which usually ends the scan early.
    candidates = {}
    for question in questions:
        own = removed.list_own_texts(question).items()
        candidates[question] = {
            identity: key
            for identity, key in own
            if isinstance(identity, int) or key in copied_keys or _quotes(prose, key)
        } | {
            o.id: compute_key(o.text) if o.is_quoted else ""
            for o in question.get_options()
            if o.file_id in undone_file_ids
        }
    erased = _select_unused(survey, candidates)
    for question, texts in erased.items():
        _delete_options(question, texts.keys())
    keys_by_question = {question.key: set(texts.values()) - {""} for question, texts in erased.items()}
    keys = set().union(*keys_by_question.values())
    if keys:
        messages.erase(keys_by_question, keys)
        _delete_word_choices(keys)
        concept_keys = _find_concept_keys(survey, erased)
        for cut in cuts:
            _erase_from_cut(cut, {key: own - concept_keys for key, own in keys_by_question.items()})
    return keys


def _quotes(prose: str, key: str) -> bool:
    if len(key) >= MIN_DISTINCTIVE_LENGTH:
        return key[:QUOTED_PREFIX_LENGTH] in prose
    is_word = any(map(str.isalpha, key)) or len(key) > 6
    return is_word and key in prose and bool(re.search(rf"(?<!\w){re.escape(key)}(?!\w)", prose))


def _select_unused(
    survey: Survey, candidates: Mapping[Question, dict[StoredPart, str]]
) -> dict[Question, dict[StoredPart, str]]:
    unused = {question: dict(texts) for question, texts in candidates.items() if texts}
    pending = [(q.key, q.build_option_index(), texts, set[StoredPart]()) for q, texts in unused.items()]
    revisions = RespondentRevision.objects.filter(file__survey=survey)
    for answers in chain(_read_answers(survey.respondents.all()), _read_answers(revisions)) if pending else ():
        for key, index, texts, seen in pending:
            for part in list_parts(answers.get(key, ())):
                if part not in seen:
                    seen.add(part)
                    if texts.pop(_identify_part(index, part), None) is not None and not texts:
                        pending = [entry for entry in pending if entry[2]]
        if not pending:
            break
    return {question: texts for question, texts in unused.items() if texts}


def _delete_options(question: Question, identities: Collection[StoredPart]) -> None:
    before = question.get_options()
    if len(options := [option for option in before if option.id not in identities]) < len(before):
        question.set_options(before)  # Reserves the ids.
        question.set_options(options)
        texts = {option.text for option in options}
        question.options = [text for text in question.options if text in texts]
        question.is_asked &= question.kind not in CHOICE_KINDS or has_enough_options(question)
        question.save()


def _delete_word_choices(keys: Set[str]) -> None:
    """A choice serves every survey, so it stays while any of them has the word."""
    from surveys.stored import count_texts

    unused = {word for word in WordChoice.objects.values_list("word", flat=True) if word in keys}
    for survey in Survey.objects.filter(questions__kind=Kind.WORD).distinct() if unused else ():
        for counts in count_texts(survey, survey.questions.filter(kind=Kind.WORD)):
            unused -= set(map(compute_key, counts))
    for word in unused:
        WordChoice.objects.filter(word=word).delete()


def _find_concept_keys(survey: Survey, erased: Mapping[Question, dict[StoredPart, str]]) -> set[str]:
    """A concept's label in a profile or a name comes from the taxonomy, even if a respondent also typed it."""
    from surveys.meanings import load_meanings

    keys = {key for question, texts in erased.items() if question.kind == Kind.WORD for key in texts.values()}
    try:
        taxonomy = load_meanings(survey.taxonomy).taxonomy if keys else None
    except InputError:  # WordNet is no longer installed.
        return set()
    return {key for key in keys if taxonomy and taxonomy.candidates(key)[0] == "label"}


def _list_labels(cut: Cut) -> Iterator[tuple[str, str]]:
    for question in cut.profile["questions"]:
        yield from ((question["key"], text) for row in question["rows"] for text in (row["label"], *row["steps"]))


def _list_names(cut: Cut) -> list[str]:
    return [*cut.names, *(cut.without_ontology or {}).get("names", [])]


def _erase_from_cut(cut: Cut, keys_by_question: Mapping[str, Set[str]]) -> None:
    """The `surveys.forget` job then computes the profile's figures again."""
    before = orjson.dumps([cut.profile, cut.names, cut.without_ontology])
    for question in cut.profile["questions"]:
        own = keys_by_question.get(question["key"], set())
        labels = (label for key, label in _list_labels(cut) if key == question["key"])
        relabel_rows(question, {label: ERASED_LABEL for label in labels if compute_key(label) in own})
    keys = set().union(*keys_by_question.values()) - {compute_key(label) for _key, label in _list_labels(cut)}
    for names in (cut.names, (cut.without_ontology or {}).get("names", [])):
        for index, name in enumerate(names):
            parts = name.split(NAME_SEPARATOR)
            if (kept := [part for part in parts if not _is_named_after(compute_key(part), keys)]) != parts:
                shortened = NAME_SEPARATOR.join(kept)
                is_usable = shortened and shortened not in names
                names[index] = shortened if is_usable else _("Segment %(number)d") % {"number": index + 1}
    if before != orjson.dumps([cut.profile, cut.names, cut.without_ontology]):
        cut.save(update_fields=["profile", "names", "without_ontology"])


def _is_named_after(name: str, keys: Set[str]) -> bool:
    """A short text counts only as the whole answer, so that "Beach families" outlasts the answer "beach"."""
    answer = name.rpartition(": ")[2]
    if not keys.isdisjoint([name, answer, *(name.removeprefix(prefix) for prefix in list_negation_prefixes())]):
        return True
    return any(len(key) >= MIN_LENGTH_WITHIN_NAME and _quotes(name, key) for key in keys)


class _MessageStore:
    """A survey's filters, import notes and error messages."""

    def __init__(self, survey: Survey) -> None:
        self.runs = list(survey.runs.only("settings", "error", "survey"))
        configured: list[Survey | Run] = [survey, *self.runs]
        self.filters = [(row, rule) for row in configured for rule in row.settings.get("filters", [])]
        self.files = list(survey.imports.only("notes", "survey"))
        self.failures: list[Job | Run] = [
            *Job.objects.filter(name__startswith="surveys.").exclude(error=""),
            *self.runs,
        ]

    def list_texts(self) -> list[str]:
        return [*(note for file in self.files for note in file.notes), *(row.error for row in self.failures)]

    def erase(self, keys_by_question: Mapping[str, Set[str]], keys: Set[str]) -> None:
        def is_quoting(text: str) -> bool:
            prose = fold_quickly(text)
            return any(_quotes(prose, key) for key in keys)

        for row, rule in self.filters:
            own = keys_by_question.get(str(rule["question"]), set())
            if erased := [text for text in rule.get("answers", []) if compute_key(text) in own]:
                # With an `option_ids` key, even an empty filter still selects by answer.
                rule |= {"answers": [text for text in rule["answers"] if text not in erased]}
                rule.setdefault("option_ids", [])
                row.save(update_fields=["settings"])
        for file in self.files:
            if any(map(is_quoting, file.notes)):
                file.notes = [note for note in file.notes if not is_quoting(note)]
                file.save(update_fields=["notes"])
        for failure in self.failures:
            if failure.error and is_quoting(failure.error):
                failure.error = _("The message quoted a deleted respondent, and was erased.")
                failure.save(update_fields=["error"])
