"""The builder's background work: mining terms, and proposing a place for each entry."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from common.language import encoder
from common.language.normalise import THAI
from common.language.wordnet import get_wordnet
from ontology_admin.builder.inbox import collect_tags, waiting
from ontology_admin.changes.tables import label_key
from ontology_admin.engine.likeness import Likenesses
from ontology_admin.engine.mining import Document, examples, mine_terms
from ontology_admin.engine.placing import Encode, Node, Placer, Vector
from ontology_admin.models import Candidate, Closure, Concept, Edge, Label
from ontology_admin.usage import registry

MAX_POSTS = 3000
MAX_TERMS = 200
MAX_ENTRIES = 5000  # in one run; the rest get their turn in the next
MERGE_SCORES = {"spelling": 0.95, "initials": 0.45, "slip": 0.45, "meaning": 0.3}
SMALLEST_SCORE = 0.005

# Encoding is most of a run's time, and the names hardly change from one run to the next.
_vectors: dict[str, Vector] = {}


def _encoder() -> Encode | None:
    if (model := encoder.load()) is None:
        return None

    def encode(names: Sequence[str]) -> Vector:
        new = [name for name in dict.fromkeys(names) if name not in _vectors]
        _vectors.update(zip(new, model.encode(new).astype(np.float16), strict=True))
        return np.array([_vectors[name] for name in names], np.float32).reshape(-1, model.dimensions)

    return encode


class Proposals:
    """Works everything out on creation, reading only; `save` then writes it."""

    def __init__(self, should_mine: bool, progress: Callable[[int, int], None]) -> None:
        collect_tags()
        self.should_mine = should_mine
        self.documents = {
            row[0]: Document(*row) for row in (registry.corpus.texts(MAX_POSTS) if registry.corpus else ())
        }
        self.posts: dict[int, list[int]] = defaultdict(list)
        for concept, post in registry.tagged(Concept.objects.all()):
            self.posts[concept].append(post)
        entries = waiting().filter(is_dismissed=False)
        fresh_first = sorted(entries.exclude(concept=None), key=lambda entry: entry.proposals is not None)
        self.tags = fresh_first[:MAX_ENTRIES]
        self.terms = self._mine() if should_mine else list(entries.filter(concept=None))
        for entry in self.tags:
            used_in = (self.documents[post] for post in self.posts[entry.concept_id or 0] if post in self.documents)
            entry.examples = entry.examples or examples(str(entry), used_in)
        self._propose(progress)

    def _mine(self) -> list[Candidate]:
        dismissed = Candidate.objects.filter(concept=None, is_dismissed=True).values_list("term", flat=True)
        covered = [*Label.objects.values_list("text", flat=True), *dismissed]
        found = []
        for rank, term in enumerate(mine_terms(list(self.documents.values()), covered, MAX_TERMS), start=1):
            sentences = examples(term.text, (self.documents[post] for post in term.posts))
            details = {"term_key": label_key(term.text), "posts": term.posts, "examples": sentences}
            found.append(Candidate(term=term.text, rank=rank, **details))
        return found

    def _propose(self, progress: Callable[[int, int], None]) -> None:
        rows = list(Concept.objects.filter(is_retired=False).order_by("pk").values_list("pk", "name", "name_th"))
        self.ids = [pk for pk, _, _ in rows]
        position = {pk: index for index, pk in enumerate(self.ids)}
        parents = defaultdict(list)
        for child, parent in Edge.objects.values_list("child", "parent"):
            if parent in position:
                parents[child].append(position[parent])
        domains = defaultdict(list)
        for concept, domain in Closure.objects.filter(ancestor__is_domain=True).values_list("descendant", "ancestor"):
            domains[concept].append(domain)
        terms = [Node(t.term, [], t.posts, can_be_parent=False) for t in self.terms]
        entries = {position[tag.concept_id]: tag for tag in self.tags if tag.concept_id in position}
        entries |= dict(enumerate(self.terms, start=len(rows)))
        # A Thai name is compared with the other concepts' Thai names.
        for is_thai in (False, True):
            nodes = [
                Node(thai if is_thai and thai else name, parents[pk], self.posts[pk], domains=domains[pk])
                for pk, name, thai in rows
            ] + terms
            names = [name for _, name, _ in rows] + [term.name for term in terms]
            if wanted := [index for index in entries if bool(THAI.search(names[index])) == is_thai]:
                placer = Placer(nodes, None if is_thai else _encoder(), get_wordnet())
                twins = _twins(nodes)
                for done, index in enumerate(wanted):
                    self._fill(entries[index], index, placer, twins[index])
                    progress(done, len(wanted))

    def _fill(self, entry: Candidate, index: int, placer: Placer, twins: dict[int, str]) -> None:
        def standing(at: int) -> tuple[Any, ...]:
            node = placer.nodes[at]
            return node.can_be_parent, bool(node.parents or placer.child_counts[at]), len(node.posts), -at

        # Of two that are the same, the better placed and more used should survive.
        same = dict.fromkeys(placer.synonyms(index), "meaning") | twins
        found = [
            ("merge", other, MERGE_SCORES[why], why)
            for other, why in same.items()
            if other < len(self.ids) and standing(other) > standing(index)
        ][:2]
        places = [place for place in placer.propose(index, 3 + len(twins)) if place.parent not in twins][:3]
        is_new = 1 - max((score for _, _, score, _ in found), default=0)
        found += [("place", other, score * is_new, why) for other, score, why in places if score >= SMALLEST_SCORE]
        entry.proposals = [
            {"action": action, "concept": self.ids[other], "score": round(score, 3), "reason": reason}
            for action, other, score, reason in sorted(found, key=lambda proposal: -proposal[2])
        ]
        entry.score = max((score for _, _, score, _ in found), default=0)

    def save(self) -> None:
        if self.should_mine:
            old = Candidate.objects.filter(concept=None, is_dismissed=False)
            # A term keeps its id, as someone may have the page open.
            ids = dict(old.values_list("term_key", "pk"))
            for term in self.terms:
                term.pk = ids.pop(term.term_key, None)
            old.filter(pk__in=ids.values()).delete()
            Candidate.objects.bulk_create([term for term in self.terms if term.pk is None])
        for entry in (*self.tags, *self.terms):
            columns = ("proposals", "score", "examples", "rank", "posts")
            Candidate.objects.filter(pk=entry.pk).update(**{column: getattr(entry, column) for column in columns})


def _twins(nodes: Sequence[Node]) -> dict[int, dict[int, str]]:
    twins: dict[int, dict[int, str]] = defaultdict(dict)
    for (one, other), why in Likenesses().among(enumerate(node.name for node in nodes)).items():
        twins[one][other] = twins[other][one] = why
    return twins
