"""robots.txt and the sitemap. A large site's map is cut by id, so that each part reads only its own rows."""

from collections.abc import Iterable, Iterator
from html import escape
from urllib.parse import quote

from django.db.models import Exists, Max, OuterRef, QuerySet
from django.http import Http404, HttpRequest, HttpResponse

from common.models import User
from ontology_admin.models import Concept
from posts.models import Post
from posts.reading.cards import SHOWN, post_path
from posts.reading.metadata import site_root
from posts.reading.tree import has_posts
from posts.reading.views.frame import readers_page

IDS_IN_A_PART = 2000
# Filters combine without end, so a crawler would never finish.
CLOSED_TO_CRAWLERS = ["/studio/", "/accounts/", "/api/", "/language/", "/search/", "/*?tag=", "/*?kind="]

Entry = tuple[str, str]  # a path, and the day of its last change if that is known


@readers_page
def robots(request: HttpRequest) -> HttpResponse:
    rules = "".join(f"Disallow: {path}\n" for path in CLOSED_TO_CRAWLERS)
    text = f"User-agent: *\n{rules}\nSitemap: {site_root(request)}/sitemap.xml\n"
    return HttpResponse(text, content_type="text/plain; charset=utf-8")


@readers_page
def sitemap(request: HttpRequest) -> HttpResponse:
    parts = _count_parts()
    if parts == 1:
        return _xml(request, "urlset", "url", _entries(1))
    return _xml(request, "sitemapindex", "sitemap", ((f"/sitemap-{part + 1}.xml", "") for part in range(parts)))


@readers_page
def sitemap_part(request: HttpRequest, part: int) -> HttpResponse:
    if not 1 <= part <= _count_parts():
        raise Http404
    return _xml(request, "urlset", "url", _entries(part))


def _count_parts() -> int:
    tables: list[QuerySet] = [Post.objects.all(), Concept.objects.all(), User.objects.all()]
    return max(table.aggregate(last=Max("pk"))["last"] or 0 for table in tables) // IDS_IN_A_PART + 1


def _entries(part: int) -> Iterator[Entry]:
    ids = {"pk__gte": (part - 1) * IDS_IN_A_PART, "pk__lt": part * IDS_IN_A_PART}
    if part == 1:
        yield from ((path, "") for path in ("/", "/tags/", "/videos/", "/archive/"))
    posts = Post.objects.filter(**ids)  # a filter on the status would choose SQLite's index
    for is_public, kind, slug, updated_at in posts.values_list(SHOWN, "kind", "slug", "updated_at"):
        if is_public:
            yield post_path(kind, slug), updated_at.date().isoformat()
    for slug in Concept.objects.filter(has_posts("pk"), **ids).values_list("slug", flat=True):
        yield f"/tags/{quote(slug)}/", ""
    authors = User.objects.filter(Exists(Post.objects.listed().filter(author=OuterRef("pk"))), **ids)
    for username in authors.values_list("username", flat=True):
        yield f"/authors/{quote(username)}/", ""


def _xml(request: HttpRequest, outer: str, inner: str, entries: Iterable[Entry]) -> HttpResponse:
    root = escape(site_root(request))
    body = "".join(
        f"<{inner}><loc>{root}{path}</loc>{day and f'<lastmod>{day}</lastmod>'}</{inner}>\n" for path, day in entries
    )
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
    return HttpResponse(f"{head}{body}</{outer}>\n", content_type="application/xml")
