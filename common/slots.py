"""Places in a lower app's pages that higher apps fill, and the studio's menu."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext_lazy as _

from common.models import Role
from common.roles import has_role

_fillers: dict[str, list[Callable[..., str]]] = defaultdict(list)


def fills[Filler: Callable[..., str]](slot: str) -> Callable[[Filler], Filler]:
    """Register `filler(request, subject)`, which returns rendered HTML."""

    def register(filler: Filler) -> Filler:
        _fillers[slot].append(filler)
        return filler

    return register


def render_slot(slot: str, request: HttpRequest, subject: object) -> SafeString:
    return mark_safe("".join(filler(request, subject) for filler in _fillers[slot]))


@dataclass(frozen=True, order=True)
class MenuItem:
    order: int
    url_name: str
    label: Any = field(compare=False)
    role: Role = field(compare=False)
    count: Callable[[HttpRequest], int] | None = field(default=None, compare=False)  # things waiting there


MENU_HEADINGS = {
    Role.AUTHOR: _("Write"),
    Role.EDITOR: _("Organise"),
    Role.ANALYST: _("Analyse"),
    Role.ADMIN: _("Site"),
    Role.READER: _("Account"),
}
_menu: list[MenuItem] = []


def add_to_menu(item: MenuItem) -> None:
    _menu.append(item)
    _menu.sort()


def menu_for(request: HttpRequest) -> list[tuple[Any, list[dict[str, Any]]]]:
    """The headings and links that this person may use. The longest address that leads to this page is current."""
    urls = {item: reverse(item.url_name) for item in _menu if has_role(request.user, item.role)}
    current = max((url for url in urls.values() if request.path.startswith(url)), key=len, default=None)
    groups: dict[Role, list[dict[str, Any]]] = {role: [] for role in MENU_HEADINGS}
    for item, url in urls.items():
        count = item.count(request) if item.count else 0
        groups[item.role].append({"label": item.label, "url": url, "count": count, "is_current": url == current})
    return [(MENU_HEADINGS[role], links) for role, links in groups.items() if links]
