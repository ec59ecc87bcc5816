from typing import Any

from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from blogsite.transfer.expiry import cancel_overdue_expiry
from blogsite.transfer.models import OldTagAddress, PostExpiry
from common.models import Role
from common.slots import MenuItem, add_to_menu, fills
from ontology_admin.usage import Usage, registry
from posts.models import Post

add_to_menu(MenuItem(70, "transfer:move_in", _("Import"), Role.ADMIN))
add_to_menu(MenuItem(71, "transfer:move_out", _("Export"), Role.ADMIN))
registry.add(Usage(OldTagAddress, "concept", _("old addresses")))


@fills("editor.links")
def render_expiry_link(request: HttpRequest, post: Post) -> str:
    expiry = PostExpiry.objects.filter(pk=post.pk, expires_at__isnull=False).first()
    return render_to_string("transfer/_expiry_link.html", {"expiry": expiry}) if expiry else ""


@receiver(pre_save, sender=Post)
def handle_post_save(instance: Post, update_fields: frozenset[str] | None, **kwargs: Any) -> None:
    if update_fields is None or "status" in update_fields:
        cancel_overdue_expiry(instance)
