"""The editor's form. It carries the state that the page showed, so that only a person's own changes are saved."""

import hashlib
from copy import copy
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.http import QueryDict
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from common.models import SiteSettings
from common.models.site import get_time_zone_names
from posts.addresses import follows_title
from posts.models import Post, Revision, Upload
from posts.saving import describe_past_schedule
from posts.writing.dates import format_instant, format_local_time, parse_local_time

WORDING = Revision.FIELDS
CHECKBOXES = ("is_private", "auto_tag", "comments_open")
SETTINGS = ("slug", "published_at", *CHECKBOXES)
MAX_VERSION = 2**31 - 2

type State = dict[str, Any]  # by field name: a digest for wording, an instant for the date, otherwise the value


def normalize_wording(name: str, value: str) -> str:
    """Return `value` as it is after a round trip through the form."""
    value = value.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    return " ".join(value.split()) if name == "title" else value.strip() if name == "summary" else value


def compute_digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def get_stored_state(post: Post) -> State:
    return {
        **{name: compute_digest(normalize_wording(name, getattr(post, name))) for name in WORDING},
        **{name: getattr(post, name) for name in CHECKBOXES},
        "slug": "" if follows_title(post) else post.slug,  # blank, so that it goes on following the title
        "published_at": format_instant(post.published_at),
        "status": post.status,
        "cover": post.cover_id,
    }


