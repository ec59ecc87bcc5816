"""The uploaded file of a video: downloading it and converting it again. Callers check that the user may edit."""

from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from common.errors import ConflictError, InputError
from common.serving import send_file
from posts.models import Post
from posts.video.models import Transfer, Video
from posts.video.processing import prepare_video
from posts.video.showing import lock_video_post

DEFAULT_FILE_NAME = "video.mp4"


def send_original(request: HttpRequest, post: Post) -> HttpResponseBase:
    video = get_object_or_404(Video.objects.exclude(original_file=""), post=post)
    file_name = video.original_name or DEFAULT_FILE_NAME
    return send_file(request, video.original_file, "application/octet-stream", public=False, download_as=file_name)


@transaction.atomic
def reconvert_video(post: Post) -> Transfer:
    """Queue the original as a completed upload. If none is stored, the best rendition becomes the original."""
    post = lock_video_post(post)
    video = Video.objects.filter(post=post).first()
    if video is None or not video.renditions:
        raise InputError(_("This post has no uploaded video to convert."))
    transfers = Transfer.objects.filter(post=post)
    if transfers.filter(refusal="").exists():
        raise ConflictError(_("An upload or a conversion is unfinished. Wait for it, or cancel it first."))
    transfers.delete()
    source = video.original_file or video.renditions[0]["file"]
    size = video.original_size or video.renditions[0]["bytes"]
    # The source stays in the video's directory, so cancelling the transfer does not delete it.
    transfer = Transfer.objects.create(
        post=post, name=video.original_name or DEFAULT_FILE_NAME, size=size, received=size, parts=[source]
    )
    prepare_video.enqueue(transfer.token)
    return transfer
