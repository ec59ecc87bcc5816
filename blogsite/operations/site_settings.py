"""The admin's settings, by page and by API."""

import re
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from rest_framework import generics, serializers

from common.api import IsAdmin
from common.errors import InputError
from common.models import Role, SiteSettings
from common.models.site import get_time_zone_names
from common.roles import SignedInRequest, requires
from posts.models import Post
from posts.uploads.storing import store_picture

MAX_LINKS = 12
LINK = r"^(/([^/\\\s]\S*)?|https?://\S+|mailto:\S+)$"
PLAIN_FIELDS = ["name", "tagline", "colour", "time_zone", "open_signup", "auto_tag", "tagging_method", "mining_method"]


class NavigationField(forms.CharField):
    """A link on each line: its label, then its address."""

    widget = forms.Textarea({"rows": 4, "placeholder": "About /pages/about/"})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(f"{link['label']} {link['url']}" for link in value) if isinstance(value, list) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.prepare_value(initial) or "").split() != (data or "").split()

    def clean(self, value: Any) -> list[dict[str, str]]:
        links = []
        for line in filter(str.strip, super().clean(value).splitlines()):
            *label, url = line.split()
            if not label or not re.match(LINK, url):
                message = gettext("“%(line)s” needs a label, then an address that starts with / or https://.")
                raise ValidationError(message, params={"line": line})
            links.append({"label": " ".join(label), "url": url})
        if len(links) > MAX_LINKS:
            raise ValidationError(gettext("The menu can have %(limit)d links."), params={"limit": MAX_LINKS})
        return links


def list_time_zone_choices() -> list[tuple[str, str]]:
    default_label = gettext("The server's default (%(zone)s)") % {"zone": settings.TIME_ZONE}
    return [("", default_label), *((name, name) for name in sorted(get_time_zone_names()))]


class SettingsForm(forms.ModelForm):
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=list_time_zone_choices,
        required=False,
        help_text=_("For the dates that readers see, and for scheduling."),
    )
    logo = forms.FileField(label=_("Logo"), required=False, widget=forms.FileInput({"accept": "image/*,.heic,.heif"}))
    remove_logo = forms.BooleanField(label=_("Remove the logo"), required=False)
    navigation = NavigationField(
        label=_("Menu links"),
        required=False,
        max_length=5000,
        help_text=_("One on each line: the label, then the address."),
    )

    class Meta:
        model = SiteSettings
        fields = [*PLAIN_FIELDS, "navigation"]
        widgets = {"colour": forms.ColorInput}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in self.Meta.fields:
            self.fields[name].show_hidden_initial = not self.is_bound or self.add_initial_prefix(name) in self.data

    def list_changed_fields(self) -> list[str]:
        """Return the fields that differ from what the page showed. Others may hold another admin's newer values."""
        return [name for name in self.Meta.fields if name in self.changed_data]


@requires(Role.ADMIN)
def settings_page(request: SignedInRequest) -> HttpResponse:
    form = SettingsForm(request.POST or None, request.FILES or None, instance=SiteSettings.load())
    if form.is_valid():
        changes = {name: form.cleaned_data[name] for name in form.list_changed_fields()}
        try:
            if logo := form.cleaned_data["logo"]:
                changes["logo_url"] = store_picture(logo, logo.name, request.user).get_absolute_url()
            elif form.cleaned_data["remove_logo"]:
                changes["logo_url"] = ""
        except InputError as error:
            form.add_error("logo", str(error))
        else:
            SiteSettings.objects.update_or_create(pk=1, defaults=changes)
            messages.success(request, gettext("Saved."))
            return redirect("site_settings")
    pages = Post.objects.public().filter(kind=Post.Kind.PAGE).only("kind", "slug", "title").order_by("title")[:30]
    return render(request, "operations/settings.html", {"form": form, "pages": pages})


class LinkSerializer(serializers.Serializer):
    label = serializers.CharField(max_length=100)  # type: ignore[assignment]
    url = serializers.RegexField(LINK, max_length=500)


class SettingsSerializer(serializers.ModelSerializer):
    navigation = serializers.ListField(child=LinkSerializer(), required=False, max_length=MAX_LINKS)
    logo_url = serializers.RegexField(
        r"^/media/[0-9a-f]{32}/\S+$", required=False, allow_blank=True, max_length=300, help_text="An upload's `url`."
    )

    class Meta:
        model = SiteSettings
        fields = [*PLAIN_FIELDS, "navigation", "logo_url"]

    def validate_time_zone(self, name: str) -> str:
        if name and name not in get_time_zone_names():
            raise serializers.ValidationError(f"{name!r} is not an IANA time zone name, such as America/New_York.")
        return name

    def validate_navigation(self, links: list[dict[str, str]]) -> list[dict[str, str]]:
        # PATCH makes nested fields optional too.
        if any(link.keys() != {"label", "url"} for link in links):
            raise serializers.ValidationError("Each link needs a label and a url.")
        return links


class SettingsView(generics.RetrieveUpdateAPIView):
    permission_classes = [IsAdmin]
    serializer_class = SettingsSerializer
    http_method_names = ["get", "patch", "head", "options"]

    def get_object(self) -> SiteSettings:
        return SiteSettings.load()
