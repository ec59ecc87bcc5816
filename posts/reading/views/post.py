"""An article, a video or a standalone page."""

from urllib.parse import quote

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.safestring import mark_safe
from django.utils.translation import get_language

from common.models import User
from common.prepared import Param, prepared
from posts.models import Post, Upload
from posts.models.post import TRAILING_COLUMNS
from posts.reading.cards import tag_chips, tags_of, written_day
from posts.reading.metadata import describe_post
from posts.reading.related import related_posts
from posts.reading.views.frame import readers_page, render_page


@prepared
def _posts() -> QuerySet[Post]:
    return Post.objects.filter(slug=Param("slug")).defer(*TRAILING_COLUMNS)


@prepared
def _by_id(model: type[User | Upload]) -> QuerySet[User | Upload]:
    return model._default_manager.filter(pk=Param("pk"))


def _find(request: HttpRequest, slug: str, is_page: bool) -> Post:
    post = next((post for post in _posts().objects(slug=slug) if (post.kind == Post.Kind.PAGE) == is_page), None)
    if not post or not (post.is_public or post.is_editable_by(request.user)):
        raise Http404
    if post.author_id:
        post.author = _by_id(User).first(pk=post.author_id)
    if post.cover_id:
        post.cover = _by_id(Upload).first(pk=post.cover_id)
    return post


@readers_page
def post(request: HttpRequest, slug: str, is_page: bool = False) -> HttpResponse:
    post = _find(request, slug, is_page)
    tags = [] if is_page else tags_of([post.pk])[post.pk]  # no tag lists a page, and it may have nothing else
    author_path = f"/authors/{quote(post.author.username)}/" if post.author else ""
    context = {
        "post": post,
        "meta": describe_post(request, post, tags, author_path),
        "text": mark_safe(post.html),  # sanitised when it was saved
        "chips": tag_chips(tags),
        "author_name": str(post.author),
        "has_auto_tags": any(tag.is_auto for tag in tags),
        "author_path": author_path,
        "day": post.published_at and written_day(timezone.localdate(post.published_at), get_language()),
        "minutes": "" if post.is_video else str(round(post.duration / 60) or ""),
        "related": related_posts(post.pk, tags),
        "is_page": is_page,
        "may_edit": post.is_editable_by(request.user),
    }
    return render_page(request, "post", context)
