"""A video's captions, whose words also become the post's transcript for the tagger and search."""

import re

from django.db import transaction
from django.utils.translation import gettext as _

from common.errors import ConflictError, InputError
from posts.models import Post
from posts.models.post import MAX_TEXT_LENGTH
from posts.video.engine import captions
from posts.video.models import Captions
from posts.video.showing import announce, lock_video_post

MAX_TRACKS = 20
LANGUAGE = r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]{2,7}){0,2}"


class TrackConflictError(ConflictError):
    """The language has a track other than the one that the user agreed to replace or remove."""

    def __init__(self, track: Captions, new_text: str = "") -> None:
        super().__init__(_("These captions were replaced after this page was loaded. Nothing was changed."))
        self.track, self.new_text = track, new_text


def set_captions(post: Post, language: str, text: str, seen_id: str | None = None) -> Captions:
    """Add or replace the track for a language, from WebVTT or SRT.

    If `seen_id` is given, only the track with that id may be replaced. A replacement gets a new id.
    """
    language, cues = _code(language), captions.parse(text)
    webvtt, spoken = captions.to_webvtt(cues), captions.spoken_text(cues)
    with transaction.atomic():
        post = lock_video_post(post)
        if post.captions.exclude(language=language).count() >= MAX_TRACKS:
            raise InputError(_("A video can have captions in at most %(limit)d languages.") % {"limit": MAX_TRACKS})
        if existing := post.captions.filter(language=language).first():
            if existing.webvtt == webvtt:
                return existing
            if seen_id not in (None, str(existing.pk)):
                raise TrackConflictError(existing, spoken)
            existing.delete()
        track = post.captions.create(language=language, webvtt=webvtt, spoken=spoken)
        _update_transcript(post)
    return track


@transaction.atomic
def remove_captions(post: Post, language: str, seen_id: str | None = None) -> None:
    """If `seen_id` is given, only the track with that id may be removed."""
    post = lock_video_post(post)
    if track := post.captions.filter(language=_code(language)).first():
        if seen_id not in (None, str(track.pk)):
            raise TrackConflictError(track)
        track.delete()
        _update_transcript(post)


def _code(language: str) -> str:
    if not re.fullmatch(LANGUAGE, language):
        raise InputError(_("Give the captions' language as a code, such as en or th."))
    return language.lower()


def _update_transcript(post: Post) -> None:
    post.transcript = "\n\n".join(post.captions.values_list("spoken", flat=True))[:MAX_TEXT_LENGTH]
    announce(post, "transcript")
