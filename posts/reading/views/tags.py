"""The tag tree, and a tag's page."""

from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.utils.translation import gettext as _
from django.views.decorators.vary import vary_on_headers

from ontology_admin.linked_data import describe
from ontology_admin.models import Concept
from posts.reading import tree
from posts.reading.cards import Tag
from posts.reading.conditions import Selection
from posts.reading.filters import page_number, public_concept
from posts.reading.metadata import Metadata, describe_tag, site_root
from posts.reading.views.frame import readers_page, render_page
from posts.reading.views.lists import list_context


@readers_page
def tags(request: HttpRequest) -> HttpResponse:
    page = page_number(request)
    roots, has_more = tree.top_of_tree(page)
    context = {
        "meta": Metadata(_("Tags"), f"{site_root(request)}/tags/{f'?page={page}' if page > 1 else ''}"),
        "branches": [root for root in roots if root.children],
        "leaves": [root.tag for root in roots if not root.children],
        "previous": page - 1,
        "next": has_more and page + 1,
    }
    return render_page(request, "tags", context)


@readers_page
@vary_on_headers("Accept")
def tag(request: HttpRequest, slug: str) -> HttpResponse:
    concept = public_concept(slug)
    if concept.slug != slug:
        query = request.GET.urlencode()
        return HttpResponsePermanentRedirect(concept.get_absolute_url() + (query and f"?{query}"))
    return describe(request, concept) or _page(request, concept)


def _page(request: HttpRequest, concept: Concept) -> HttpResponse:
    own = Tag(concept.pk, concept.label, concept.slug, concept.uri)
    context = list_context(request, Selection(tags=(concept.pk,)), own.label)
    trails = tree.trails(concept.pk)
    context["meta"].schema = describe_tag(site_root(request), own, trails[0] if trails else [])
    narrower_page = page_number(request, "narrower")
    narrower, has_more = tree.narrower(concept.pk, narrower_page)
    count, is_capped = (0, False) if context["is_filtered"] else tree.count_posts(concept.pk)
    context |= {"tag": own, "trails": trails or [[]], "count": count, "is_capped": is_capped, "narrower": narrower}
    context["more_narrower"] = has_more and narrower_page + 1
    context["definition"] = tree.definition(concept.pk)
    return render_page(request, "tag", context)
