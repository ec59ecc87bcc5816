"""A post's address, and the old ones that still lead to it."""

from urllib.parse import unquote

from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.utils import timezone

from common.slugs import first_free, slugify
from posts.models import OldAddress, Post


def address_key(path: str) -> str:
    """One spelling for an address: decoded, in lower case, with no slash at the end."""
    return unquote(path).lower().rstrip("/")[:600]


def free_slug(post: Post) -> str:
    pages = {"kind": Post.Kind.PAGE}
    others = Post.objects.filter(**pages) if post.kind == Post.Kind.PAGE else Post.objects.exclude(**pages)
    others = others.exclude(pk=post.pk)
    if chosen := slugify(post.slug, 190):
        return first_free(chosen, lambda slug: others.filter(slug=slug).exists())

    def is_taken(slug: str) -> bool:  # links to another post's old address must go on leading there
        path = address_key(Post(kind=post.kind, slug=slug).get_absolute_url())
        return others.filter(slug=slug).exists() or others.filter(old_addresses__path=path).exists()

    return first_free(_slug_from_title(post), is_taken)


def _slug_from_title(post: Post) -> str:
    return slugify(post.title) or slugify(post.uid, 12) or "post"


def may_be_linked_to(post: Post) -> bool:
    return post.status == Post.Status.SCHEDULED or bool(post.published_at and post.published_at <= timezone.now())


def follows_title(post: Post) -> bool:
    """Nobody chose this saved post's address, and nobody relies on it yet."""
    stem, _hyphen, number = post.slug.rpartition("-")
    is_automatic = _slug_from_title(post) in (post.slug, stem if number.isdecimal() else None)
    return is_automatic and not may_be_linked_to(post)


def remember_address(path: str, post: Post) -> None:
    OldAddress.objects.update_or_create(path=address_key(path), defaults={"post": post})


def redirect_permanently(url: str) -> HttpResponse:
    """Return a 301 that browsers revalidate. A cached one would loop when a slug is changed back."""
    return HttpResponsePermanentRedirect(url, headers={"Cache-Control": "no-cache"})


def redirect_old_address(request: HttpRequest) -> HttpResponse | None:
    keys = [address_key(request.get_full_path()), address_key(request.path)]
    moved = Post.objects.public().filter(old_addresses__path__in=keys).only("kind", "slug").first()
    return redirect_permanently(moved.get_absolute_url()) if moved else None
