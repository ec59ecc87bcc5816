"""What follows from any change to approved comments."""

from collections.abc import Collection

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from comments.jobs import mine_soon
from comments.models import Comment, ThreadProfile
from posts.models import Post


def lock_posts(post_ids: Collection[int]) -> None:
    """Writers to one post take turns, so that none counts before another has committed."""
    list(Post.objects.filter(pk__in=post_ids).order_by("pk").select_for_update(no_key=True).values_list("pk"))


def recount(post_ids: Collection[int], root_ids: Collection[int] | QuerySet) -> None:
    Comment.objects.filter(pk__in=root_ids).update(reply_count=_approved_under("root"))
    Post.objects.filter(pk__in=post_ids).update(comment_count=_approved_under("post"))
    ThreadProfile.objects.filter(pk__in=post_ids).delete()


def settle(post_ids: Collection[int], root_ids: Collection[int]) -> None:
    recount(post_ids, root_ids)
    for post_id, size in Post.objects.filter(pk__in=post_ids).values_list("pk", "comment_count"):
        mine_soon(post_id, size)


def _approved_under(field: str) -> Coalesce:
    below = Comment.objects.approved().filter(**{field: OuterRef("pk")})
    return Coalesce(Subquery(below.values(field).annotate(count=Count("*")).values("count")), 0)