class PostForm(forms.ModelForm):
    """`version` and `base` say what the page showed. The button that was pressed, sent as `action`, sets the status."""

    version = forms.IntegerField(widget=forms.HiddenInput, min_value=1, max_value=MAX_VERSION)
    base = forms.JSONField(widget=forms.HiddenInput, required=False)
    tab_id = forms.RegexField(r"^[0-9a-f]{32}\Z", widget=forms.HiddenInput, required=False)  # new at each page load
    loaded_autosave = forms.CharField(widget=forms.HiddenInput, required=False)
    new_cover = forms.ModelChoiceField(  # stored during a save that was then rejected
        Upload.objects.all(), to_field_name="token", widget=forms.HiddenInput, required=False
    )

    text = forms.CharField(label=_("Text"), required=False, strip=False, widget=forms.Textarea)
    published_at = forms.CharField(
        label=_("Publication date"),
        help_text=_("A later time schedules it."),
        required=False,
        widget=forms.TextInput({"type": "datetime-local"}),
    )
    time_zone = forms.CharField(label=_("Time zone"), required=False, widget=forms.Select)
    is_private = forms.BooleanField(label=_("Private: only you and editors can read it"), required=False)
    cover_file = forms.FileField(label=_("Cover image"), required=False)
    remove_cover = forms.BooleanField(label=_("Remove the cover"), required=False)

    class Meta:
        model = Post
        fields = ["title", "summary", "text", "slug", "auto_tag", "comments_open"]
        widgets = {
            "title": forms.Textarea({"placeholder": _("Title"), "rows": 1}),
            "summary": forms.Textarea({"placeholder": _("Summary (optional)"), "rows": 2}),
            "slug": forms.TextInput({"placeholder": _("Made from the title")}),
        }

    data: QueryDict

    def __init__(
        self, post: Post, site: SiteSettings, data: QueryDict | None = None, files: Any = None, *, zone_name: str = ""
    ) -> None:
        # Validation writes to `instance`, so it gets a copy.
        super().__init__(data, files, instance=copy(post))
        self.post, self.site = post, site
        zone_name = self.data.get("time_zone") or zone_name
        self.zone = ZoneInfo(zone_name) if zone_name in get_time_zone_names() else site.tzinfo
        self.stored_state = get_stored_state(post)
        defaults = {"version": post.version, "base": self.stored_state, "time_zone": self.zone.key}
        self.initial.update(self._get_stored_settings() | defaults)
        self.fields["text"].widget.attrs["placeholder"] = gettext("Write in Markdown. Paste or drop pictures here.")
        self.fields["cover_file"].widget.attrs["accept"] = "image/*,.heic,.heif"
        labels = {
            self.zone.key: self.zone.key,
            site.tzinfo.key: gettext("%(zone)s (the site)") % {"zone": site.tzinfo.key},
        }
        self.fields["time_zone"].widget.choices = list(labels.items())
        if self.is_bound:  # so that `cleaned_data` always exists
            self.order_fields(["base"])  # other fields are validated against it
            self.full_clean()

    def _get_stored_settings(self) -> dict[str, Any]:
        with timezone.override(self.zone):
            local_time = format_local_time(self.stored_state["published_at"])
        return {name: self.stored_state[name] for name in SETTINGS} | {"published_at": local_time}

    def clean_published_at(self) -> datetime | None:
        typed, base_instant = self.cleaned_data["published_at"], str(self.base_state["published_at"])
        if typed and (zone_name := self.data.get("time_zone")) and zone_name != self.zone.key:
            raise forms.ValidationError(gettext("The site does not know this time zone. Choose the site's own."))
        with timezone.override(self.zone):
            # An untouched date is valid even in the hour that a change of the clocks repeats.
            is_untouched = typed and typed == format_local_time(base_instant)
            published_at = datetime.fromisoformat(base_instant) if is_untouched else parse_local_time(typed)
            is_already_scheduled = is_untouched and self.post.status in (Post.Status.SCHEDULED, Post.Status.PUBLISHED)
            if self.action == "schedule" and not is_already_scheduled:
                if published_at is None:
                    raise forms.ValidationError(gettext("A scheduled post needs a publication date."))
                if published_at <= timezone.now():
                    raise forms.ValidationError(describe_past_schedule(published_at))
        return published_at

    @property
    def action(self) -> str:
        return self.data.get("action", "")

    @property
    def is_conflict(self) -> bool:
        """Whether the page was showing a conflict that no button has resolved yet."""
        return bool(self.post.pk and self.data.get("is_conflict"))

    @property
    def base_state(self) -> State:
        base = self.cleaned_data.get("base")
        # A request with no base cannot have shown the Private box, so it cannot have unticked it.
        return self.stored_state | {"is_private": False} | (base if isinstance(base, dict) else {})

    @cached_property
    def wording(self) -> dict[str, str]:
        """The submitted wording, valid or not."""
        return {name: normalize_wording(name, self.data.get(name, "")) for name in WORDING}

    def get_submitted_state(self) -> State:
        """Return the state of the wording, and of those settings that are valid."""
        state: State = {name: compute_digest(value) for name, value in self.wording.items()}
        state |= {name: self.cleaned_data[name] for name in SETTINGS if name not in self.errors}
        if "published_at" in state:
            state["published_at"] = format_instant(state["published_at"])
        return state

    def list_changed_fields(self) -> list[str]:
        return [name for name, value in self.get_submitted_state().items() if value != self.base_state[name]]

    def is_base_current(self) -> bool:
        """Whether the page showed the post as it is stored, apart from `comments_open`, which merges."""
        base = self.cleaned_data.get("base")
        return isinstance(base, dict) and base | {"comments_open": self.post.comments_open} == self.stored_state

    def rebase_after_lost_response(self) -> None:
        """Treat the stored post as what the page showed, because this tab saved it and never got the response."""
        self.cleaned_data["version"] = self.post.version
        # Moderation closes comments without changing `last_writer`, so the stored value may not be this tab's.
        self.cleaned_data["base"] = self.stored_state | {"comments_open": self.base_state["comments_open"]}

    def get_changes(self) -> dict[str, Any]:
        """Return the `changes` for `save_post`: the valid fields that the person changed, and the requested status."""
        values = self.cleaned_data | self.wording
        changes = {name: values[name] for name in self.list_changed_fields()}
        is_private = changes["stays_private"] = changes.pop("is_private", self.post.is_private)
        if follows_title(self.post) and not self.cleaned_data.get("slug"):
            changes["slug"] = ""
        if self.action == "autosave":
            return changes
        if self.cleaned_data["remove_cover"]:
            changes["cover"] = None
        elif cover := self.cleaned_data["new_cover"]:
            changes["cover"] = cover
        if self.action in ("publish", "schedule"):
            changes["status"] = Post.Status.PRIVATE if is_private else Post.Status.PUBLISHED
        elif self.action == "draft":
            is_withdrawal = self.post.status == Post.Status.PRIVATE
            changes["status"] = Post.Status.PRIVATE if is_private and not is_withdrawal else Post.Status.DRAFT
        return changes

    def copy_data(self) -> QueryDict:
        """Return the submitted data for another attempt, with the cover that this attempt stored."""
        data = self.data.copy()
        data["new_cover"] = cover.token if (cover := self.cleaned_data.get("new_cover")) else ""
        data["remove_cover"] = "on" if self.cleaned_data["remove_cover"] else ""
        return data

    def merge_into(self, current: Post) -> PostForm:
        """Return a form based on `current` that has the person's changes, and the stored values of all other fields."""
        stored = PostForm(current, self.site, zone_name=self.zone.key)
        data = self.copy_data()
        for name in {*WORDING, *SETTINGS} - {*self.list_changed_fields(), *self.errors} | {"version", "base"}:
            data[name] = stored[name].value()
        return PostForm(current, self.site, data)

    def list_settings_changed_by_others(self, current: Post) -> list[str]:
        """Return the labels of the settings in which `current` differs from what the page showed."""
        state = get_stored_state(current)
        labels = {name: self[name].label for name in SETTINGS} | {"cover": self["cover_file"].label}
        return [str(label) for name, label in labels.items() if state[name] != self.base_state[name]]

    @property
    def has_future_date(self) -> bool:
        published_at = self.cleaned_data.get("published_at") if self.is_bound else self.post.published_at
        return bool(published_at and published_at > timezone.now())

    @property
    def cover(self) -> Upload | None:
        return (self.cleaned_data.get("new_cover") if self.is_bound else None) or self.post.cover
