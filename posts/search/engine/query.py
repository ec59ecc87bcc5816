"""Reading a query as a series of subjects: plain words, quoted phrases, and the names of concepts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from common.language.normalise import THAI, fold
from common.language.words import Token, is_stop_word, spans, tokens
from posts.search.engine.expressions import Expression, Phrase, all_of, any_of
from posts.search.engine.terms import term, terms

LONGEST_NAME = 8  # words
SYNONYMS_FOLLOWED = 16
QUOTE = re.compile('["“”]')


@dataclass(frozen=True)
class Subject:
    """A post is about it if the text matches `wording`, or if it is tagged at or below one of `concepts`."""

    wording: Expression
    concepts: tuple[int, ...] = ()


def possible_names(query: str) -> set[str]:
    """Every run of the query's words as a label might spell it, with the last word singular or plural."""
    found, names = list(spans(query)), {fold(query)}
    for first, opening in enumerate(found):
        for last, closing in enumerate(found[first : first + LONGEST_NAME], start=first):
            before = [span.token.word for span in found[first:last]]
            for ending in _endings(closing.token):
                names.add(fold(query[opening.start : closing.start] + ending))
                names.update(joint.join([*before, ending]) for joint in (" ", "-", ""))
    return names


def _endings(token: Token) -> set[str]:
    word = token.word
    if not word.isascii():
        return {word}
    singular = {word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)}
    return {fold(token.written), word, token.stem, f"{word}s", f"{word}es", re.sub("y$", "ies", word), *singular}


def read_query(query: str, named: Mapping[str, Sequence[int]], labels: Mapping[int, Sequence[str]]) -> list[Subject]:
    """`named` gives the concepts of those `possible_names` that are labels, and `labels` each concept's wordings."""
    concepts: dict[Phrase, list[int]] = {}
    for name, ids in named.items():
        concepts.setdefault(tuple(terms(tokens(name))), []).extend(ids)
    subjects: list[Subject] = []
    for index, part in enumerate(QUOTE.split(query)):
        if not index % 2:
            subjects += _subjects(tokens(part), concepts, labels)
        elif phrase := tuple(terms(tokens(part))):
            subjects.append(Subject(phrase))
    if not subjects and (words := terms(tokens(query))):  # only common words, as in "The Who"
        return [Subject(tuple(words))]
    return list(dict.fromkeys(subjects))


def _subjects(
    found: list[Token], concepts: Mapping[Phrase, list[int]], labels: Mapping[int, Sequence[str]]
) -> Iterator[Subject]:
    while found:
        runs = (found[:length] for length in range(min(len(found), LONGEST_NAME), 0, -1))
        name = next((run for run in runs if tuple(terms(run)) in concepts and _is_telling(run)), None)
        if name:
            ids = tuple(dict.fromkeys(concepts[tuple(terms(name))]))
            synonyms = _synonyms([label for concept in ids for label in labels.get(concept, ())])
            typed = [_word(token) for token in name if not token.stop] or [tuple(terms(name))]
            others = [synonym for synonym in synonyms if not set(synonym) >= set(terms(name))]
            yield Subject(any_of(all_of(*typed), *others), ids)
        elif not found[0].stop:
            yield Subject(_word(found[0]))
        found = found[len(name) if name else 1 :]


def _is_telling(run: list[Token]) -> bool:
    return len(run) > 1 or not run[0].stop


def _word(token: Token) -> Expression:
    """A Thai compound may stand in a post as separate words."""
    whole = term(token.stem)
    inner: list[str] = []
    if THAI.match(whole):
        from common.language.thai import compound_parts

        inner = compound_parts(whole)
    return any_of((whole,), all_of(*((part,) for part in inner))) if inner else (whole,)


def _synonyms(labels: list[str]) -> list[Phrase]:
    """The index keeps no capitals, so labels like US and IT would match nearly everything, and are left out."""
    cut = (tokens(label) for label in labels)
    usable = (found for found in cut if not all(is_stop_word(token.word) or len(token.word) < 2 for token in found))
    return list(dict.fromkeys(tuple(terms(found)) for found in usable))[:SYNONYMS_FOLLOWED]
