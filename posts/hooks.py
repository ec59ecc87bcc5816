"""How posts plug into the apps below them."""

from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from common.models import Role
from common.slots import MenuItem, add_to_menu, fills
from ontology_admin.usage import Usage, registry
from posts.corpus import PublicPosts
from posts.models import Post
from posts.uploads.originals import render_original_links

registry.corpus = PublicPosts()
registry.add(Usage(Post, "domain", _("posts with this domain")))

fills("editor.files")(render_original_links)

add_to_menu(MenuItem(10, "posts:new", _("New post"), Role.AUTHOR))
add_to_menu(MenuItem(11, "posts:list", _("Posts"), Role.AUTHOR))


@receiver(post_save, sender=Post)
def copy_listing_to_assignments(instance: Post, created: bool, **kwargs: Any) -> None:
    if not created:
        instance.assignments.update(listed_at=instance.listed_at, is_video=instance.is_video)
