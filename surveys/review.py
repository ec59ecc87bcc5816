"""A survey's word answers with their matches, for an analyst to check."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from surveys.engine.columns import answer_key, usual_spellings
from surveys.engine.kinds import Kind
from surveys.engine.matching import Context, Match
from surveys.engine.taxonomy import Taxonomy
from surveys.meanings import load_meanings
from surveys.models import Survey
from surveys.stored import count_texts


@dataclass(frozen=True)
class Meaning:
    id: int
    name: str
    gloss: str


@dataclass(frozen=True)
class Word:
    word: str
    count: int
    match: Match
    context: Context
    taxonomy: Taxonomy

    @property
    def status(self) -> str:
        if self.match.how == "chosen":
            return "chosen"
        if self.match.concept is None:
            return "unmatched"
        return "doubtful" if self.match.ambiguous or self.match.how == "typo" else "matched"

    @property
    def concept(self) -> Meaning | None:
        return None if self.match.concept is None else self._meaning(self.match.concept)

    @property
    def proposals(self) -> list[Meaning]:
        concepts = self.taxonomy.proposals(self.word, self.context.around(answer_key(self.word)))
        return [self._meaning(concept) for concept in concepts if concept != self.match.concept]

    def _meaning(self, concept: int) -> Meaning:
        return Meaning(concept, self.taxonomy.name(concept), self.taxonomy.gloss(concept))


def with_proposals(words: Sequence[Word]) -> Sequence[Word]:
    """A page of words, about to be shown."""
    if words:
        words[0].taxonomy.expect(word.word for word in words)
    return words


def words_of(survey: Survey) -> list[Word]:
    """Commonest first. A word that several questions received has the match of the first."""
    meanings = load_meanings(survey.taxonomy)
    spelt: Counter[str] = Counter()
    matches: dict[str, Match] = {}
    contexts: dict[str, Context] = {}
    for counts in count_texts(survey, survey.questions.filter(kind=Kind.WORD)):
        spelt.update(counts)
        found = meanings.match(counts)
        matches = found | matches
        contexts = dict.fromkeys(found, Context(found)) | contexts
    totals: Counter[str] = Counter()
    for text, count in spelt.items():
        totals[answer_key(text)] += count
    spellings = usual_spellings(spelt)
    return [
        Word(spellings[key], count, matches[key], contexts[key], meanings.taxonomy)
        for key, count in totals.most_common()
        if key in matches
    ]
