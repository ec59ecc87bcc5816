"""From the ranker's odds to a post's result: its domain, its automatic tags and the reasons for each suggestion."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from scipy.special import expit

from tagging.engine import automatic, calibration
from tagging.engine.archive import Array
from tagging.engine.corpus import NO_ID
from tagging.engine.prose import LEAD_WORDS
from tagging.engine.training import Model
from tagging.engine.types import Document, Result, Suggestion
from tagging.engine.vocabulary import Mention, Vocabulary

MAX_SIMILAR = 10
_OTHER_SENSE = 1.5  # off the log-odds of a label's senses in other domains
_OTHER_DOMAIN = 0.5  # off those of any concept outside the domain that a person chose


@dataclass(frozen=True)
class Evidence:
    document: Document
    mentions: Mapping[int, Mention]
    concepts: list[int]
    logits: Array  # of `concepts`
    margins: Mapping[int, float]  # of the domain classifier
    neighbours: Array  # rows of the corpus, nearest first

    def scores(self, doubts: Sequence[float] | float = 0) -> dict[int, float]:
        return dict(zip(self.concepts, expit(self.logits - doubts).tolist(), strict=True))


def _telling(mention: Mention | None) -> float:
    """The score from which a tag counts towards the post's domain."""
    if mention is None:
        return 0.3
    is_stray = mention.count == 1 and mention.first >= LEAD_WORDS
    return 0.5 if is_stray else 0.0


@dataclass(frozen=True)
class Judge:
    model: Model
    vocabulary: Vocabulary

    def result(self, post: Evidence, limit: int) -> Result:
        domain = self._domain(post)
        unnamed = calibration.doubt_of_unnamed(len(self.vocabulary), self.model.corpus)
        doubts = [self._doubt(post, at, domain) + unnamed * (at not in post.mentions) for at in post.concepts]
        scores = post.scores(doubts)
        decided = set(self.vocabulary.positions([*post.document.tags, *post.document.rejected]))
        ranked = sorted((at for at in scores if at not in decided), key=scores.__getitem__, reverse=True)
        chosen, similar = self._automatic(post, ranked, scores), self._similar(post.neighbours)
        suggestions = (
            Suggestion(
                concept=id_,
                score=scores[at],
                auto=at in chosen,
                words=post.mentions[at].words if at in post.mentions else (),
                similar=tuple(similar.get(id_, ())[:MAX_SIMILAR]),
            )
            for at, id_ in zip(ranked, self._ids(ranked[:limit]), strict=False)
        )
        return Result(() if domain is None else self._ids([domain]), tuple(suggestions))

    def _ids(self, positions: Iterable[int]) -> tuple[int, ...]:
        return tuple(self.vocabulary.concepts[at].id for at in positions)

    def _domain(self, post: Evidence) -> int | None:
        vocabulary, document = self.vocabulary, post.document
        if document.domain in vocabulary.position or not vocabulary.domains:
            return next(iter(vocabulary.positions([document.domain])), None)
        likely = {at: score for at, score in post.scores().items() if score >= _telling(post.mentions.get(at))}
        likely |= dict.fromkeys(vocabulary.positions(document.rejected), 0.0)
        likely |= dict.fromkeys(vocabulary.positions(document.tags), 1.0)
        return self.model.classifier.choose(post.margins, likely, vocabulary)

    def _doubt(self, post: Evidence, concept: int, domain: int | None) -> float:
        """The domain picks among a word's senses. It hides nothing, as it may be wrong."""
        vocabulary, homes = self.vocabulary, self.vocabulary.domains_of[concept]
        if not homes or domain not in vocabulary.broader or any(vocabulary.related(home, domain) for home in homes):
            return 0.0
        if (mention := post.mentions.get(concept)) and mention.shared == mention.count:
            return _OTHER_SENSE
        return _OTHER_DOMAIN if post.document.domain is not None else 0.0

    def _automatic(self, post: Evidence, ranked: list[int], scores: Mapping[int, float]) -> set[int]:
        if len(self.model.threshold):
            threshold = float(self.model.threshold[0])
            sure = [at for at in ranked if scores[at] >= threshold and self._was_trained_with(at)]
            return automatic.choose(sure, post.document, self.vocabulary, automatic.MAX_BY_SCORE)
        sure = [at for at in ranked if self._is_sure_by_label(post.mentions.get(at), at, scores[at])]
        return automatic.choose(sure, post.document, self.vocabulary, automatic.MAX_BY_LABEL)

    def _was_trained_with(self, concept: int) -> bool:
        """Until then, a common word looks like one that no earlier post named, and scores too high."""
        return self.vocabulary.concepts[concept].id in self.model.corpus.concepts

    def _is_sure_by_label(self, mention: Mention | None, concept: int, score: float) -> bool:
        if mention is None or not mention.is_sure:
            return False
        passed_over = self.vocabulary.concepts[concept].id in self.model.corpus.passed_over
        return score >= automatic.MIN_BY_LABEL or (mention.plain_in_title > 0 and not passed_over)

    def _similar(self, neighbours: Array) -> dict[int, list[int]]:
        """The neighbours' post ids, by the ids of the concepts that they carry."""
        corpus, carriers = self.model.corpus, defaultdict(list)
        for row, id_ in zip(neighbours.tolist(), corpus.ids[neighbours].tolist(), strict=True):
            if id_ != NO_ID:
                for concept in corpus.tag_ids[row]:
                    carriers[concept].append(id_)
        return carriers
