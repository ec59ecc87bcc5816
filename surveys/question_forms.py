"""The builder's forms for adding and editing a question."""

from typing import Any

from django import forms
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from common.errors import ConflictError, InputError
from surveys.engine.kinds import CHOICE_KINDS, QUESTION_KINDS, Kind
from surveys.engine.options.edits import merge_orders
from surveys.engine.options.identity import compute_digest
from surveys.models import Question
from surveys.models.questionnaire import KIND_CHOICES
from surveys.question_editing import AmbiguousEditError, EditIntent, compute_version, get_change_choices, has_answers
from surveys.questionnaires import save_question

LIST_OPTION, NEW_OPTION = "list", "new"
# Each select lists every option, so a long list gets fewer of them.
MAX_SELECT_ITEMS = 6_000
MAX_UNLISTED_FIELDS = 300


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 5})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in str(super().clean(value)).splitlines() if line.strip()]


class QuestionForm(forms.ModelForm):
    options = LinesField(
        label=_("Options"), required=False, help_text=_("One on each line. List a scale from low to high.")
    )

    class Meta:
        model = Question
        fields = ["title", "kind", "options", "is_required", "is_asked"]
        help_texts = {"kind": _("A word answer, such as a reason for the trip, is read through the ontology.")}


class NewQuestionForm(QuestionForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        del self.fields["is_asked"]
        self.fields["kind"].widget.choices = [choice for choice in KIND_CHOICES if choice[0] in QUESTION_KINDS]


class EditQuestionForm(QuestionForm):
    version = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, data: Any, question: Question) -> None:
        super().__init__(data.copy() if data is not None else None, instance=question)
        self.initial["version"] = compute_version(question)
        self.stored_question = Question.objects.get(pk=question.pk)
        self.index = question.build_option_index()
        self.listed = [self.index.by_text[text] for text in question.options]
        self.unlisted = [option for option in self.index.options if option.text not in question.options]
        self.has_conflict = False
        if has_answers(question):
            self.fields["change"] = forms.ChoiceField(
                label=_("If you changed the wording, what is it?"),
                choices=[(choice.value, choice.label) for choice in get_change_choices()],
                widget=forms.RadioSelect,
                required=False,
                help_text=_("A corrected typo needs no choice."),
            )
        if question.kind == Kind.SCALE and self.listed:
            self.fields["off_scale"] = forms.TypedMultipleChoiceField(
                label=_("Off the scale"),
                choices=[(option.id, option.text) for option in self.listed],
                coerce=int,
                initial=[option.id for option in self.listed if option.is_off_scale],
                widget=forms.CheckboxSelectMultiple,
                required=False,
                help_text=_("These answers, such as “Don't know”, have no score."),
            )
        if question.kind in CHOICE_KINDS:
            self._add_unlisted_fields()

    def _add_unlisted_fields(self) -> None:
        targets = self.listed if len(self.listed) * len(self.unlisted) <= MAX_SELECT_ITEMS else []
        choices = [
            ("", _("Keep it off the form")),
            (LIST_OPTION, _("Put it on the form")),
            *((o.id, _("Count it as “%(text)s”") % {"text": Truncator(o.text).chars(40)}) for o in targets),
        ]
        for option in self.unlisted[:MAX_UNLISTED_FIELDS]:
            self.fields[f"unlisted-{option.id}"] = forms.ChoiceField(label=option.text, choices=choices, required=False)

    def _list_fields(self, prefix: str) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(prefix)]

    @property
    def unlisted_fields(self) -> list[forms.BoundField]:
        return self._list_fields("unlisted-")

    @property
    def pairing_fields(self) -> list[forms.BoundField]:
        return self._list_fields("corrects-")

    def save_edit(self) -> Question | None:
        """Return the saved question, or `None` with the reason among the form's errors."""
        if not self.is_valid():
            return None
        try:
            return save_question(self.instance, self._build_intent())
        except AmbiguousEditError as error:
            self._add_pairing_fields(error)
            self.add_error(None, str(error))
        except InputError as error:
            if isinstance(error, ConflictError):  # The page now shows the stored question, so a second Save overrides.
                self.data["version"], self.has_conflict = self.initial["version"], True  # type: ignore[index]
            self.add_error(None, str(error))
        return None

    def _add_pairing_fields(self, error: AmbiguousEditError) -> None:
        removed = [self.index.by_text[text] for text in error.removed]
        choices = [
            ("", ""),
            (NEW_OPTION, _("A new option")),
            *((o.id, _("A correction of “%(text)s”") % {"text": Truncator(o.text).chars(60)}) for o in removed),
        ]
        # Choices that were already made stay on the page.
        texts = [text for text in self.instance.options if text in error.added or self.data.get(_name_pairing(text))]
        for text in texts:
            chosen = self.index.by_id.get(_parse_id(self.data.get(_name_pairing(text))))
            extra = [(chosen.id, _("A correction of “%(text)s”") % {"text": chosen.text})] if chosen else []
            self.fields[_name_pairing(text)] = forms.ChoiceField(label=text, choices=choices + extra, required=False)

    def _build_intent(self) -> EditIntent:
        given, texts = self.cleaned_data, self.instance.options
        corrections, new_options = {}, []
        for text in texts:
            choice = self.data.get(_name_pairing(text))
            if choice == NEW_OPTION:
                new_options.append(text)
            elif option := self.index.by_id.get(_parse_id(choice)):
                corrections[option.text] = text
        adopted = set()
        for option in self.unlisted:
            choice = given.get(f"unlisted-{option.id}")
            if choice == LIST_OPTION:
                adopted.add(option.text)
            elif target := self.index.by_id.get(_parse_id(choice)):
                corrections[option.text] = target.text
        if adopted:
            order = [text for text in self.index.by_text if text in adopted or text in texts]
            self.instance.options = merge_orders(order, texts)
        off_scale = {}
        if "off_scale" in given and given["version"]:
            off_scale = {
                o.text: not o.is_off_scale for o in self.listed if (o.id in given["off_scale"]) != o.is_off_scale
            }
        return EditIntent(given.get("change", ""), corrections, [*new_options, *adopted], off_scale, given["version"])


def _name_pairing(text: str) -> str:
    return f"corrects-{compute_digest(text)}"


def _parse_id(value: str | None) -> int:
    return int(value) if value and value.isascii() and value.isdigit() and len(value) < 10 else 0
