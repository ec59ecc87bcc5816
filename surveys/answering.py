"""Taking answers. The public page and the API check them with one form."""

from collections.abc import Mapping
from datetime import UTC
from typing import Any, NamedTuple

from django import forms
from django.core import signing
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _
from rest_framework.request import Request

from common.rates import limit_rate
from surveys import jobs
from surveys.engine.kinds import CHOICE_KINDS, QUESTION_KINDS, Kind
from surveys.engine.options.identity import Option, compute_digest, list_parts
from surveys.models import Question, Respondent, Survey
from surveys.question_sets import store_question_set

# A coach party on one Wi-Fi network shares an address.
ANSWERS_PER_ADDRESS, RATE_SECONDS = 100, 600
MAX_WORD_ANSWER, MAX_TEXT_ANSWER = 200, 10_000
LARGEST_NUMBER = 1e15
MOST_RADIO_BUTTONS = 12


class ShownQuestion(NamedTuple):
    """A question as a form showed it. `option_ids` is keyed by the digest of each option's text."""

    identity: str
    option_ids: dict[str, int]


FormVersion = dict[str, ShownQuestion]  # by question id


def compute_identity(question: Question) -> str:
    """It changes when an unanswered question is reworded into another, and not when it is corrected."""
    return compute_digest(question.created_at.astimezone(UTC).isoformat(timespec="milliseconds"))


class AnswerForm(forms.Form):
    """Answers are read against `version`, the signed record of the form that the respondent opened.

    Without one, they are read against the current form, and earlier texts of its options are accepted too.
    """

    def __init__(
        self, survey: Survey, data: Mapping[str, Any] | None = None, version: str = "", *, is_public: bool = True
    ) -> None:
        super().__init__(None if data is None else {}, label_suffix="")
        self.survey, self.is_public = survey, is_public
        self._signer = signing.Signer(salt=f"surveys.form.{survey.code}")
        self._opened_version = self._read_version(version)
        self._listed_options: dict[str, list[Option]] = {}
        self._accepted_options: dict[str, dict[str, Option]] = {}
        self._repeated_keys: list[str] = []
        self.questions: list[Question] = []
        answers: dict[str, Any] = {}
        for question in survey.questions.filter(kind__in=QUESTION_KINDS):
            sent = forms.SelectMultiple().value_from_datadict(data or {}, self.files, question.key)
            is_sent = sent is not None and question.key in (data or {})
            if question.is_asked or is_sent:
                self.questions.append(question)
                answers[question.key] = self._add_field(question, list(list_parts(sent)) if is_sent else [])
        self.data = answers

    def _read_version(self, version: str) -> FormVersion | None:
        try:
            return {key: ShownQuestion(*fields) for key, fields in self._signer.unsign_object(version).items()}
        except signing.BadSignature:  # Also after SECRET_KEY changes, when the answers are still worth taking.
            return None

    @property
    def version(self) -> str:
        return self._signer.sign_object(self._build_version(), compress=True)

    def _build_version(self) -> FormVersion:
        return {
            question.key: ShownQuestion(
                compute_identity(question),
                {
                    compute_digest(text): option.id
                    for text, option in self._accepted_options.get(question.key, {}).items()
                },
            )
            for question in self.questions
        }

    def _add_field(self, question: Question, sent: list[Any]) -> Any:
        """Add the question's field, and return its value with each option under its current text."""
        was_shown = self._opened_version is None or question.key in self._opened_version
        is_required = question.is_required and question.is_asked and was_shown
        common: dict[str, Any] = {"label": question.title, "required": is_required}
        field: forms.Field
        if question.kind in CHOICE_KINDS:
            sent = self._resolve_options(question, sent)
            choices = [(text, text) for text in self._accepted_options[question.key]]
        if question.kind == Kind.NUMBER:
            field = forms.FloatField(min_value=-LARGEST_NUMBER, max_value=LARGEST_NUMBER, **common)
        elif question.kind == Kind.WORD:
            field = forms.CharField(max_length=MAX_WORD_ANSWER, help_text=_("A word or two."), **common)
        elif question.kind == Kind.TEXT:
            field = forms.CharField(max_length=MAX_TEXT_ANSWER, widget=forms.Textarea({"rows": 3}), **common)
        elif question.kind == Kind.MULTIPLE:
            field = forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, **common)
        elif len(choices) > MOST_RADIO_BUTTONS:
            field = forms.ChoiceField(choices=[("", ""), *choices], **common)
        else:
            field = forms.ChoiceField(choices=choices, widget=forms.RadioSelect, **common)
        self.fields[question.key] = field
        if question.kind == Kind.MULTIPLE:
            return sent
        if len(sent) > 1:  # Boxes were ticked on a form opened before the question's type changed.
            self._repeated_keys.append(question.key)
        return sent[-1] if sent else None

    def _resolve_options(self, question: Question, sent: list[Any]) -> list[str]:
        index = question.build_option_index()
        listed = self._listed_options[question.key] = [index.by_text[text] for text in question.options]
        # A question that is off the form may never have been public, so only the options that were sent are shown.
        is_shown = question.is_asked or question.key in (self._opened_version or {})
        accepted = self._accepted_options[question.key] = {option.text: option for option in listed if is_shown}
        shown = (self._opened_version or {}).get(question.key)
        shown_ids = shown.option_ids if shown else {}
        texts = []
        for text in map(str, sent):
            option = index.by_id.get(shown_ids.get(compute_digest(text), 0))
            if option is None:
                option = index.find_option(text)
                # Accepting an imported answer that is not on the form would confirm that a respondent wrote it.
                if option and option.is_quoted and self.is_public and option.text not in question.options:
                    option = None
            if option:
                accepted[option.text] = option
            texts.append(option.text if option else text)
        return list(dict.fromkeys(texts))

    def clean(self) -> None:
        for key in self._repeated_keys:
            self.add_error(key, _("This question takes only one answer."))
        for question in self.questions:
            shown = (self._opened_version or {}).get(question.key)
            if shown and shown.identity != compute_identity(question):
                self.add_error(question.key, _("This question changed after you opened the form. Check your answer."))
        if not self.errors and all(value in ("", None, []) for value in self.cleaned_data.values()):
            raise forms.ValidationError(_("Answer at least one question."))

    @transaction.atomic
    def save(self) -> Respondent:
        if self._opened_version is None:
            option_ids = {key: [option.id for option in self._listed_options.get(key, [])] for key in self.fields}
        else:
            option_ids = {key: list(shown.option_ids.values()) for key, shown in self._opened_version.items()}
        answers: dict[str, Any] = {}
        for key, value in self.cleaned_data.items():
            if value in ("", None) or (value == [] and not option_ids.get(key)):
                continue
            offered = option_ids.setdefault(key, [option.id for option in self._listed_options.get(key, [])])
            if key in self._accepted_options:
                chosen = [self._accepted_options[key][str(text)].id for text in list_parts(value)]
                answers[key] = chosen if isinstance(value, list) else chosen[0]
                offered += chosen
            else:
                answers[key] = f"{value:.15g}" if isinstance(value, float) else value
        jobs.refresh_survey.enqueue(self.survey.pk, delay=jobs.REFRESH_DELAY)
        question_set = store_question_set(self.survey.pk, option_ids)
        return Respondent.objects.create(survey=self.survey, answers=answers, question_set=question_set)


def limit_answers(request: HttpRequest | Request) -> None:
    limit_rate(request, "survey", ANSWERS_PER_ADDRESS, RATE_SECONDS)
