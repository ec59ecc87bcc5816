"""The analyst's forms."""

from collections import defaultdict
from typing import Any

from django import forms
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from surveys.engine.kinds import CHOICE_KINDS, MAX_COLUMN_WEIGHT, MAX_SEGMENTS, Kind
from surveys.models import Question, Survey
from surveys.models.segments import MAX_NAME_LENGTH
from surveys.segmenting.filters import decode_filters
from surveys.segmenting.runs import MAX_SEED, Settings

METHOD_CHOICES = [("default", _("Default: Ward's tree, refined")), ("paper", _("As published: Ward's tree alone"))]
FILTER_OPTIONS = 30


class NewSurveyForm(forms.ModelForm):
    class Meta:
        model = Survey
        fields = ["title"]


class SurveyForm(forms.ModelForm):
    class Meta:
        model = Survey
        fields = ["title", "introduction", "is_open", "taxonomy"]
        widgets = {"introduction": forms.Textarea({"rows": 3})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.show_hidden_initial = True

    def clean(self) -> dict[str, Any]:
        """Keep the stored value of each field that the analyst left alone: an old tab must not reopen the form."""
        shown = [name for name in self.fields if self[name].html_initial_name in self.data]
        unchanged = {name: getattr(self.instance, name) for name in shown if name not in self.changed_data}
        return self.cleaned_data | unchanged


class CutForm(forms.Form):
    segments = forms.IntegerField(min_value=1, max_value=MAX_SEGMENTS)


class NameForm(forms.Form):
    number = forms.IntegerField()
    name = forms.CharField(max_length=MAX_NAME_LENGTH)


class RunForm(forms.Form):
    segments = forms.IntegerField(
        label=_("Number of segments"),
        min_value=1,
        max_value=MAX_SEGMENTS,
        required=False,
        help_text=_("Leave it blank to have one suggested."),
    )
    respondent_weight = forms.TypedChoiceField(
        label=_("Weigh respondents by"), coerce=int, empty_value=None, required=False
    )
    method = forms.ChoiceField(label=_("Method"), choices=METHOD_CHOICES)
    seed = forms.IntegerField(
        label=_("Seed"), min_value=0, max_value=MAX_SEED, help_text=_("The same seed gives the same segments.")
    )
    since = forms.DateField(label=_("Answered from"), required=False, widget=forms.TextInput({"type": "date"}))
    until = forms.DateField(label=_("Answered until"), required=False, widget=forms.TextInput({"type": "date"}))

    def __init__(self, survey: Survey, data: Any = None) -> None:
        settings = Settings(**survey.settings)
        super().__init__(data, initial=vars(settings).copy())
        questions = list(survey.questions.all())
        numeric = [(q.pk, Truncator(q.title).chars(60)) for q in questions if q.kind in (Kind.NUMBER, Kind.METADATA)]
        self.fields["respondent_weight"].choices = [("", _("Everyone counts the same")), *numeric]  # type: ignore[attr-defined]
        self.questions = [question for question in questions if question.can_segment]
        rules = {rule["question"]: rule for rule in decode_filters(settings.filters, questions)}
        for question in self.questions:
            self._add_fields(question, settings.weights.get(question.key, 1), rules.get(question.pk, {}))

    def _add_fields(self, question: Question, weight: float, rule: dict[str, Any]) -> None:
        fields: dict[str, forms.Field] = {
            "use": forms.BooleanField(required=False, initial=weight > 0),
            "weight": forms.FloatField(min_value=0, max_value=MAX_COLUMN_WEIGHT, initial=f"{weight or 1:g}"),
        }
        if question.kind in CHOICE_KINDS:
            texts = list(dict.fromkeys([*question.options, *question.build_option_index().by_text]))
            options = dict.fromkeys([*texts[:FILTER_OPTIONS], *rule.get("answers", [])])
            fields["answers"] = forms.MultipleChoiceField(
                choices=[(option, option) for option in options],
                widget=forms.CheckboxSelectMultiple,
                required=False,
                initial=rule.get("answers"),
            )
        elif question.kind == Kind.NUMBER:
            fields |= {
                bound: forms.FloatField(required=False, initial=rule.get(bound)) for bound in ("minimum", "maximum")
            }
        self.fields.update({f"{question.pk}-{name}": field for name, field in fields.items()})

    def rows(self) -> list[dict[str, Any]]:
        fields: dict[str, dict[str, Any]] = defaultdict(dict)
        for field in self:
            key, _dash, name = field.name.partition("-")
            fields[key][name] = field
        return [{"question": question, **fields[question.key]} for question in self.questions]

    def settings(self) -> Settings:
        given = self.cleaned_data
        rules = {
            q.pk: {
                part: value
                for part in ("answers", "minimum", "maximum")
                if (value := given.get(f"{q.pk}-{part}")) not in (None, [])
            }
            for q in self.questions
        }
        return Settings(
            **{name: given[name] for name in ("method", "segments", "seed", "respondent_weight")},
            **{name: given[name] and given[name].isoformat() for name in ("since", "until")},
            weights={q.key: given[f"{q.pk}-weight"] if given[f"{q.pk}-use"] else 0 for q in self.questions},
            filters=[{"question": pk, **rule} for pk, rule in rules.items() if rule],
        )
