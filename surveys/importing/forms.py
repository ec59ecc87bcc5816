"""The forms for an upload and its preview."""

from typing import Any

from django import forms
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from surveys.engine.kinds import Kind
from surveys.engine.reading.options import SCALE_ORDER
from surveys.importing.uploads import SKIP, get_ambiguities, get_scale_order, get_version
from surveys.models import ImportedFile
from surveys.models.questionnaire import KIND_CHOICES

IMPORT_CHOICES = [*KIND_CHOICES, (SKIP, _("Do not import"))]
OPTION_LEGENDS = {
    "encoding": _("Which encoding shows the text correctly?"),
    "sheet": _("Which sheet holds the respondents?"),
    "first_row": _("What does the first row below the header hold?"),
    "commas": _("What do the numbers with a comma mean?"),
    "decimal_mark": _("Which is the decimal mark?"),
    "missing_codes": _("What do the numbers that stand apart mean?"),
    "date_order": _("In which order are the dates written?"),
}
CHOICE_LABELS = {
    "first_row": {"labels": _("Units or labels"), "answers": _("A respondent's answers")},
    "commas": {"ticks": _("Ticked options"), "decimals": _("Decimal numbers")},
    "decimal_mark": {"point": _("The point"), "comma": _("The comma")},
    "missing_codes": {"blank": _("Codes for no answer"), "keep": _("Real answers")},
    "date_order": {"dmy": _("Day first"), "mdy": _("Month first"), "ymd": _("Year first")},
}
MAX_STEP_ROWS = 10


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("CSV or xlsx file"), widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xls,.ods,.gz"})
    )


class PreviewForm(forms.Form):
    """Only what differs from the preview counts as a change, so a detected type is detected again after a choice."""

    version = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, file: ImportedFile, data: Any = None) -> None:
        super().__init__(data, initial={"version": get_version(file)})
        self.file = file
        ambiguities = get_ambiguities(file)
        self.ambiguities = [one for one in ambiguities if one["option"] != SCALE_ORDER]
        self.unordered_titles = {one["columns"][0] for one in ambiguities if one["option"] == SCALE_ORDER}
        for ambiguity in self.ambiguities:
            choices = [(choice["value"], choice["label"]) for choice in ambiguity["choices"]]
            self.fields[ambiguity["option"]] = forms.ChoiceField(choices=choices, required=False)
        # A column that matches no question may be given to one that no column matches, in case it was reworded.
        corrections = file.read_options.get("corrections", {})
        matched = {plan["question"] for plan in file.columns if "question" not in corrections.get(plan["title"], {})}
        questions = file.survey.questions.in_bulk()
        spare = [(pk, Truncator(q.title).chars(60)) for pk, q in questions.items() if pk not in matched][:100]
        for index, plan in enumerate(file.columns):
            question_kind = questions[plan["question"]].kind if plan["question"] in questions else None
            fields = self._build_column_fields(plan, corrections.get(plan["title"], {}), question_kind, spare)
            self.fields.update({f"{name}{index}": field for name, field in fields.items()})

    def _build_column_fields(
        self, plan: dict[str, Any], correction: dict[str, Any], question_kind: str | None, spare: list[tuple[int, str]]
    ) -> dict[str, forms.Field]:
        is_matched = question_kind and "question" not in correction
        kinds = [c for c in IMPORT_CHOICES if not is_matched or c[0] in (plan["kind"], question_kind, SKIP)]
        fields: dict[str, forms.Field] = {"kind": forms.ChoiceField(choices=kinds, initial=plan["kind"])}
        if spare and not is_matched:
            fields["question"] = forms.TypedChoiceField(
                choices=[("", _("A new question")), *spare],
                coerce=int,
                empty_value=None,
                required=False,
                initial=plan["question"],
            )
        if plan.get("missing_codes"):
            fields["keep_codes"] = forms.BooleanField(required=False, initial=correction.get("keep_codes", False))
        steps = get_scale_order(self.file, plan["title"])
        is_unordered = plan["title"] in self.unordered_titles
        is_editable = SCALE_ORDER in correction or plan["notes"] or not all(map(str.isdecimal, steps))
        if plan["kind"] == Kind.SCALE and (is_unordered or (is_editable and not question_kind)):
            fields[SCALE_ORDER] = forms.CharField(
                required=False,
                initial="\n".join(" ".join(step.split()) for step in steps),
                widget=forms.Textarea({"rows": min(len(steps) + 1, MAX_STEP_ROWS)}),
            )
        if is_unordered:
            fields["is_ordered"] = forms.BooleanField(required=False)
        return fields

    def get_prompts(self) -> list[dict[str, Any]]:
        """The questions about the whole file, as `_choices.html` takes them."""
        prompts = []
        for ambiguity in self.ambiguities:
            option = ambiguity["option"]
            labels = CHOICE_LABELS.get(option, {})
            choices = [{**one, "label": labels.get(one["value"], one["label"])} for one in ambiguity["choices"]]
            selected = self[option].value() or ambiguity["value"]
            chosen = next((one["label"] for one in choices if one["value"] == ambiguity["value"]), ambiguity["value"])
            prompts.append(
                {
                    **ambiguity,
                    "choices": choices,
                    "legend": OPTION_LEGENDS[option],
                    "selected": selected,
                    "chosen": chosen,
                }
            )
        return prompts

    def get_rows(self) -> list[dict[str, Any]]:
        names = ("kind", "question", SCALE_ORDER, "is_ordered", "keep_codes")
        return [
            plan | {f"{name}_field": self[f"{name}{index}"] for name in names if f"{name}{index}" in self.fields}
            for index, plan in enumerate(self.file.columns)
        ]

    def get_choices(self) -> dict[str, str]:
        values = {one["option"]: (self.cleaned_data[one["option"]], one["value"]) for one in self.ambiguities}
        return {option: value for option, (value, current) in values.items() if value and value != current}

    def get_corrections(self) -> dict[int, dict[str, Any]]:
        corrections = {}
        for index in range(len(self.file.columns)):
            names = [name for name in ("kind", "question", "keep_codes") if f"{name}{index}" in self.fields]
            values = {name: self.cleaned_data[f"{name}{index}"] for name in names}
            correction = {name: value for name, value in values.items() if value != self[f"{name}{index}"].initial}
            if values["kind"] == Kind.SCALE and f"{SCALE_ORDER}{index}" in self.data:
                correction |= self._get_scale_correction(index)
            if correction:
                corrections[index] = correction
        return corrections

    def _get_scale_correction(self, index: int) -> dict[str, list[str]]:
        name = f"{SCALE_ORDER}{index}"
        if name not in self.fields:
            return {}
        steps = [line.strip() for line in self.cleaned_data[name].splitlines() if line.strip()]
        is_given = self.cleaned_data.get(f"is_ordered{index}") or steps != self[name].initial.splitlines()
        return {SCALE_ORDER: steps} if is_given else {}
