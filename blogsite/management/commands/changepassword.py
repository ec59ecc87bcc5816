from typing import Any

from django.contrib.auth.management.commands import changepassword

from common.models import User


class Command(changepassword.Command):
    """Django's command, accepting the same spellings of a username as the sign-in page."""

    def handle(self, *args: Any, **options: Any) -> Any:
        if options["username"] and (user := User.objects.find_by_username(options["username"])):
            options["username"] = user.username
        return super().handle(*args, **options)
