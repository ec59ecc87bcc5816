"""Changes to posts that need no editor: the bin, bulk changes and going back to a revision."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from django.db import transaction
from django.utils.translation import gettext as _

from common.errors import InputError
from common.models import User
from ontology_admin.concepts import find_concepts
from posts.addresses import follows_title
from posts.history import get_step_wording
from posts.models import Post, Revision
from posts.saving import save_post
from tagging.assignments import TagChoices, apply_choices, invent_tags
from tagging.models import Assignment

MAX_BULK = 500
STATUS_AFTER = {"publish": Post.Status.PUBLISHED, "draft": Post.Status.DRAFT, "bin": Post.Status.BINNED}
BULK_ACTIONS = ["add_tag", "remove_tag", *STATUS_AFTER, "delete"]


@dataclass
class BulkResult:
    changed: list[Post] = field(default_factory=list)
    stale: list[Post] = field(default_factory=list)  # skipped, as their version is not the one that the caller saw


def set_status(post: Post, status: str, editor: User) -> bool:
    """Return whether the status changed. A private post that leaves the bin as a draft becomes private again."""
    if post.status == status:
        return False
    if (post.status, status) == (Post.Status.BINNED, Post.Status.DRAFT) and post.is_private:
        status = Post.Status.PRIVATE
    save_post(post, editor, changes={"status": status})
    return True


def delete_for_ever(post: Post) -> None:
    if post.status != Post.Status.BINNED:
        raise InputError(_("Only a post in the bin can be deleted for ever."))
    post.delete()


@transaction.atomic
def restore_revision(
    post: Post, revision: Revision, editor: User, *, step: int | None = None, version: int | None = None
) -> None:
    """Give `post` the wording of `revision`, or of its `step`. A `version` other than the stored one is a conflict."""
    changes = get_step_wording(revision, step)
    if follows_title(post):
        changes["slug"] = ""
    post.version = version or post.version
    save_post(post, editor, changes=changes)


@transaction.atomic
def change_posts(
    ids: Iterable[int], action: str, editor: User, tag: str = "", versions: Mapping[int, int] | None = None
) -> BulkResult:
    """Apply one of `BULK_ACTIONS` to those of the posts that `editor` may change.

    `versions` maps ids to the versions that the caller saw. Tag changes are merged, so they ignore it.
    """
    ids = list(ids)
    if not 0 < len(ids) <= MAX_BULK:
        raise InputError(_("Choose from 1 to %(limit)d posts.") % {"limit": MAX_BULK})
    if action.endswith("_tag") and not tag.strip():
        raise InputError(_("Name the tag."))
    invent_tags([tag] if action == "add_tag" else [])
    posts = list(Post.objects.editable_by(editor).filter(pk__in=ids).order_by("pk").select_for_update())
    if action.endswith("_tag"):
        return BulkResult(_change_tag(posts, tag, editor, is_added=action == "add_tag"))
    result = BulkResult()
    for post in posts:
        if (versions or {}).get(post.pk, post.version) != post.version:
            result.stale.append(post)
        elif _change_status(post, action, editor):
            result.changed.append(post)
    return result


def _change_status(post: Post, action: str, editor: User) -> bool:
    if action == "delete":
        delete_for_ever(post)
        return True
    if action == "publish" and (post.status != Post.Status.DRAFT or post.is_private):
        return False  # "select all" must not give away a private post
    return set_status(post, STATUS_AFTER[action], editor)


def _change_tag(posts: list[Post], tag: str, editor: User, *, is_added: bool) -> list[Post]:
    """Return the posts whose tags changed. Adding a tag that the tagger assigned confirms it, which is a change."""
    assignments = Assignment.objects.filter(content_object__in=posts, tag__in=find_concepts([tag]).values())
    is_confirmed = dict(assignments.values_list("content_object", "is_confirmed"))
    if is_added:
        posts = [post for post in posts if post.kind != Post.Kind.PAGE and not is_confirmed.get(post.pk)]
    else:
        posts = [post for post in posts if post.pk in is_confirmed]
    if not posts:
        transaction.set_rollback(True)  # no post will carry the new tag
    for post in posts:
        apply_choices(post, TagChoices(add=[tag]) if is_added else TagChoices(remove=[tag]), editor)
    return posts
