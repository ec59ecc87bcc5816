"""Recording every version of a post's wording that reaches the server, and reading those versions back."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from common.errors import InputError
from common.models import User
from posts.engine.deltas import Edit, apply_delta, compute_delta, count_removed_characters
from posts.models import Post, Revision
from posts.models.history import Wording
from posts.uploads.storing import UPLOAD_ADDRESS

AUTOSAVE_SESSION_LENGTH = timedelta(minutes=10)
# A removal this large gets a full revision. The fraction bounds the storage at 50 times the characters removed.
MIN_MAJOR_REMOVAL, MAJOR_REMOVAL_FRACTION = 10, 1 / 50


def get_wording(source: Post | Wording) -> dict[str, str]:
    return {name: getattr(source, name) for name in Wording.FIELDS}


def record_saved_wording(
    post: Post, before: Post | None, editor: User | None, *, tab_id: str, is_autosave: bool
) -> None:
    """Record the wording that `post` now has. `before` is the row that it replaced, which the caller has locked."""
    if before:
        if get_wording(before) == get_wording(post):
            return
        _record_imported_wording(before)
    previous = post.revisions.filter(is_applied=True).order_by("pk").last() if before and is_autosave else None
    revision = Revision(post=post, editor=editor, tab_id=tab_id, is_autosave=is_autosave, **get_wording(post))
    _append_revision(revision, previous)


@transaction.atomic
def record_unapplied_wording(
    post_id: int, wording: Mapping[str, str], editor: User, *, tab_id: str = "", is_autosave: bool = False
) -> None:
    """Record wording that the post did not take: typing in a published post, or the losing side of a conflict."""
    post = Post.objects.select_for_update().defer("html", "transcript").filter(pk=post_id).first()
    if post is None:
        return
    _record_imported_wording(post)
    previous = post.revisions.filter(editor=editor, tab_id=tab_id, is_applied=False).order_by("pk").last()
    if wording != get_wording(post) and (previous is None or wording != get_wording(previous)):
        fields = {"editor": editor, "tab_id": tab_id, "is_autosave": is_autosave, "is_applied": False}
        _append_revision(Revision(post=post, **fields, **wording), previous)


def _record_imported_wording(post: Post) -> None:
    """Imports write no revision, so the first change records the imported wording."""
    if not post.revisions.filter(is_applied=True).exists():
        post.revisions.create(editor_id=post.author_id, saved_at=post.updated_at, **get_wording(post))


def _append_revision(revision: Revision, previous: Revision | None) -> None:
    """Insert `revision`, or merge it into `previous`, whose wording is then kept as a reverse delta."""
    if previous and _is_same_autosave_session(previous, revision):
        older, newer = get_wording(previous), get_wording(revision)
        deltas = {name: compute_delta(newer[name], older[name]) for name in newer}
        if not any(_is_major_removal(newer[name], older[name], deltas[name]) for name in newer):
            step = {
                "saved_at": previous.saved_at.isoformat(),
                **{name: edits for name, edits in deltas.items() if edits},
            }
            revision.pk, revision.steps = previous.pk, [*previous.steps, step]
    revision.save()


def _is_same_autosave_session(previous: Revision, revision: Revision) -> bool:
    is_same_tab = (previous.editor_id, previous.tab_id) == (revision.editor_id, revision.tab_id)
    is_recent = timezone.now() - list_step_times(previous)[0] < AUTOSAVE_SESSION_LENGTH
    return previous.is_autosave and revision.is_autosave and is_same_tab and is_recent


def _is_major_removal(newer: str, older: str, delta: list[Edit]) -> bool:
    removed_count = count_removed_characters(delta)
    threshold = min(max(MIN_MAJOR_REMOVAL, len(older) * MAJOR_REMOVAL_FRACTION), len(older) / 2)
    # The clean-up of uploads reads full texts only, so a picture's URL must not survive in a delta alone.
    return removed_count > threshold or not set(UPLOAD_ADDRESS.findall(older)) <= set(UPLOAD_ADDRESS.findall(newer))


def has_major_removal(newer: Mapping[str, str], older: Mapping[str, str]) -> bool:
    return any(_is_major_removal(newer[name], older[name], compute_delta(newer[name], older[name])) for name in newer)


def list_step_times(revision: Revision) -> list[datetime]:
    """Return the time of each save that `revision` holds, oldest first. The last is the revision's own wording."""
    return [*(datetime.fromisoformat(step["saved_at"]) for step in revision.steps), revision.saved_at]


def get_step_wording(revision: Revision, step_index: int | None) -> dict[str, str]:
    """Rebuild the wording at `step_index` of `list_step_times`, or at the last. Later autosaves keep indexes stable."""
    last_index = len(revision.steps)
    step_index = last_index if step_index is None else step_index
    if step_index > last_index:
        raise InputError(f"Revision {revision.pk} has no step {step_index}. Its last step is {last_index}.")
    wording = get_wording(revision)
    for step in reversed(revision.steps[step_index:]):
        wording = {name: apply_delta(text, step.get(name, [])) for name, text in wording.items()}
    return wording
