from typing import Any

from django.conf import settings

from blogsite.accounts.first_run import setup_path
from blogsite.accounts.people import has_admin
from common.commands import SiteCommand
from common.errors import InputError


class Command(SiteCommand):
    help = "Print the one-time link that creates the admin, for a site that is not run by `start`."

    def handle(self, *args: Any, **options: Any) -> None:
        if has_admin():
            raise InputError("The site has an admin. `password_link USERNAME` lets them set a new password.")
        self.stdout.write(settings.SITE_URL + setup_path())
