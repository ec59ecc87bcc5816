from django.utils.translation import gettext_lazy as _

from common.models import Role
from common.slots import MenuItem, add_to_menu
from ontology_admin.usage import Usage, registry
from surveys.models import WordChoice

add_to_menu(MenuItem(50, "surveys:list", _("Surveys"), Role.ANALYST))
registry.add(Usage(WordChoice, "concept", _("survey word matches")))
