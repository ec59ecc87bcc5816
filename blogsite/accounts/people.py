"""Making, changing and deleting accounts."""

from collections.abc import Iterator
from contextlib import contextmanager

from allauth.account.forms import default_token_generator
from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import send_mail
from django.core.validators import validate_email
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from blogsite.mail import cancel_emails_to
from common.errors import InputError
from common.models import Role, SiteSettings, User
from common.site import absolute_url


def has_admin() -> bool:
    return User.objects.filter(role=Role.ADMIN, is_active=True).exists()


def get_user_by_username(username: str) -> User:
    if (user := User.objects.find_by_username(username)) is None:
        raise InputError(f"There is no account named {username}.")
    return user


@contextmanager
def reject_duplicate_username() -> Iterator[None]:
    """The unique indexes decide, so that two concurrent requests cannot both take a username."""
    try:
        with transaction.atomic():
            yield
    except IntegrityError as error:
        raise InputError(_("That username is taken.")) from error


@transaction.atomic
def add_person(
    username: str, email: str = "", role: str = Role.READER, password: str | None = None, name: str = ""
) -> User:
    if email and User.objects.filter(email__iexact=email).exists():
        raise InputError(_("Another account has that e-mail address."))
    with reject_duplicate_username():
        user = User.objects.create_user(username, email, password, role=role, name=name)
    if email:
        EmailAddress.objects.create(user=user, email=user.email, primary=True)
    return user


@transaction.atomic
def change_access(user: User, role: str, is_active: bool) -> None:
    if role != Role.ADMIN or not is_active:
        _keep_an_admin(user)
    user.role, user.is_active = role, is_active
    user.save(update_fields=["role", "is_active"])


@transaction.atomic
def delete_account(user: User) -> None:
    """Posts stay, with no author. Each app blanks or drops what else it holds about the person."""
    _keep_an_admin(user)
    cancel_emails_to([user.email, *EmailAddress.objects.filter(user=user).values_list("email", flat=True)])
    user.delete()


def _keep_an_admin(leaving: User) -> None:
    admins = User.objects.filter(role=Role.ADMIN, is_active=True).order_by("pk").select_for_update()
    if list(admins.values_list("pk", flat=True)) == [leaving.pk]:
        raise InputError(_("The site needs an admin. Make someone else one first."))


def build_password_path(user: User) -> str:
    key = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    return reverse("account_reset_password_from_key", kwargs=key)


def invite(request: HttpRequest, user: User) -> tuple[str, bool]:
    """Return a one-time link that sets the user's password, and whether an e-mail with it was enqueued."""
    link = absolute_url(request, build_password_path(user))
    if not settings.SENDS_EMAIL:
        return link, False
    try:
        validate_email(user.email)  # an imported author's address may be any text
    except ValidationError:
        return link, False
    facts = {"site": " ".join(SiteSettings.load().name.split()), "username": user.username, "link": link}
    body = _("Your username is %(username)s. Choose a password within three days at:\n\n%(link)s") % facts
    send_mail(_("Your account on %(site)s") % facts, body, None, [user.email])
    return link, True
