"""What people decide about posts' tags. No job undoes any of it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db import models, transaction
from django.utils.translation import gettext as _

from common.errors import InputError
from common.language.normalise import fold
from common.models import User
from ontology_admin.concepts import find_concepts, resolve_tags
from ontology_admin.models import Concept
from tagging import documents
from tagging.documents import tags_changed
from tagging.learning.examples import tags_of
from tagging.learning.store import retrain_soon
from tagging.models import Assignment, Feedback, Suggestion
from tagging.pairs import Pair, delete_pairs, new_assignment, rows_for

MAX_CHOICES = 500
AUTOMATIC_DOMAIN = ""
NO_DOMAIN = "-"


@dataclass(frozen=True)
class TagChoices:
    """Changes, not a whole list, so that a save keeps what a job or a colleague did meanwhile. URIs or labels."""

    add: list[str] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)  # taken off, or refused in advance; remembered either way
    reset: list[str] = field(default_factory=list)  # a person's word withdrawn, so that the tagger may offer it again
    suggested: list[str] = field(default_factory=list)  # those of `add` and `remove` that the tagger had offered
    domain: str | None = None  # None leaves it as it is; or a domain, AUTOMATIC_DOMAIN or NO_DOMAIN

    def __post_init__(self) -> None:
        if len(self.add) + len(self.remove) + len(self.reset) > MAX_CHOICES:
            raise InputError(_("At most %(limit)d tags can be changed at once.") % {"limit": MAX_CHOICES})


def invent_tags(tags: Collection[str]) -> None:
    """Call it in the transaction that will add the tags, before that locks a post.

    A merge locks the ontology and then posts, and the opposite order would deadlock with it.
    """
    if tags:
        resolve_tags(tags)


@transaction.atomic
def apply_choices(
    document: Any, choices: TagChoices, user: User | None, source: str = Assignment.Source.AUTHOR
) -> None:
    """Applying the same choices again changes nothing. A tag that is both added and removed is added."""

    def pairs(concepts: Mapping[str, Concept]) -> list[Pair]:
        return [(document.pk, concept.pk) for concept in concepts.values()]

    added = pairs(resolve_tags(choices.add)) if choices.add else []  # first, as `invent_tags` explains
    if choices.reset:
        _withdraw(pairs(find_concepts(choices.reset)))
    if choices.add or choices.remove:
        verdicts = dict.fromkeys(pairs(find_concepts(choices.remove)), False)
        verdicts |= dict.fromkeys(added, True)
        decide(verdicts, user, source, offered=set(pairs(find_concepts(choices.suggested))))
    if choices.domain is not None:
        _choose_domain(document.pk, choices.domain)
        document.refresh_from_db(fields=["domain", "is_domain_confirmed"])


@transaction.atomic
def decide(
    verdicts: Mapping[Pair, bool],
    user: User | None,
    source: str = Assignment.Source.AUTHOR,
    offered: Collection[Pair] = (),
) -> int:
    """Accept or reject tags on any number of posts. Returns how many verdicts were news."""
    standings = documents.source.lock({document for document, _concept in verdicts})
    tags = tags_of(standings)
    news = {
        (document, concept): accept
        for (document, concept), accept in verdicts.items()
        if document in standings and concept not in (tags[document].confirmed if accept else tags[document].rejected)
    }
    if not news:
        return 0
    automatic = {(document, concept) for document, concept in news if concept in tags[document].unconfirmed}
    _remember(news, user, {*offered, *automatic, *rows_for(Suggestion, news)}, automatic)
    delete_pairs(Suggestion, news)
    delete_pairs(Assignment, [pair for pair, accept in news.items() if not accept])
    Assignment.objects.bulk_create(
        [new_assignment(pair, standings[pair[0]], source, True) for pair, accept in news.items() if accept],
        update_conflicts=True,
        unique_fields=["content_object", "tag"],
        update_fields=["is_confirmed"],
    )
    _announce({document for document, _concept in news})
    return len(news)


def _remember(verdicts: Mapping[Pair, bool], user: User | None, offered: set[Pair], automatic: set[Pair]) -> None:
    # A change of mind replaces the earlier verdict, and still answers the advice that the first one answered.
    offered = offered.union(rows_for(Feedback, verdicts, was_suggested=True))
    automatic = automatic.union(rows_for(Feedback, verdicts, was_automatic=True))
    delete_pairs(Feedback, verdicts)
    Feedback.objects.bulk_create(
        Feedback(
            document_id=pair[0],
            concept_id=pair[1],
            is_accepted=accept,
            was_suggested=pair in offered,
            was_automatic=pair in automatic,
            user=user,
        )
        for pair, accept in verdicts.items()
        if pair in offered or not accept
    )


def _withdraw(pairs: list[Pair]) -> None:
    posts = documents.source.lock({document for document, _concept in pairs})
    tags = tags_of(posts)
    if decided := [(document, concept) for document, concept in pairs if concept in tags[document].decided]:
        delete_pairs(Feedback, decided)
        delete_pairs(Assignment, decided)
        _announce(posts)


def find_domain(choice: str) -> Concept | None:
    """The concept that a domain choice names, if it names one."""
    if choice in (AUTOMATIC_DOMAIN, NO_DOMAIN):
        return None
    domains = Concept.objects.filter(is_domain=True)
    if domain := domains.filter(models.Q(uri=choice) | models.Q(labels__key=fold(choice))).order_by("pk").first():
        return domain
    raise InputError(_("“%(name)s” is not one of this site's domains.") % {"name": choice[:100]})


def _choose_domain(document: int, choice: str) -> None:
    now, domain = documents.source.lock([document])[document], find_domain(choice)
    # Handed back to the tagger, the domain stays until the job has looked.
    wanted = (now.domain, False) if choice == AUTOMATIC_DOMAIN else (domain.pk if domain else None, True)
    if wanted != (now.domain, now.is_domain_confirmed):
        documents.source.set_domain([document], *wanted)
        _announce([document])


def _announce(posts: Collection[int]) -> None:
    tags_changed.send(Assignment, post_ids=list(posts))
    retrain_soon()
