"""The paper's method: a domain by TF-IDF cosine, then that domain's labels ranked by OntoWeight."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from tagging.engine import archive, automatic
from tagging.engine.archive import Array, Parts
from tagging.engine.corpus import NO_ID, Lexicon
from tagging.engine.prose import Reading, read
from tagging.engine.terms import TermCounter, count_known, scale_to_unit_length
from tagging.engine.types import Concept, Document, Result, Suggestion
from tagging.engine.vocabulary import Mention, Vocabulary

MAX_ARTICLES = 50_000


def _term_counts(reading: Reading) -> Counter[str]:
    return Counter(token.stem for token in (*reading.title, *reading.body) if not token.stop)


@dataclass(frozen=True)
class NearestArticle:
    """Gives an article the domain of the training article with the highest cosine."""

    lexicon: Lexicon  # its IDF is log(domains / domains that hold the term), and 0 for an unknown term
    by_term: csr_array  # terms × training articles
    ids: Array
    domains: Array

    @classmethod
    def train(cls, examples: Iterable[Document]) -> NearestArticle:
        counter, ids, domains = TermCounter(), [], []
        for example in islice((example for example in examples if example.domain is not None), MAX_ARTICLES):
            counter.add(_term_counts(read(example)))
            ids.append(NO_ID if example.id is None else example.id)
            domains.append(example.domain)
        weights, labels = counter.matrix(), np.array(domains, np.int64)
        holders = np.zeros(weights.shape[1])
        for domain in set(domains):
            holders[np.unique(weights[labels == domain].indices)] += 1
        idf = np.append(np.log(len(set(domains)) / holders), 0).astype(np.float32)
        weights.data *= idf[weights.indices]
        weights.resize((len(ids), len(idf)))
        return cls(
            Lexicon(list(counter.columns), idf),
            scale_to_unit_length(weights).T.tocsr(),
            np.array(ids, np.int64),
            labels,
        )

    def classify(self, reading: Reading, own_id: int | None) -> int | None:
        """None when the article shares no weighted term with any other."""
        if not len(self.ids):
            return None
        query = count_known([_term_counts(reading)], self.lexicon.columns)
        query.data *= self.lexicon.idf[query.indices]
        cosines = (query @ self.by_term).toarray()[0] * (self.ids != own_id)
        return int(self.domains[cosines.argmax()]) if cosines.any() else None


@dataclass
class PaperTagger:
    method: str
    vocabulary: Vocabulary
    classifier: NearestArticle

    @classmethod
    def train(cls, concepts: Iterable[Concept], examples: Iterable[Document], method: str) -> PaperTagger:
        return cls(method, Vocabulary(concepts), NearestArticle.train(examples))

    @classmethod
    def from_parts(cls, parts: Parts, concepts: Iterable[Concept], method: str) -> PaperTagger:
        return cls(method, Vocabulary(concepts), archive.restore(NearestArticle, parts))

    def to_bytes(self) -> bytes:
        return archive.pack(self.method, self.classifier)

    def with_vocabulary(self, concepts: Iterable[Concept]) -> PaperTagger:
        return replace(self, vocabulary=Vocabulary(concepts))

    def suggest(self, documents: Sequence[Document], limit: int = 10) -> list[Result]:
        return [self._tag(document, limit) for document in documents]

    def _tag(self, document: Document, limit: int) -> Result:
        concepts, reading = self.vocabulary.concepts, read(document)
        mentions = self.vocabulary.mentions(reading)
        domains = self._domains(document, reading, mentions)
        scores = {
            at: self.vocabulary.onto_weights[at] * (mentions[at].count if self.method == "paper" else 1)
            for at in self._within(domains, mentions)
            if concepts[at].suggestible and concepts[at].id not in (*document.tags, *document.rejected)
        }
        ranked = sorted(scores, key=lambda at: -scores[at])  # ties stay in order of first mention
        sure = (at for at in ranked if mentions[at].is_sure)
        chosen = automatic.choose(sure, document, self.vocabulary, automatic.MAX_BY_LABEL)
        suggestions = (
            Suggestion(concepts[at].id, scores[at], at in chosen, mentions[at].words) for at in ranked[:limit]
        )
        return Result(tuple(concepts[at].id for at in domains), tuple(suggestions))

    def _domains(self, document: Document, reading: Reading, mentions: dict[int, Mention]) -> list[int]:
        vocabulary = self.vocabulary
        if chosen := vocabulary.positions([document.domain]):
            return chosen
        if nearest := vocabulary.domains.intersection(
            vocabulary.positions([self.classifier.classify(reading, document.id)])
        ):
            return list(nearest)
        votes: Counter[int] = Counter()
        for at, mention in mentions.items():
            votes.update(dict.fromkeys(vocabulary.domains_of[at], mention.count))
        tied = [domain for domain, count in votes.items() if count == max(votes.values())]
        return sorted(tied, key=lambda domain: (-len(vocabulary.lineage[domain]), domain))

    def _within(self, domains: list[int], mentioned: Iterable[int]) -> list[int]:
        """Those under one of the domains or under none; all of them if the domains have nothing below."""
        if self.vocabulary.broader.isdisjoint(domains):
            return list(mentioned)
        homes = self.vocabulary.domains_of
        return [at for at in mentioned if not homes[at] or any(domain in homes[at] for domain in domains)]
