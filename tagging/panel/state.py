"""What the panel shows: a post's stored tags, with the choices that are not saved yet laid over them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from django.db.models import Exists, OuterRef

from common.language.normalise import fold
from common.roles import Viewer
from ontology_admin.concepts import find_concepts
from ontology_admin.models import Concept
from tagging import engine
from tagging.advice import concepts_seen_by, is_worth_showing
from tagging.explaining import Explained, explain
from tagging.learning.examples import Tags, tags_of
from tagging.models import Assignment
from tagging.panel.choices import ACCEPT, ADD, REJECT, REMOVE, RESET

SUGGESTIONS_SHOWN = 8


@dataclass
class Chip:
    label: str
    tag: str  # its URI, or a new tag's label
    is_automatic: bool = False
    is_new: bool = False
    aliases: list[str] = field(default_factory=list)  # the unsaved choices that name it


class Panel:
    def __init__(self, post_id: int, verbs: Mapping[str, str], viewer: Viewer) -> None:
        self.viewer, self.verbs = viewer, verbs
        self.stored = tags_of([post_id])[post_id] if post_id else Tags()
        found = find_concepts(verbs)
        # Typing another author's secret tag must look no different from typing a new one.
        seen = set(concepts_seen_by(viewer).filter(pk__in=[c.pk for c in found.values()]).values_list("pk", flat=True))
        self.named = {tag: concept.pk for tag, concept in found.items() if concept.pk in seen | self.stored.decided}
        added, removed, reset = self._having(ADD, ACCEPT), self._having(REMOVE, REJECT), self._having(RESET)
        self.tags = Tags(
            confirmed=(self.stored.confirmed - removed - reset) | added,
            unconfirmed=self.stored.unconfirmed - added - removed,
            rejected=((self.stored.rejected - reset) | removed) - added,
        )

    def _having(self, *verbs: str) -> set[int]:
        return {concept for tag, concept in self.named.items() if self.verbs[tag] in verbs}

    def settled(self) -> list[str]:
        """The choices that the stored post already reflects, which need not be sent again."""

        def is_stored(verb: str, concept: int | None) -> bool:
            if verb in (ADD, ACCEPT):
                return concept in self.stored.confirmed
            return concept not in self.stored.decided if verb == RESET else concept in {None, *self.stored.rejected}

        return [tag for tag, verb in self.verbs.items() if is_stored(verb, self.named.get(tag))]

    def suggestions(self, offered: list[engine.Suggestion]) -> list[Explained]:
        """A named concept that no post has yet is shown however low it scores, or it might never get a first post."""
        named = Concept.objects.filter(pk__in=[s.concept for s in offered if s.words])
        unused = set(named.exclude(Exists(Assignment.objects.filter(tag=OuterRef("pk")))).values_list("pk", flat=True))
        worthy = (s for s in offered if is_worth_showing(s) or s.concept in unused)
        return explain([s for s in worthy if s.concept not in self.tags.decided], self.viewer)[:SUGGESTIONS_SHOWN]

    def chips(self, automatic: set[int]) -> list[Chip]:
        new = defaultdict(list)
        for tag, verb in self.verbs.items():
            if verb in (ADD, ACCEPT) and tag not in self.named:
                new[fold(tag)].append(tag)
        return [
            *self._chips(self.tags.confirmed),
            *(Chip(tags[0], tags[0], is_new=True, aliases=tags) for tags in new.values()),
            *self._chips(automatic, is_automatic=True),
        ]

    def dismissed(self) -> list[Chip]:
        seen = concepts_seen_by(self.viewer).filter(pk__in=self.tags.rejected)
        return self._chips(set(seen.values_list("pk", flat=True)))

    def _chips(self, ids: set[int], is_automatic: bool = False) -> list[Chip]:
        concepts = sorted(Concept.objects.filter(pk__in=ids), key=lambda concept: fold(concept.label))
        return [
            Chip(c.label, c.uri, is_automatic, aliases=[tag for tag, pk in self.named.items() if pk == c.pk])
            for c in concepts
        ]
