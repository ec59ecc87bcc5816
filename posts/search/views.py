from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from posts.reading.conditions import MAX_TAGS, Selection
from posts.reading.filters import Filters, Link, page_number
from posts.reading.metadata import Metadata, site_root
from posts.reading.views.frame import readers_page, render_page
from posts.search.results import search


@readers_page
def search_page(request: HttpRequest) -> HttpResponse:
    filters = replace(Filters.read(request), query=request.GET.get("q", "").strip())
    title = f"{filters.query} · {_('Search')}" if filters.query else _("Search")
    meta = Metadata(title, site_root(request) + filters.url(), is_indexed=False)
    context: dict[str, Any] = {"meta": meta, "filters": filters}
    if filters.query:
        page = page_number(request)
        results = search(filters.query, Selection(filters.concept_ids, filters.kind), page)
        facets = results.facets if len(filters.tags) < MAX_TAGS else []
        context |= {
            "results": results,
            "cards": [replace(hit.card, title=hit.title, excerpt=hit.passage) for hit in results.hits],
            "facets": [Link(facet.tag.label, filters.with_tag(facet.tag.slug), count=facet.count) for facet in facets],
            "previous": page - 1,
            "next": results.has_more and page + 1,
        }
    return render_page(request, "search", context)
