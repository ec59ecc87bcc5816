from django import forms
from django.utils.translation import gettext_lazy as _

from blogsite.transfer.engine.dates import DATE_ORDERS
from blogsite.transfer.models import Export


class ImportForm(forms.Form):
    file = forms.FileField(
        label=_("Export file"),
        max_length=255,
        help_text=_("WordPress XML, Ghost JSON, JSON Lines, or a ZIP of a Hugo, Jekyll or Tagvine folder."),
    )
    uploads = forms.FileField(
        label=_("Media (optional)"),
        required=False,
        help_text=_("A ZIP or tar archive of wp-content/uploads, or of Ghost's content folder."),
    )


class AnswersForm(forms.Form):
    encoding = forms.CharField(required=False, max_length=40)
    date_order = forms.ChoiceField(required=False, choices=[(order, order) for order in DATE_ORDERS])


class ExpiryForm(forms.Form):
    expires_at = forms.DateTimeField(
        label=_("New expiry date"), widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    )


class ExportForm(forms.Form):
    format = forms.ChoiceField(
        label=_("Format"), choices=Export.Format.choices, initial="jsonl", widget=forms.RadioSelect
    )
