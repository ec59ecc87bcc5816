from argparse import ArgumentParser
from typing import Any

from blogsite.accounts.own_account import make_token
from blogsite.accounts.people import get_user_by_username
from common.commands import SiteCommand


class Command(SiteCommand):
    help = "Print a new API token for an account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        self.stdout.write(make_token(get_user_by_username(username))[1])
