"""Who may do what."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.models import AnonymousUser
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.utils.cache import patch_cache_control

from common.models import Role, User

Viewer = User | AnonymousUser


class SignedInRequest(HttpRequest):
    """The type of the request in a view under `requires`."""

    user: User


def has_role(viewer: Viewer | None, role: Role) -> bool:
    return isinstance(viewer, User) and role in viewer.roles


def requires[View: Callable[..., HttpResponseBase]](role: Role) -> Callable[[View], View]:
    """Keep a page to a role. Strangers are sent to sign in."""

    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return redirect_to_login(request.get_full_path())
            if not has_role(request.user, role):
                raise PermissionDenied
            response = view(request, *args, **kwargs)
            patch_cache_control(response, private=True)
            return response

        return cast(View, guarded)

    return guard
