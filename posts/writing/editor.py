"""The editor page: opening, saving and autosaving."""

import uuid
from copy import copy
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from common.errors import ConflictError, InputError
from common.models import Role
from common.roles import SignedInRequest, has_role, requires
from common.site import get_site_settings
from posts.history import get_wording
from posts.models import Autosave, Post
from posts.saving import build_writer_key, save_post, stale_copy
from posts.uploads.storing import store_picture
from posts.writing import autosaves
from posts.writing.forms import WORDING, PostForm
from posts.writing.rendering import compare_wording, describe_post, is_script_request, render_editor, render_parts
from tagging.assignments import apply_choices
from tagging.panel import read_choices


def editable_post(request: SignedInRequest, pk: int) -> Post:
    return get_object_or_404(Post.objects.editable_by(request.user), pk=pk)


@requires(Role.AUTHOR)
def new(request: SignedInRequest) -> HttpResponse:
    kind = request.GET.get("kind")
    if kind == Post.Kind.VIDEO:  # an upload needs a saved post to belong to
        untouched = request.user.posts.filter(kind=kind, status=Post.Status.DRAFT, version=1, title="")
        untouched = untouched.filter(video=None, transfer=None)
        post = untouched.first() or save_post(Post(kind=kind, author=request.user), request.user)
        return redirect("posts:edit", post.pk)
    post = Post(author=request.user)
    if kind == Post.Kind.PAGE and has_role(request.user, Role.EDITOR):
        post = Post(kind=kind, author=request.user, comments_open=False, auto_tag=False)
    if tab_id := request.POST.get("tab_id"):
        # A request that is repeated after a lost response must find the post that the first one created.
        post.uid = uuid.uuid5(uuid.NAMESPACE_OID, build_writer_key(request.user, tab_id)).hex
        post = Post.objects.editable_by(request.user).filter(uid=post.uid).first() or post
    return _edit(request, post)


@requires(Role.AUTHOR)
def edit(request: SignedInRequest, pk: int) -> HttpResponse:
    return _edit(request, editable_post(request, pk))


@requires(Role.AUTHOR)
@require_POST
def discard_autosave(request: SignedInRequest, pk: int) -> HttpResponse:
    """Stop offering the autosave that the page showed, unless its tab has typed more since."""
    for autosave in editable_post(request, pk).autosaves.filter(editor=request.user).defer(*WORDING):
        if autosaves.build_autosave_key(autosave) == request.POST.get("autosave"):
            autosave.delete()
    return redirect("posts:edit", pk)


def _edit(request: SignedInRequest, post: Post) -> HttpResponse:
    if request.method != "POST":
        return _open_editor(request, post)
    form = PostForm(post, get_site_settings(request), request.POST, request.FILES)
    if "version" in form.errors or "tab_id" in form.errors:
        raise InputError(_("This form has expired, or cookies are blocked. Go back, reload and try again."))
    tab_id = form.cleaned_data["tab_id"]
    is_last_writer = tab_id and post.last_writer == build_writer_key(request.user, tab_id)
    if form.is_base_current():  # closing comments raises the version, and must not put an open editor in conflict
        form.cleaned_data["version"] = post.version
    elif is_last_writer and (form.cleaned_data["version"] != post.version or request.path == reverse("posts:new")):
        form.rebase_after_lost_response()
    return _autosave(request, form) if form.action == "autosave" else _submit(request, form)


def _open_editor(request: SignedInRequest, post: Post) -> HttpResponse:
    """Load the requested autosave, or else the newest one, provided that nobody has saved the post since."""
    site, offered = get_site_settings(request), autosaves.list_offered_autosaves(request, post)
    loaded = next((autosave for autosave in offered if str(autosave.pk) == request.GET.get("autosave")), None)
    if not loaded and offered and offered[0].version == post.version:
        loaded = offered[0]
    form = PostForm(post, site)
    if loaded:
        offered.remove(loaded)
        base = form.stored_state | dict.fromkeys(WORDING, "") | loaded.base_digests
        if loaded.version != post.version:
            base["status"] = ""  # unknown for that version, so saving meets a conflict
        key = autosaves.build_autosave_key(loaded)
        form.initial.update(get_wording(loaded), version=loaded.version, base=base, loaded_autosave=key)
    offers = [_describe_offer(post, autosave) for autosave in offered]
    return render_editor(request, form, loaded_autosave=loaded, offers=offers)


def _describe_offer(post: Post, autosave: Autosave) -> dict[str, Any]:
    key, wording = autosaves.build_autosave_key(autosave), get_wording(autosave)
    return {"autosave": autosave, "key": key, "wording": wording, "changes": compare_wording(post, wording)}


