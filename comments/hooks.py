from collections.abc import Collection
from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from comments import moderation
from comments.dismissals import link_dismissals
from comments.models import Comment
from common.models import Role, User
from common.slots import MenuItem, add_to_menu, fills
from ontology_admin.signals import ontology_changed
from posts.models import Post


@fills("post.after")
def discussion(request: HttpRequest, post: Post) -> str:
    from comments.views.discussion import render_discussion

    return render_discussion(request, post)


@fills("editor.links")
def editor_links(request: HttpRequest, post: Post) -> str:
    return "" if post.kind == Post.Kind.PAGE else render_to_string("comments/editor_links.html", {"post": post})


def _needing_a_decision(request: HttpRequest) -> int:
    comments = Comment.objects.moderated_by(request.user)
    return sum(moderation.in_queue(comments, queue).count() for queue in ("pending", "reported"))


add_to_menu(MenuItem(40, "comments:queue", _("Comments"), Role.AUTHOR, count=_needing_a_decision))


@receiver(pre_delete, sender=User)
def erase_comments(instance: User, **kwargs: Any) -> None:
    moderation.erase(Comment.objects.filter(author=instance))


@receiver(ontology_changed)
def link_dismissed_words(wording: Collection[int], **kwargs: Any) -> None:
    if wording:
        link_dismissals(wording)
