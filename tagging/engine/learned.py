"""The default tagger, which learns a site's habits and starts from the labels alone."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from common.language import encoder as encoders
from tagging.engine import archive, calibration, vectors
from tagging.engine.archive import Parts
from tagging.engine.corpus import Corpus, Lexicon
from tagging.engine.features import CANDIDATES, Featuriser
from tagging.engine.intake import take_in
from tagging.engine.labels import Encoded, Labels
from tagging.engine.precedent import Batch, consult
from tagging.engine.prose import read
from tagging.engine.ranker import Ranker
from tagging.engine.training import BATCH_POSTS, Model, train_model
from tagging.engine.types import Concept, Document, Result, Tagger
from tagging.engine.verdict import Evidence, Judge

MIN_CLOSENESS = 0.08  # the cosine below which a post is not called similar
_OBJECTION = 3  # off the log-odds. It is set, not learnt: the sites behind the shipped weights record no refusals


@dataclass(frozen=True)
class Stored:
    model: Model
    encoder: list[str]  # its name, if there was one
    encoded: Encoded


def make_batch(documents: Sequence[Document], labels: Labels, lexicon: Lexicon, corpus: Corpus) -> Batch:
    readings = [read(post) for post in documents]
    counts = [reading.weighted_terms() for reading in readings]
    encoded = vectors.stack(labels.encoder, [vectors.document_vector(labels.encoder, post) for post in documents])
    now = corpus.places(np.array([post.date.timestamp() if post.date else time.time() for post in documents]))
    horizon = np.full(len(documents), len(corpus))
    own = np.array([corpus.rows.get(post.id, -1) for post in documents])
    return Batch(
        list(map(labels.clues, readings, counts, strict=True)), lexicon.transform(counts), encoded, horizon, now, own
    )


class LearnedTagger:
    method = "learned"

    def __init__(self, model: Model, labels: Labels) -> None:
        self.model, self.labels = model, labels
        self._featuriser = Featuriser(model.lexicon, model.corpus, labels)

    @classmethod
    def train(cls, concepts: Iterable[Concept], examples: Iterable[Document], previous: Tagger | None) -> LearnedTagger:
        encoder = encoders.load()
        known = previous.labels.encoded if isinstance(previous, cls) and previous.labels.encoder is encoder else None
        labels = Labels(concepts, encoder, known)
        return cls(train_model(take_in(examples, labels), labels, Ranker.shipped()), labels)

    @classmethod
    def from_parts(cls, parts: Parts, concepts: Iterable[Concept]) -> LearnedTagger:
        stored = archive.restore(Stored, parts)
        model, encoder = stored.model, encoders.load() if stored.encoder else None
        if stored.encoder and (encoder is None or [encoder.name] != stored.encoder):
            # Serve without the encoder until the next training. The site's own ranker has never done so.
            model, encoder = replace(model, ranker=Ranker.shipped()), None
        return cls(model, Labels(concepts, encoder, stored.encoded if encoder else None))

    def to_bytes(self) -> bytes:
        encoder = self.labels.encoder
        return archive.pack(self.method, Stored(self.model, [encoder.name] if encoder else [], self.labels.encoded))

    def with_vocabulary(self, concepts: Iterable[Concept]) -> LearnedTagger:
        return LearnedTagger(self.model, Labels(concepts, self.labels.encoder, self.labels.encoded))

    def suggest(self, documents: Sequence[Document], limit: int = 10) -> list[Result]:
        judge = Judge(self.model, self.labels.vocabulary)
        batches = (documents[at : at + BATCH_POSTS] for at in range(0, len(documents), BATCH_POSTS))
        return [judge.result(post, limit) for batch in batches for post in self._weigh(batch, limit)]

    def _weigh(self, documents: Sequence[Document], limit: int) -> Iterator[Evidence]:
        model = self.model
        batch = make_batch(documents, self.labels, model.lexicon, model.corpus)
        precedent = consult(model.corpus, model.ridges, batch)
        wanted = [max(CANDIDATES, limit + len(post.tags) + len(post.rejected)) for post in documents]
        candidates = self._featuriser.candidates(batch, precedent, max(wanted))
        objection = np.take_along_axis(precedent.objection, self._featuriser.columns[candidates.concepts], axis=1)
        logits = model.ranker.logits(candidates.figures)
        if len(model.threshold):
            logits = calibration.for_staleness(calibration.for_crowding(logits, model.corpus), model.corpus, batch.now)
        logits -= _OBJECTION * objection
        margins = model.classifier.margins(batch.words, batch.vectors * [[clues.english] for clues in batch.clues])
        for at, (document, clues) in enumerate(zip(documents, batch.clues, strict=True)):
            keep = np.flatnonzero(candidates.supported[at, : wanted[at] if clues.length else 0])
            concepts = candidates.concepts[at, keep].tolist()
            neighbours = precedent.by_word.rows[at][precedent.by_word.closeness[at] >= MIN_CLOSENESS]
            yield Evidence(document, clues.mentions, concepts, logits[at, keep], margins[at], neighbours)
