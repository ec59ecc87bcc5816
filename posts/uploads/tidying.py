"""Deleting the files that nothing shows, or could show again."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from common.models import SiteSettings
from posts.models import Autosave, Post, Revision, Upload
from posts.uploads.storing import UPLOAD_ADDRESS, delete_upload
from posts.video.models import Video

# An upload comes before the save that shows it, and an open editor or an import can take its time.
GRACE = timedelta(days=7)


def delete_unused_uploads() -> None:
    if tokens := set(_unshown().values_list("token", flat=True)):
        for token in tokens - _mentioned():
            if upload := _unshown().filter(token=token).first():  # a post may have taken it up meanwhile
                delete_upload(upload)


def _unshown() -> QuerySet[Upload]:
    old = Upload.objects.filter(created_at__lt=timezone.now() - GRACE, posts=None)
    old = old.exclude(pk__in=Post.objects.filter(cover__isnull=False).values("cover"))
    return old.exclude(pk__in=Video.objects.filter(poster__isnull=False).values("poster"))


def _mentioned() -> set[str]:
    tokens = set(UPLOAD_ADDRESS.findall(SiteSettings.load().logo_url))
    for model in (Autosave, Post, Revision):
        for text in model.objects.filter(text__contains="/media/").values_list("text", flat=True).iterator(100):
            tokens.update(UPLOAD_ADDRESS.findall(text))
    return tokens
