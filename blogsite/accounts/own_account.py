"""What people do with their own account."""

from allauth.account.decorators import reauthentication_required
from django import forms
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from knox.models import AuthToken

from blogsite.accounts.forms import UserChangeForm
from blogsite.accounts.people import delete_account
from common.errors import InputError
from common.models import Role, User
from common.roles import SignedInRequest, has_role, requires

MAX_TOKENS = 50


class ProfileForm(UserChangeForm):
    class Meta(UserChangeForm.Meta):
        fields = ["name", "bio"]
        widgets = {"bio": forms.Textarea({"rows": 3})}


def make_token(user: User) -> tuple[AuthToken, str]:
    """The stored token and its secret, which cannot be read again."""
    if AuthToken.objects.filter(user=user).count() >= MAX_TOKENS:
        raise InputError(_("An account can have %(limit)d tokens. Revoke one first.") % {"limit": MAX_TOKENS})
    return AuthToken.objects.create(user)


@requires(Role.READER)
def studio_home(request: SignedInRequest) -> HttpResponse:
    if has_role(request.user, Role.AUTHOR):
        return redirect("posts:list")
    return redirect("/studio/surveys/" if has_role(request.user, Role.ANALYST) else "profile")


@requires(Role.READER)
def profile(request: SignedInRequest) -> HttpResponse:
    form = ProfileForm(request.POST or None, instance=User.objects.get(pk=request.user.pk))
    if form.is_valid():
        form.save(commit=False).save(update_fields=form.Meta.fields)
        messages.success(request, _("Saved."))
        return redirect("profile")
    return render(request, "accounts/profile.html", {"form": form})


@requires(Role.READER)
def tokens(request: SignedInRequest) -> HttpResponse:
    own = AuthToken.objects.filter(user=request.user).order_by("-created")
    secret = ""
    if "revoke" in request.POST:
        own.filter(token_key=request.POST["revoke"].replace("\0", "")).delete()
        messages.success(request, _("The token is revoked."))
        return redirect("tokens")
    if request.method == "POST":
        secret = make_token(request.user)[1]
    response = render(request, "accounts/tokens.html", {"tokens": own, "secret": secret})
    response["Cache-Control"] = "no-store"
    return response


@requires(Role.READER)
@reauthentication_required
def delete(request: SignedInRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "accounts/delete.html")
    delete_account(request.user)
    logout(request)
    messages.success(request, _("Your account is deleted."))
    return redirect("/")
