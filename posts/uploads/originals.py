"""Downloading images as they were uploaded. They still hold their metadata, such as a GPS position."""

from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string

from common.models import Role
from common.roles import Viewer, has_role
from posts.models import Post, Upload


def get_downloadable_originals(viewer: Viewer) -> QuerySet[Upload]:
    """An author gets only their own: any author can put another's public image into a post."""
    uploads = Upload.objects.exclude(original_name="")
    return uploads if has_role(viewer, Role.EDITOR) else uploads.filter(owner_id=viewer.pk)


def render_original_links(request: HttpRequest, post: Post) -> str:
    uploads = get_downloadable_originals(request.user).filter(posts=post).order_by("pk") if post.pk else []
    return render_to_string("uploads/originals.html", {"uploads": uploads})
