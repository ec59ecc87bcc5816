"""The admin's page of people."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from blogsite.accounts import people
from blogsite.accounts.forms import UserChangeForm
from common.errors import InputError
from common.models import Role, User
from common.models.user import USERNAME_VALIDATORS
from common.roles import SignedInRequest, requires


class InvitationForm(forms.Form):
    username = forms.CharField(label=_("Username"), max_length=150, validators=USERNAME_VALIDATORS)
    email = forms.EmailField(label=_("E-mail address (optional)"), required=False, max_length=254)
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, initial=Role.AUTHOR)


class AccessForm(UserChangeForm):
    class Meta(UserChangeForm.Meta):
        fields = ["role", "is_active"]


@requires(Role.ADMIN)
def people_list(request: SignedInRequest) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        try:
            return _show_invitation(request, people.add_person(**form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    return _page(request, form)


@requires(Role.ADMIN)
@require_POST
def change_person(request: SignedInRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    access = AccessForm(request.POST, instance=person)
    if "invite" in request.POST:
        return _show_invitation(request, person)
    try:
        if "delete" in request.POST:
            people.delete_account(person)
        elif access.is_valid():
            people.change_access(person, **access.cleaned_data)
        else:
            raise InputError(gettext("Choose a role."))
        messages.success(request, gettext("Saved."))
    except InputError as error:
        messages.error(request, str(error))
    return redirect("people" if person.pk != request.user.pk else "studio")


def _show_invitation(request: SignedInRequest, person: User) -> HttpResponse:
    link, was_sent = people.invite(request, person)
    response = _page(request, InvitationForm(), invited=person, link=link, was_sent=was_sent)
    response["Cache-Control"] = "no-store"
    return response


def _page(request: SignedInRequest, form: InvitationForm, **context: Any) -> HttpResponse:
    found = User.objects.order_by("role", "username")
    if words := request.GET.get("q", "").strip():
        found = found.filter(Q(username__icontains=words) | Q(name__icontains=words) | Q(email__icontains=words))
    page = Paginator(found, 50).get_page(request.GET.get("page"))
    return render(request, "accounts/people.html", {"form": form, "page": page, "roles": Role.choices, **context})