def _save_changes(request: SignedInRequest, form: PostForm) -> Post:
    """Save the person's changes to a copy of the post, so that `form.post` stays as stored if that fails."""
    post = copy(form.post)
    post.version = form.cleaned_data["version"]
    options = {"tab_id": form.cleaned_data["tab_id"], "is_autosave": form.action == "autosave"}
    save_post(post, request.user, read_choices(request.POST), changes=form.get_changes(), **options)
    if form.post.pk:
        autosaves.delete_superseded_autosaves(request, form)
    return post


def _submit(request: SignedInRequest, form: PostForm) -> HttpResponse:
    post, error_message = form.post, ""
    cover_error = _store_cover(request, form)
    try:
        if post.pk and form.cleaned_data["version"] != post.version:
            raise stale_copy()
        if form.is_valid() and not cover_error:
            return _show_saved_post(request, form, _save_changes(request, form))
    except ConflictError:
        autosaves.store_typing(request, form)
        return _show_conflict(request, form, editable_post(request, post.pk), cover_error)
    except InputError as error:
        error_message = str(error)
    if post.pk:
        autosaves.store_typing(request, form)
    retry = PostForm(post, form.site, form.copy_data())
    _add_errors(retry, {None: error_message, "cover_file": cover_error})
    return render_editor(request, retry, status=400)


def _store_cover(request: SignedInRequest, form: PostForm) -> str:
    """Store a chosen cover first, so that it survives a rejected save. Return the error message, if any."""
    try:
        if picture := form.cleaned_data.get("cover_file"):
            form.cleaned_data["new_cover"] = store_picture(picture, picture.name, request.user)
            form.cleaned_data["remove_cover"] = False  # it referred to the cover that this one replaces
    except InputError as error:
        return str(error)
    return " ".join(map(str, form.errors.get("cover_file", [])))


def _add_errors(form: PostForm, errors: dict[str | None, str]) -> None:
    for name, message in errors.items():
        if message:
            form.add_error(name, message)


def _show_saved_post(request: SignedInRequest, form: PostForm, post: Post) -> HttpResponse:
    message = _("Published.") if post.is_public else _("Saved.")
    if post.status == Post.Status.SCHEDULED and not post.awaits_video:
        message = _("Scheduled.")
    # The script stays in the editor unless the post is public, and also then while a video is being uploaded.
    is_leaving = not is_script_request(request) or (post.is_public and "is_uploading" not in request.POST)
    if is_leaving:
        messages.success(request, message)
    if not is_script_request(request):
        return redirect(post) if post.is_public else redirect("posts:edit", post.pk)
    saved_form = PostForm(post, form.site, zone_name=form.zone.key)
    next_url = post.get_absolute_url() if is_leaving else None
    return render_editor(request, saved_form, result={"is_saved": True, "message": message, "next_url": next_url})


def _show_conflict(request: SignedInRequest, form: PostForm, current: Post, cover_error: str) -> HttpResponse:
    """Show both versions. Saving again replaces only the fields that this person changed."""
    merged = form.merge_into(current)
    _add_errors(merged, {"cover_file": cover_error})
    conflict = {
        "changes": compare_wording(current, merged.wording),
        "settings": form.list_settings_changed_by_others(current),
        "has_new_status": form.base_state["status"] not in ("", current.status),
    }
    return render_editor(request, merged, status=409, conflict=conflict)


def _autosave(request: SignedInRequest, form: PostForm) -> HttpResponse:
    """A draft is saved outright. Any other post's typing is stored apart, so readers never see half a sentence."""
    post, version = form.post, form.cleaned_data["version"]
    errors = " ".join(str(message) for name in WORDING for message in form.errors.get(name, []))
    try:
        if post.pk and version != post.version:
            raise stale_copy()
        if errors:
            raise InputError(errors)
        if post.status == Post.Status.DRAFT and not form.is_conflict:  # only a button resolves a conflict
            return _autosave_draft(request, form)
    except InputError:
        if post.pk:
            autosaves.store_typing(request, form)
        raise
    key = autosaves.store_typing(request, form)
    return JsonResponse(describe_post(post) | {"fields": {"loaded_autosave": key}, "saved_fields": WORDING})


def _autosave_draft(request: SignedInRequest, form: PostForm) -> HttpResponse:
    post = form.post
    if form.list_changed_fields() or not post.pk:
        post = _save_changes(request, form)
    else:  # tag changes merge with anyone's, so they need no new version that would put others in conflict
        apply_choices(post, read_choices(request.POST), request.user)
        autosaves.delete_superseded_autosaves(request, form)
    submitted_state = form.get_submitted_state()
    base = form.fields["base"].prepare_value(form.base_state | submitted_state)
    result: dict[str, Any] = {"fields": {"version": post.version, "base": base}, "saved_fields": list(submitted_state)}
    result["parts"] = render_parts(request, {"post": post}, ["links"])
    return JsonResponse(describe_post(post) | result | {"is_applied": True})
