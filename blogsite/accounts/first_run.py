"""The one-time page that makes the first admin."""

from allauth.account.utils import perform_login
from django import forms
from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext_lazy as _

from blogsite.accounts.people import add_person, has_admin
from common.errors import InputError
from common.models import Role, SiteSettings, User
from common.models.user import USERNAME_VALIDATORS
from ontology_admin import starter_ontology


def _token() -> str:
    return salted_hmac("first admin", "", algorithm="sha256").hexdigest()[:40]


def setup_path() -> str:
    return reverse("setup", args=[_token()])


class SetupForm(forms.Form):
    site_name = forms.CharField(label=_("Site name"), max_length=100, initial="Tagvine")
    username = forms.CharField(label=_("Your username"), max_length=150, validators=USERNAME_VALIDATORS)
    email = forms.EmailField(label=_("E-mail address (optional)"), required=False, max_length=254)
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        help_text=_("Ten characters or more."),
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    ontology = forms.ChoiceField(
        label=_("Where should your tags come from?"),
        initial="starter",
        widget=forms.RadioSelect,
        choices=[
            ("starter", _("The starter ontology: food, sport, cars, technology and tourism, in English and Thai")),
            ("import", _("A file of my own: SKOS, OWL or a spreadsheet")),
            ("none", _("Nowhere yet: I will add tags as I write")),
        ],
    )


def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not constant_time_compare(token, _token()):
        raise Http404
    if has_admin():  # a double click, or the link opened again
        return redirect("studio")
    form = SetupForm(request.POST or None)
    if form.is_valid():
        try:
            admin = _set_up(**form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            following = "ontology:files" if form.cleaned_data["ontology"] == "import" else "posts:list"
            return perform_login(request, admin, email_verification="none", redirect_url=reverse(following))
    return render(request, "accounts/setup.html", {"form": form})


@transaction.atomic
def _set_up(site_name: str, username: str, email: str, password: str, ontology: str) -> User:
    SiteSettings.objects.update_or_create(pk=1, defaults={"name": site_name})
    admin = add_person(username, email, Role.ADMIN, password)
    if ontology == "starter":
        starter_ontology.install(admin)
    return admin
