"""The addresses that other blog engines give to dates, feeds, searches and posts."""

from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_safe

from posts.addresses import address_key, redirect_old_address
from posts.models import Post


def by_query(request: HttpRequest) -> HttpResponse | None:
    """WordPress's plain addresses, which are all the home page with a query."""
    get = request.GET.get
    for name in ("p", "page_id"):
        if number := get(name):
            post = get_object_or_404(Post.objects.public(), old_addresses__path=address_key(f"/?{name}={number}"))
            return redirect(post, permanent=True)
    if get("feed") in ("rss", "rss2", "atom", "rdf"):
        return redirect("reading:feed", permanent=True)
    return redirect(f"/search/?{urlencode({'q': get('s')})}", permanent=True) if get("s") else None


@require_safe
def period(request: HttpRequest, year: str, month: str | None = None) -> HttpResponse:
    """An imported post may have had such an address too, as /1984/."""
    archive = f"/archive/{year}/{int(month)}/" if month else f"/archive/{year}/"
    return redirect_old_address(request) or redirect(archive)
