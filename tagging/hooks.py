"""How tagging plugs into the apps below it."""

from collections.abc import Collection
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import gettext_lazy as _

from common.models import Role, SiteSettings
from common.slots import MenuItem, add_to_menu, fills
from ontology_admin.bulk import chunks, insert
from ontology_admin.models import Concept
from ontology_admin.signals import ontology_changed
from ontology_admin.usage import registry
from tagging.jobs import retag_changed_concepts
from tagging.learning import store
from tagging.manager import install_tag_manager
from tagging.models import Assignment, Change, ChangedConcept, Feedback, Suggestion
from tagging.usage import FeedbackUsage, RunChangeUsage, SuggestionUsage, TagUsage

# Edits come in bursts, and one pass serves them all.
RETAG_DELAY = 2

autodiscover_modules("documents")  # the app that owns the posts registers there
install_tag_manager()
add_to_menu(MenuItem(30, "tagging:review", _("Tagging"), Role.EDITOR))

registry.add(TagUsage(Assignment, "tag", _("tags on posts"), unique_with=["content_object_id"]), are_tags=True)
registry.add(FeedbackUsage(Feedback, "concept", _("answers to suggestions"), unique_with=["document_id"]))
registry.add(SuggestionUsage(Suggestion, "concept", None, unique_with=["document_id"]))
registry.add(
    RunChangeUsage(
        Change, "concept", _("changes by back catalogue runs"), unique_with=["run_id", "document_id", "kind"]
    )
)


@fills("editor.tags")
def tag_panel(request: HttpRequest, post: Any) -> str:
    from tagging.panel.views import first_drawing

    return first_drawing(request, post)


@receiver(ontology_changed)
def follow_ontology(concepts: Collection[int], wording: Collection[int], **kwargs: Any) -> None:
    unusable = Concept.objects.exclude(is_barred=False, is_retired=False)
    for chunk in chunks(wording):
        Suggestion.objects.filter(concept__in=unusable.filter(pk__in=chunk)).delete()
    insert(ChangedConcept, ["concept", "is_reworded"], ((pk, pk in wording) for pk in concepts))
    retag_changed_concepts.enqueue(delay=RETAG_DELAY)
    store.retrain_soon()


@receiver(post_save, sender=SiteSettings)
def follow_method(**kwargs: Any) -> None:
    if (stored := store.stored_model()) is None or stored.method != store.site_method():
        store.retrain_soon(at_once=stored is not None)
