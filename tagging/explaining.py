"""Suggestions as a person sees them, each with its reasons."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from common.roles import Viewer
from ontology_admin.models import Concept
from ontology_admin.tree import briefs
from tagging import documents, engine
from tagging.advice import DEFAULT_LIMIT, advise, concepts_seen_by
from tagging.documents import Content, Link
from tagging.learning.examples import Tags, as_document
from tagging.learning.tagger import current_tagger
from tagging.models.tags import Advice

SIMILAR_SHOWN = 3


@dataclass(frozen=True)
class Explained:
    concept: Concept
    path: list[str]  # the labels above it, from the top
    score: float
    auto: bool
    words: Sequence[str]
    similar: list[Link]


def explain(suggestions: Sequence[engine.Suggestion], viewer: Viewer) -> list[Explained]:
    """With no tag and no post that the viewer may not see."""
    concepts = concepts_seen_by(viewer).in_bulk([s.concept for s in suggestions])
    places = briefs(concepts)
    links = documents.source.links({post for s in suggestions for post in s.similar}, viewer)
    return [
        Explained(
            concepts[s.concept],
            places[s.concept]["path"],
            s.score,
            s.auto,
            s.words,
            [links[post] for post in s.similar if post in links][:SIMILAR_SHOWN],
        )
        for s in suggestions
        if s.concept in places
    ]


def ask(content: Content, tags: Tags, limit: int = DEFAULT_LIMIT) -> engine.Result:
    """What the tagger makes of this wording now, saved or not."""
    return advise(current_tagger(), [as_document(content, tags)], limit)[0]


def as_suggestions(stored: Iterable[Advice]) -> list[engine.Suggestion]:
    return [engine.Suggestion(row.concept_id, row.score, False, row.words, row.similar) for row in stored]
