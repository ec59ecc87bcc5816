"""The publication date as the editor shows it: a local time to the minute, with the time zone beside it."""

from datetime import UTC, datetime

from django import forms
from django.utils import timezone
from django.utils.translation import gettext as _

from common.values import LAST_YEAR

FIRST_YEAR = 1000


def validate_year(value: datetime, last_year: int = LAST_YEAR) -> None:
    if not FIRST_YEAR <= value.year <= last_year:
        message = _("The year %(year)d looks like a slip. Type all four digits, in the Common Era.")
        raise forms.ValidationError(message % {"year": value.year})


def format_instant(value: datetime | None) -> str:
    return value.astimezone(UTC).isoformat(timespec="minutes") if value else ""


def format_local_time(instant: str) -> str:
    """Return a `format_instant` value as a datetime-local input holds it, in the current time zone."""
    try:
        return timezone.localtime(datetime.fromisoformat(instant)).replace(tzinfo=None).isoformat(timespec="minutes")
    except ValueError, OverflowError:
        return ""


def parse_local_time(typed: str) -> datetime | None:
    """Return the instant that `typed` names in the current time zone. Raise ValidationError unless it names one."""
    field = forms.DateTimeField(
        required=False,
        validators=[validate_year],
        error_messages={
            "invalid": _("Give both a day and a time, or clear the field."),
        },
    )
    try:
        return field.clean(typed)
    except forms.ValidationError as error:
        if getattr(error, "code", "") == "ambiguous_timezone":
            raise forms.ValidationError(_("The clocks change then, so that time is skipped or comes twice.")) from error
        raise
