from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest

from blogsite.accounts.people import has_admin, reject_duplicate_username
from common.models import SiteSettings, User
from common.usernames import normalize_username


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return SiteSettings.load().open_signup and has_admin()

    def get_login_redirect_url(self, request: HttpRequest) -> str:
        return "/" if getattr(request.user, "role", "") == "reader" else str(super().get_login_redirect_url(request))

    def get_signup_redirect_url(self, request: HttpRequest) -> str:
        return "/"

    def format_email_subject(self, subject: Any) -> str:
        return " ".join(f"[{SiteSettings.load().name}] {subject}".split())  # a header cannot contain a line break

    def clean_username(self, username: str, shallow: bool = False) -> str:
        username = normalize_username(super().clean_username(username, shallow=True))
        if not shallow and User.objects.find_by_username(username):
            raise self.validation_error("username_taken")
        return username

    def save_user(self, *args: Any, **kwargs: Any) -> Any:
        with reject_duplicate_username():
            return super().save_user(*args, **kwargs)

    def authenticate(self, request: HttpRequest, **credentials: Any) -> Any:
        """Accept any spelling that looks like the stored username. All of them share its limit on failed attempts."""
        if user := User.objects.find_by_username(credentials.get("username") or ""):
            credentials["username"] = user.username
        return super().authenticate(request, **credentials)
