"""The accounts that imported posts belong to."""

import re
import zlib

import regex
from django.db.models import Q

from blogsite.transfer.engine.records import Person
from common.models import Role, User
from common.slugs import first_free
from common.usernames import compute_username_key, normalize_username

_WRITERS = (Role.AUTHOR, Role.EDITOR, Role.ADMIN)
_USERNAME_PART = regex.compile(r"(?:\p{L}[\p{Mn}\p{Mc}]{0,6}|[\p{N}_.])+")


def account_for(person: Person) -> User:
    """A writer with this username or address, or else a new one who cannot sign in until an admin allows it.

    Readers are never matched: anyone may sign up under any name.
    """
    wanted = username_for(person.login)
    others = User.objects.exclude(role__in=_WRITERS)
    username = first_free(wanted, lambda name: others.filter(_match_username(name)).exists())
    same = _match_username(username) | Q(username=_get_unmarked_username(person.login))
    if person.email:
        same |= Q(email__iexact=person.email)
    if known := User.objects.filter(same, role__in=_WRITERS).order_by("pk").first():
        return known
    email = person.email if len(person.email) <= 254 and not others.filter(email__iexact=person.email).exists() else ""
    user = User(username=username, name=person.name[:150], email=email, role=Role.AUTHOR, is_active=False)
    user.set_unusable_password()
    user.save()
    return user


def _match_username(username: str) -> Q:
    return Q(username=username) | Q(username_key=compute_username_key(username))


def username_for(login: str) -> str:
    """Return a valid username. A checksum replaces the domain of an e-mail address, which must not become public."""
    local_part = normalize_username(login.partition("@")[0])
    username = "-".join(_USERNAME_PART.findall(local_part)).strip(".-")[:130]
    return username if username and "@" not in login else _append_checksum(username, login)


def _get_unmarked_username(login: str) -> str:
    """Return the username that releases up to 0.3.0 stored for a `login` with combining marks."""
    unmarked = regex.sub(r"\p{M}", "", login.partition("@")[0].lower())
    return _append_checksum(re.sub(r"[^\w.]+", "-", unmarked).strip(".-")[:130], login)


def _append_checksum(username: str, login: str) -> str:
    return f"{username or 'author'}-{zlib.crc32(login.encode()):x}"
