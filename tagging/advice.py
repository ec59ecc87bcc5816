"""Asking the tagger, and keeping only what may be shown or assigned."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from django.db.models import Exists, OuterRef, Q

from common.models import Role
from common.roles import Viewer, has_role
from ontology_admin.bulk import select
from ontology_admin.models import Concept, ConceptQuerySet
from tagging import documents, engine
from tagging.models import Assignment

DEFAULT_LIMIT = 10
# Below these scores a suggestion is only noise to a person.
FAINT = 0.08
FAINT_THOUGH_NAMED = 0.02
# An editor who goes through a whole site has less patience than an author has for one post.
WORTH_REVIEWING = 0.2


def concepts_seen_by(viewer: Viewer) -> ConceptQuerySet:
    """A tag that was invented in an unpublished post is known only to those who can edit that post."""
    if has_role(viewer, Role.EDITOR):
        return Concept.objects.all()
    own = Assignment.objects.filter(tag=OuterRef("pk"), content_object__in=documents.source.editable_by(viewer))
    return Concept.objects.public() | Concept.objects.filter(Q(Exists(own)))


def advise(tagger: engine.Tagger, posts: Sequence[engine.Document], limit: int = DEFAULT_LIMIT) -> list[engine.Result]:
    """Assigning a tag that only a draft carries would give it away, so such a tag is never sure."""
    results = tagger.suggest(posts, limit)
    sure = {s.concept for result in results for s in result.suggestions if s.auto}
    secret = sure.difference(select(Concept.objects.public(), "pk", sure, "pk"))
    return [_unsure_of(secret, result) for result in results] if secret else results


def _unsure_of(concepts: Collection[int], result: engine.Result) -> engine.Result:
    suggestions = (replace(s, auto=False) if s.concept in concepts else s for s in result.suggestions)
    return replace(result, suggestions=tuple(suggestions))


def is_worth_showing(suggestion: engine.Suggestion) -> bool:
    return suggestion.auto or suggestion.score >= (FAINT_THOUGH_NAMED if suggestion.words else FAINT)
