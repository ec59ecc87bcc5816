"""What a concept's public address needs: old slugs, and answers in RDF."""

from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_vary_headers

from ontology_admin.changes.tables import load_facts
from ontology_admin.engine.facts import LINKS, SLUG, as_record
from ontology_admin.engine.sparql import GRAPH_TYPES
from ontology_admin.models import Concept


def find_by_slug(slug: str) -> Concept | None:
    """The public concept at this address. If its own slug differs, the address is an old one: redirect."""
    public = Concept.objects.public()
    return (
        public.filter(slug=slug).first() or public.filter(old_addresses__kind=SLUG, old_addresses__address=slug).first()
    )


def wanted_syntax(request: HttpRequest) -> str | None:
    """The RDF media type that the request prefers to HTML, if any."""
    accept = request.headers.get("Accept", "")
    if not any(media_type in accept for media_type in GRAPH_TYPES):
        return None
    preferred = request.get_preferred_type(["text/html", *GRAPH_TYPES])
    return preferred if preferred in GRAPH_TYPES else None


def describe(request: HttpRequest, concept: Concept) -> HttpResponse | None:
    """The concept as SKOS, or None if the request wants a page."""
    if not (media_type := wanted_syntax(request)):
        return None
    from ontology_admin.engine.describing import describe_concept

    facts, public = set(load_facts([concept.pk])), Concept.objects.public().order_by("pk")
    linked = public.filter(pk__in=[fact.value for fact in facts if fact.kind in LINKS])
    record = as_record(facts, {concept.pk: concept.uri, **dict(linked.values_list("pk", "uri"))})
    children = public.filter(parent_edges__parent=concept).values_list("uri", flat=True)
    content = describe_concept(record, children, media_type)
    response = HttpResponse(content, content_type=f"{media_type}; charset=utf-8")
    patch_vary_headers(response, ["Accept"])
    return response
