"""The one way in which a person's changes reach a post."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from common.errors import ConflictError, InputError
from common.language.words import language_of
from common.models import User
from posts import addresses
from posts.engine import markup
from posts.history import record_saved_wording
from posts.jobs import publish_when_due
from posts.models import Post, Revision
from posts.models.post import MAX_TEXT_LENGTH
from posts.uploads.storing import uploads_shown_by
from posts.video.publishing import release_if_due
from tagging.assignments import TagChoices, apply_choices, invent_tags

EXCERPT_LENGTH = 220
CHARACTERS_READ_PER_SECOND = 20
# Jobs write these, and a person's save must not put an older value back.
KEPT_BY_JOBS = {"id", "comment_count", "transcript", "domain", "is_domain_confirmed"}
# These can change without causing a conflict, so a save writes only the values that a person set.
UNVERSIONED_FIELDS = ("status", "published_at", "comments_open", "cover_id", "author_id")


def prepare(post: Post) -> None:
    """Fill in what follows from a post's text and dates. It reads no database, so importers can call it in bulk."""
    _render_text(post)
    _resolve_status(post)


def _render_text(post: Post) -> None:
    if len(post.text) > MAX_TEXT_LENGTH:
        raise InputError(f"The text is longer than the limit of {MAX_TEXT_LENGTH:,} characters.")
    post.text = post.text.replace("\r\n", "\n")
    post.html = markup.render(post.text)
    words = markup.plain_text(post.html)
    post.excerpt = _excerpt(post.summary or words)
    post.language = language_of(f"{post.title} {words[:2000]}")
    if not post.is_video:
        post.duration = len(words) // CHARACTERS_READ_PER_SECOND


def _resolve_status(post: Post) -> None:
    """Choose between published and scheduled by the date. A scheduled video post is left to `release_if_due`."""
    post.stays_private &= post.status in (Post.Status.DRAFT, Post.Status.BINNED)
    if post.status not in (Post.Status.PUBLISHED, Post.Status.SCHEDULED):
        return
    if post.status == Post.Status.SCHEDULED and post.is_video:
        return
    if post.status == Post.Status.SCHEDULED and post.published_at is None:
        raise InputError(_("A scheduled post needs a publication date."))
    post.published_at = post.published_at or timezone.now()
    post.status = Post.Status.SCHEDULED if post.published_at > timezone.now() else Post.Status.PUBLISHED


def _excerpt(text: str) -> str:
    text = " ".join(text[: 2 * EXCERPT_LENGTH].split())
    if len(text) <= EXCERPT_LENGTH:
        return text
    # Thai has spaces only between phrases, and some scripts have none.
    space = text.rfind(" ", EXCERPT_LENGTH // 2, EXCERPT_LENGTH)
    return text[: space if space > 0 else EXCERPT_LENGTH - 1] + "…"


def save_post(
    post: Post,
    editor: User | None,
    choices: TagChoices | None = None,
    *,
    changes: Mapping[str, Any] | None = None,
    tab_id: str = "",
    is_autosave: bool = False,
) -> Post:
    """Save a new or changed post. `post.version` must be the version that the changes were made to.

    Pages and the API pass `changes`, the values that a person set, by field name. Every other field then keeps its
    stored value, and a video post waits for its video before it goes public.
    """
    for name in Revision.FIELDS:
        setattr(post, name, (changes or {}).get(name, getattr(post, name)))
    _render_text(post)
    post.updated_at, post.last_writer = timezone.now(), build_writer_key(editor, tab_id)
    with transaction.atomic():
        invent_tags(choices.add if choices else [])
        before = _take_turn(post) if post.pk else None
        if changes is not None:
            _apply_settings(post, before, changes)
        _resolve_status(post)
        release_if_due(post)
        post.slug = addresses.free_slug(post)
        _write(post, is_new=before is None)
        post.uploads.set(uploads_shown_by(post))
        if choices:
            apply_choices(post, choices, editor)
        if post.status == Post.Status.SCHEDULED and post.published_at:
            publish_when_due.schedule(post.pk, post.published_at)
        if before and addresses.may_be_linked_to(before) and before.get_absolute_url() != post.get_absolute_url():
            addresses.remember_address(before.get_absolute_url(), post)
        record_saved_wording(post, before, editor, tab_id=tab_id, is_autosave=is_autosave)
    return post


def build_writer_key(editor: User | None, tab_id: str = "") -> str:
    """Return the value of `Post.last_writer`: the user's id, a colon, and the id of the editor tab, if any."""
    return f"{editor.pk}:{tab_id}" if editor else ""


def stale_copy() -> ConflictError:
    return ConflictError(_("Someone saved this post after you opened it, so your version was not saved."))


def _take_turn(post: Post) -> Post:
    """Lock the row and return it as it stands, unless someone has saved since this copy was read."""
    if not Post.objects.filter(pk=post.pk, version=post.version).update(version=F("version") + 1):
        raise stale_copy()
    post.version += 1
    return Post.objects.defer("html", "transcript").get(pk=post.pk)


def _apply_settings(post: Post, before: Post | None, changes: Mapping[str, Any]) -> None:
    """Apply the `changes` other than wording on top of `before`, the locked row."""
    for name in UNVERSIONED_FIELDS if before else ():
        setattr(post, name, getattr(before, name))
    was_public, was_scheduled = post.is_public, post.status == Post.Status.SCHEDULED
    post.stays_private = post.is_private
    for name in changes.keys() - set(Revision.FIELDS):
        setattr(post, name, changes[name])
    if post.status == Post.Status.SCHEDULED and (not was_scheduled or "published_at" in changes):
        _check_schedule(post, before.published_at if before and was_scheduled else None)
    if post.is_public and post.is_video and not was_public:
        post.status = Post.Status.SCHEDULED  # `release_if_due` publishes it if the video is ready


def _check_schedule(post: Post, previous_date: datetime | None) -> None:
    """Reject a request to schedule that would publish at once."""
    if post.published_at is None:
        raise InputError(_("A scheduled post needs a publication date."))
    if post.is_due and post.published_at != previous_date:
        raise InputError(describe_past_schedule(post.published_at))


def describe_past_schedule(published_at: datetime) -> str:
    local_time = date_format(timezone.localtime(published_at), "j M Y H:i")
    message = _("%(time)s (%(zone)s) has passed, so the post cannot be scheduled for it.")
    return message % {"time": local_time, "zone": timezone.get_current_timezone_name()}


def _write(post: Post, is_new: bool) -> None:
    kept = KEPT_BY_JOBS | ({"duration"} if post.is_video else set())
    fields = [field.name for field in Post._meta.fields if field.name not in kept]
    try:
        with transaction.atomic():
            post.save(update_fields=None if is_new else fields)
    except IntegrityError:  # another post took the address just now
        post.slug = f"{post.slug[:180]}-{post.uid[:8]}"
        post.save(update_fields=None if is_new else fields)
