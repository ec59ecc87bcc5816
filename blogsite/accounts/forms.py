from typing import Any

from django import forms

from common.models import User


class UserChangeForm(forms.ModelForm):
    """Keeps the stored value of each field that was not edited, so that a stale page cannot undo a later change."""

    class Meta:
        model = User
        fields: list[str] = []

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.show_hidden_initial = not self.is_bound or self.add_initial_prefix(name) in self.data

    def clean(self) -> dict[str, Any]:
        return {
            name: value if name in self.changed_data else self.initial[name]
            for name, value in self.cleaned_data.items()
        }
