"""Drawing the panel: first from what is stored, then from the wording as it is typed."""

from dataclasses import replace
from typing import Any

from django.http import HttpRequest, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from common.errors import InputError
from common.language.normalise import fold
from common.models import Role, SiteSettings
from common.rates import limit_rate
from common.roles import SignedInRequest, requires
from ontology_admin.models import Concept
from ontology_admin.search import search_labels
from ontology_admin.tree import briefs
from tagging import documents, engine
from tagging.advice import concepts_seen_by
from tagging.assignments import AUTOMATIC_DOMAIN, NO_DOMAIN, find_domain
from tagging.documents import Content
from tagging.explaining import as_suggestions, ask
from tagging.learning.examples import is_learned
from tagging.learning.store import site_method
from tagging.models import Suggestion
from tagging.panel.choices import DOMAIN, DOMAIN_SHOWN, read_choices, read_typed, read_verbs
from tagging.panel.state import Panel

# More than are shown, as a tag that the text names is worth showing even when it ranks low.
CANDIDATES = 40
COMPLETIONS = 8
REFRESHES_PER_MINUTE = 600


def first_drawing(request: HttpRequest, post: Any) -> str:
    """It never waits for a model, so the editor opens at once. After a refused save, the choices are in the request."""
    if (content := documents.source.content_of(post)) is None:
        return ""
    verbs = read_verbs(request.POST) | read_typed(request.POST)
    panel = Panel(content.id, verbs, request.user)
    stored = as_suggestions(Suggestion.objects.filter(document=content.id).order_by("-score", "pk"))
    context = _lists(panel, stored, panel.tags.unconfirmed) | _domain_field(content, request.POST)
    return render_to_string("tagging/panel/panel.html", context | {"verbs": verbs, "is_blank": not content.id})


def _lists(panel: Panel, offered: list[engine.Suggestion], automatic: set[int]) -> dict[str, Any]:
    return {
        "chips": panel.chips(automatic),
        "suggestions": panel.suggestions(offered),
        "dismissed": panel.dismissed(),
        "automatic": automatic,
        "is_probability": is_learned(site_method()),
    }


def _domain_field(content: Content, data: QueryDict) -> dict[str, Any]:
    domains = {domain.pk: domain for domain in Concept.objects.filter(is_domain=True).by_name()}
    current = domains.get(content.domain or 0)
    stored = _stored_choice(content)
    return {
        "domains": domains.values(),
        "domain_chosen": data.get(DOMAIN, stored),
        "domain_shown": data.get(DOMAIN_SHOWN, stored),
        "domain_guess": _guess(None if content.is_domain_confirmed else current),
    }


def _stored_choice(content: Content) -> str:
    if not content.is_domain_confirmed:
        return AUTOMATIC_DOMAIN
    return Concept.objects.filter(pk=content.domain or 0).values_list("uri", flat=True).first() or NO_DOMAIN


def _guess(domain: Concept | None) -> str:
    return _("Automatic: %(domain)s") % {"domain": domain.label} if domain else _("Automatic")


@requires(Role.AUTHOR)
@require_POST
def redraw(request: SignedInRequest) -> JsonResponse:
    """Takes the editor's form. It stores nothing."""
    limit_rate(request, "tag-panel", REFRESHES_PER_MINUTE, 60)
    read_choices(request.POST)  # refuses now what a save would refuse
    saved = _saved_content(request)
    content = _as_typed(saved, request.POST)
    panel = Panel(content.id, read_verbs(request.POST), request.user)
    result = ask(content, panel.tags, CANDIDATES)
    automatic = set(panel.tags.unconfirmed) if content.auto_tag else set()
    if content.auto_tag and SiteSettings.load().auto_tag:
        automatic |= {suggestion.concept for suggestion in result.suggestions if suggestion.auto}
    is_blank = not (content.title.strip() or content.body.strip())
    context = _lists(panel, [] if is_blank else list(result.suggestions), automatic) | {"is_blank": is_blank}
    guess = None if content.is_domain_confirmed else Concept.objects.filter(pk=result.domain or 0).first()
    parts = {name: render_to_string(f"tagging/panel/_{name}.html", context) for name in ("chips", "suggestions")}
    return JsonResponse(
        {"parts": parts, "guess": _guess(guess), "settled": panel.settled(), "domain": _stored_choice(saved)}
    )


def _saved_content(request: SignedInRequest) -> Content:
    if not (key := request.POST.get("post")):
        return Content()
    if not (key.isascii() and key.isdecimal() and len(key) < 19):
        raise InputError("“post” must be a post's number.")
    post = get_object_or_404(documents.source.editable_by(request.user), pk=key)
    return documents.source.content_of(post) or Content()


def _as_typed(saved: Content, data: QueryDict) -> Content:
    choice = data.get(DOMAIN, AUTOMATIC_DOMAIN)
    domain = find_domain(choice)
    return replace(
        saved,
        title=data.get("title", ""),
        summary=data.get("summary", ""),
        text=data.get("text", ""),
        auto_tag="auto_tag" in data,
        domain=domain.pk if domain else None,
        is_domain_confirmed=choice != AUTOMATIC_DOMAIN,
    )


@requires(Role.AUTHOR)
@require_GET
def complete(request: SignedInRequest) -> JsonResponse:
    typed = request.GET.get("q", "")
    found = search_labels(concepts_seen_by(request.user).filter(is_retired=False), typed, COMPLETIONS)
    places = briefs(concept.pk for concept, _label in found)
    options = [
        {
            "uri": concept.uri,
            "label": concept.label,
            "path": places[concept.pk]["path"],
            "matched": "" if fold(label) == fold(concept.label) else label,
            "is_exact": fold(label) == fold(typed),
        }
        for concept, label in found
        if concept.pk in places
    ]
    return JsonResponse({"options": options})
