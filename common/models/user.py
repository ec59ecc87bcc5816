from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from common import usernames

USERNAME_VALIDATORS = [usernames.validate_username]


class Role(models.TextChoices):
    READER = "reader", _("Reader")
    AUTHOR = "author", _("Author")
    EDITOR = "editor", _("Editor")
    ANALYST = "analyst", _("Analyst")
    ADMIN = "admin", _("Admin")


INCLUDED_ROLES: dict[str, set[Role]] = {
    Role.READER: {Role.READER},
    Role.AUTHOR: {Role.READER, Role.AUTHOR},
    Role.EDITOR: {Role.READER, Role.AUTHOR, Role.EDITOR},
    Role.ANALYST: {Role.READER, Role.ANALYST},
    Role.ADMIN: set(Role),
}


class UserManager(BaseUserManager["User"]):
    def create_user(self, username: str, email: str = "", password: str | None = None, **fields: Any) -> User:
        """With no password, the account cannot sign in until one is set."""
        user = self.model(username=usernames.normalize_username(username), email=email.lower(), **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, username: str, email: str = "", password: str | None = None) -> User:
        return self.create_user(username, email, password, role=Role.ADMIN)

    def find_by_username(self, username: str) -> User | None:
        """Return the account with this username, or else the one whose username looks the same."""
        key = usernames.compute_username_key(username)
        matches = self.filter(models.Q(username=username.lower()) | models.Q(username_key=key))
        return min(matches, key=lambda user: user.username != username.lower(), default=None)

    def get_by_natural_key(self, username: str | None) -> User:
        if (user := self.find_by_username(username or "")) is None:
            raise User.DoesNotExist
        return user


class User(AbstractBaseUser):
    username = models.CharField(
        _("username"), max_length=usernames.MAX_USERNAME_LENGTH, unique=True, validators=USERNAME_VALIDATORS
    )
    # NULL for an account that already looked like an older one when this column was added.
    username_key = models.CharField(max_length=64, unique=True, null=True, editable=False)  # noqa: DJ001
    email = models.EmailField(_("e-mail address"), blank=True)
    name = models.CharField(_("name"), max_length=150, blank=True, help_text=_("Shown on your posts and comments."))
    bio = models.TextField(_("about you"), max_length=1000, blank=True)
    role = models.CharField(_("role"), max_length=10, choices=Role, default=Role.READER)
    is_active = models.BooleanField(_("can sign in"), default=True)
    date_joined = models.DateTimeField(default=timezone.now)

    objects = UserManager()

    USERNAME_FIELD = "username"
    REQUIRED_FIELDS = ["email"]

    def __str__(self) -> str:
        return self.name or self.username

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding or self.username_key:
            self.username_key = usernames.compute_username_key(self.username)
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("reading:author", args=[self.username])

    @classmethod
    def normalize_username(cls, username: Any) -> Any:
        return usernames.normalize_username(username) if isinstance(username, str) else username

    @property
    def roles(self) -> set[Role]:
        """Every role whose work this person may do."""
        return INCLUDED_ROLES[self.role]
