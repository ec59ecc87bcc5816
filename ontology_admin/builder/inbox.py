"""What waits in the inbox, and how it is shown."""

from collections.abc import Sequence
from typing import TypedDict

from django.db.models import Case, Count, F, OuterRef, Q, QuerySet, Subquery, When, Window
from django.db.models.fields.json import KT

from common.plans import EachOf, looked_up
from ontology_admin.bulk import select
from ontology_admin.engine import SURE
from ontology_admin.models import Candidate, Concept, Edge, Label
from ontology_admin.tree import Brief, briefs
from ontology_admin.usage import registry

KINDS = ("tags", "terms", "dismissed")
PLAUSIBLE = 0.05  # A group of weaker proposals would look like more than guesses.


class Choice(TypedDict):
    action: str
    concept: Brief
    score: float
    reason: str


class Example(TypedDict):
    sentence: str
    title: str
    url: str


class Entry(TypedDict):
    id: int
    name: str
    concept: int | None
    posts: int
    is_dismissed: bool
    is_pending: bool
    proposals: list[Choice]
    examples: list[Example]


def _parentless() -> QuerySet[Concept]:
    return Concept.objects.filter(is_domain=False, is_retired=False).tops()


def count_new_tags() -> int:
    return _parentless().filter(is_invented=True).exclude(candidate__is_dismissed=True).count()


def collect_tags() -> None:
    """Give an entry to each unplaced concept. It then stays until it has a parent, even if it gains children."""
    is_leaf = ~Q(looked_up(Edge.objects.filter(parent=OuterRef("pk"))))
    tops = Concept.objects.filter(EachOf(F("pk"), Subquery(_parentless().values("pk"))))
    waiting = tops.filter(Q(is_invented=True) | is_leaf, candidate=None)
    new = [Candidate(concept_id=pk) for pk in waiting.values_list("pk", flat=True)]
    Candidate.objects.bulk_create(new, batch_size=500, ignore_conflicts=True)


def waiting() -> QuerySet[Candidate]:
    """An entry is not deleted when it is dealt with, so that an undo brings it back."""
    is_uncovered = Q(concept=None) & ~Q(looked_up(Label.objects.filter(key=OuterRef("term_key"))))
    is_unplaced = Q(looked_up(_parentless().filter(pk=OuterRef("concept"))))
    return Candidate.objects.filter(is_uncovered | is_unplaced).select_related("concept")


def entries_of(kind: str) -> QuerySet[Candidate]:
    found = waiting().filter(is_dismissed=kind == "dismissed").order_by("rank", "-score", "pk")
    return found if kind == "dismissed" else found.filter(concept__isnull=kind == "terms")


def by_proposal(entries: QuerySet[Candidate]) -> QuerySet[Candidate]:
    """Entries that are proposed for one parent come together, the largest groups first."""
    parent = Case(When(score__gte=PLAUSIBLE, proposals__0__action="place", then=KT("proposals__0__concept")))
    size = Window(Count(parent), partition_by=parent)
    return entries.alias(size=size).order_by("-size", Case(When(size__gt=1, then=parent)), "-score", "pk")


def sure_tags() -> QuerySet[Candidate]:
    return entries_of("tags").filter(score__gte=SURE)


def present(candidates: Sequence[Candidate]) -> list[Entry]:
    """Proposals and examples are checked as they are shown: their concepts and posts may be gone."""
    proposed = {proposal["concept"] for candidate in candidates for proposal in candidate.proposals or ()}
    concepts = briefs(select(Concept.objects.all(), "pk", proposed, "pk"))
    posts = {post for candidate in candidates for post, _ in candidate.examples}
    links = registry.corpus.links(posts) if registry.corpus else {}
    counts = registry.post_counts([candidate.concept_id for candidate in candidates if candidate.concept_id])
    return [
        Entry(
            id=candidate.pk,
            name=str(candidate),
            concept=candidate.concept_id,
            posts=counts.get(candidate.concept_id or 0, len(candidate.posts)),
            is_dismissed=candidate.is_dismissed,
            is_pending=candidate.proposals is None,
            proposals=[
                Choice(action=p["action"], concept=concepts[p["concept"]], score=p["score"], reason=p["reason"])
                for p in candidate.proposals or ()
                if p["concept"] in concepts
            ],
            examples=[
                Example(sentence=sentence, title=links[post][0], url=links[post][1])
                for post, sentence in candidate.examples
                if post in links
            ],
        )
        for candidate in candidates
    ]
