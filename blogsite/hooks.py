from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from common.models import Job, Role
from common.slots import MenuItem, add_to_menu


def _failed_jobs(request: HttpRequest) -> int:
    return Job.objects.filter(state=Job.State.FAILED).count()


add_to_menu(MenuItem(60, "site_settings", _("Settings"), Role.ADMIN))
add_to_menu(MenuItem(61, "people", _("People"), Role.ADMIN))
add_to_menu(MenuItem(62, "jobs", _("Jobs"), Role.ADMIN, count=_failed_jobs))
add_to_menu(MenuItem(90, "profile", _("Your account"), Role.READER))
