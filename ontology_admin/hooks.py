from django.utils.translation import gettext_lazy as _

from common.models import Role
from common.slots import MenuItem, add_to_menu
from ontology_admin.builder.dismissals import CandidateUsage
from ontology_admin.builder.inbox import count_new_tags
from ontology_admin.models import Candidate
from ontology_admin.usage import registry

registry.add(CandidateUsage(Candidate, "concept", None))

add_to_menu(MenuItem(20, "ontology:tree", _("Ontology"), Role.EDITOR))
add_to_menu(MenuItem(21, "ontology:inbox", _("New tags"), Role.EDITOR, count=lambda request: count_new_tags()))
add_to_menu(MenuItem(59, "ontology:query", _("SPARQL"), Role.ANALYST))
