"""Typing that has reached the server but not the post. Each tab has its own row, which the editor offers back."""

from django.db import transaction
from django.utils import timezone

from common.roles import SignedInRequest
from posts.history import get_wording, has_major_removal, record_unapplied_wording
from posts.models import Autosave, Post
from posts.models.post import MAX_TEXT_LENGTH
from posts.writing.forms import WORDING, PostForm, compute_digest, get_stored_state

MAX_OFFERED = 5  # older ones follow as these are dealt with


@transaction.atomic
def store_typing(request: SignedInRequest, form: PostForm) -> str:
    """Store the form's wording as a revision and an autosave. Return its key."""
    if max(map(len, form.wording.values())) > MAX_TEXT_LENGTH:
        return ""  # the response reports the error, and the text stays in the page
    tab_id = _get_tab_id(request, form)
    if set(WORDING).isdisjoint(form.list_changed_fields()):
        delete_superseded_autosaves(request, form)
        return ""
    is_autosave = form.action == "autosave"
    record_unapplied_wording(form.post.pk, form.wording, request.user, tab_id=tab_id, is_autosave=is_autosave)
    delete_superseded_autosaves(request, form)
    fields = form.wording | {
        # Typing in an unresolved conflict is stored as stale, so that reopening it meets the conflict again.
        "version": max(form.cleaned_data["version"] - form.is_conflict, 1),
        "base_digests": {name: form.base_state[name] for name in WORDING},
        "session_digest": _get_session_digest(request),
        "saved_at": timezone.now(),
    }
    return build_autosave_key(form.post.autosaves.create(editor=request.user, tab_id=tab_id, **fields))


def delete_superseded_autosaves(request: SignedInRequest, form: PostForm) -> None:
    """Delete this tab's autosave, and the one that its page was opened with. Their wording stays in the revisions.

    One from another browser stays on offer if the person has since removed much of it.
    """
    for autosave in form.post.autosaves.filter(editor=request.user):
        is_same_browser = autosave.session_digest == _get_session_digest(request)
        is_own = autosave.tab_id == _get_tab_id(request, form)
        was_loaded = build_autosave_key(autosave) == form.cleaned_data.get("loaded_autosave")
        if is_own or (was_loaded and (is_same_browser or not has_major_removal(form.wording, get_wording(autosave)))):
            autosave.delete()


def build_autosave_key(autosave: Autosave) -> str:
    """Return a key that changes when the autosave's own tab goes on typing."""
    return f"{autosave.pk}/{autosave.saved_at.timestamp()}"


def _get_tab_id(request: SignedInRequest, form: PostForm) -> str:
    """Without JavaScript there is no tab id, and a browser's tabs count as one."""
    return form.cleaned_data["tab_id"] or _get_session_digest(request)


def _get_session_digest(request: SignedInRequest) -> str:
    return compute_digest(request.session.session_key or "")


def list_offered_autosaves(request: SignedInRequest, post: Post) -> list[Autosave]:
    """Return the user's autosaves that would change `post`, newest first.

    In each, a field that the person did not change is replaced, in memory, by the post's current value.
    """
    if not post.pk:
        return []
    stored_state = get_stored_state(post)
    offered: list[Autosave] = []
    for autosave in post.autosaves.filter(editor=request.user).order_by("-saved_at").iterator(MAX_OFFERED):
        for name in WORDING:
            if compute_digest(getattr(autosave, name)) in (autosave.base_digests.get(name), stored_state[name]):
                setattr(autosave, name, getattr(post, name))
                autosave.base_digests[name] = stored_state[name]
        if get_wording(autosave) not in [get_wording(post), *map(get_wording, offered)]:
            offered.append(autosave)
            if len(offered) == MAX_OFFERED:
                break
    return offered
