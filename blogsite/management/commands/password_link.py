from argparse import ArgumentParser
from typing import Any

from allauth.mfa.models import Authenticator
from django.conf import settings

from blogsite.accounts.people import build_password_path, get_user_by_username
from common.commands import SiteCommand
from common.errors import InputError


class Command(SiteCommand):
    help = "Print a one-time link that sets an account's password, for someone who cannot sign in."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--remove-two-factor", action="store_true", help="also turn off two-factor sign-in")

    def handle(self, *args: Any, username: str, remove_two_factor: bool, **options: Any) -> None:
        user = get_user_by_username(username)
        if not user.is_active:
            raise InputError(f"{user.username} is deactivated. An admin can tick “Can sign in” under Studio › People.")
        authenticators = Authenticator.objects.filter(user=user)
        if remove_two_factor:
            authenticators.delete()
        elif authenticators.exists():
            self.tell("This account also needs its two-factor code. If that is lost, add --remove-two-factor.")
        if not settings.SITE_URL:
            self.tell("Open this path on the site:")
        self.stdout.write(settings.SITE_URL + build_password_path(user))
