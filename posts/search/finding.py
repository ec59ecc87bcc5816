"""Finding and ranking the public posts that a query is about."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product

from django.conf import settings
from django.utils.translation import gettext as _

from common.errors import InputError
from common.language.words import tokens
from ontology_admin.models import Concept, Label
from posts.reading.conditions import Selection
from posts.reading.listing import page_before
from posts.search.engine.expressions import all_of, in_title, terms_of
from posts.search.engine.query import Subject, possible_names, read_query
from posts.search.engine.terms import terms
from posts.search.matching import Matcher

MAX_QUERY_LENGTH = 200
MAX_RESULTS = 500
READINGS_TRIED = 8
# What each kind of evidence adds to a post's score. The text's own relevance adds up to 1.
IN_TITLE, AS_TYPED, TAGGED = 1.2, 0.5, 0.7


@dataclass(frozen=True)
class Found:
    ids: list[int]  # best first
    is_capped: bool
    terms: set[str]
    concepts: list[int]


def find(query: str, selection: Selection) -> Found:
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError(_("Search for at most %(limit)d characters.") % {"limit": MAX_QUERY_LENGTH})
    subjects, index = _subjects(query), Matcher()
    scores = _score_text(index, query, subjects, selection) if subjects else {}
    for post, share in _tagged(index, subjects, selection).items():
        scores[post] = scores.get(post, 0) + TAGGED * share
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    wanted = terms_of(all_of(*(subject.wording for subject in subjects)))
    concepts = [concept for subject in subjects for concept in subject.concepts]
    return Found(ranked[:MAX_RESULTS], len(ranked) > MAX_RESULTS, wanted, concepts)


def _subjects(query: str) -> list[Subject]:
    named: dict[str, list[int]] = defaultdict(list)
    concepts = Concept.objects.public().filter(labels__key__in=possible_names(query))
    for key, concept in concepts.order_by("pk").values_list("labels__key", "pk"):
        named[key].append(concept)
    wordings: dict[int, list[str]] = defaultdict(list)
    # A label in a third language is too often another word in ours, as the French for bread is.
    languages = {"", *dict(settings.LANGUAGES)}
    labels = Label.objects.filter(concept__in=[concept for ids in named.values() for concept in ids])
    for concept, language, text in labels.order_by("-kind", "pk").values_list("concept", "language", "text"):
        if language.partition("-")[0] in languages:
            wordings[concept].append(text)
    subjects = read_query(query, named, wordings)
    if not subjects and named:  # a tag that has no words, such as an emoji
        return [Subject(("#",), tuple(concept for ids in named.values() for concept in ids))]
    return subjects


def _score_text(index: Matcher, query: str, subjects: list[Subject], selection: Selection) -> dict[int, float]:
    wording = all_of(*(subject.wording for subject in subjects))
    relevance = index.match(wording, selection, MAX_RESULTS + 1, ranked=True)
    if not relevance:
        return {}
    best = max(relevance.values()) or 1
    scores = {post: value / best for post, value in relevance.items()}
    if (typed := tuple(terms(tokens(query)))) and len(terms_of(wording)) > 1:
        for post in index.match_among(typed, list(scores)):
            scores[post] += AS_TYPED
    for post in index.match(in_title(wording), selection, MAX_RESULTS):
        scores[post] = scores.get(post, 0) + IN_TITLE
    return scores


def _readings(subjects: list[Subject]) -> Iterator[tuple[list[Subject], tuple[int, ...]]]:
    """The ways to meet some subjects by a tag and the rest by the text, those with fewest tags first."""
    choices = islice(product(*((None, *subject.concepts) for subject in subjects)), 1, 1000)
    for choice in sorted(choices, key=lambda choice: -choice.count(None))[:READINGS_TRIED]:
        by_text = [subject for subject, concept in zip(subjects, choice, strict=True) if concept is None]
        yield by_text, tuple(filter(None, choice))


def _tagged(index: Matcher, subjects: list[Subject], selection: Selection) -> dict[int, float]:
    """Posts that meet a subject by a tag, each with the share of the subjects that it meets so."""
    shares: dict[int, float] = {}
    for by_text, concepts in _readings(subjects):
        narrowed = replace(selection, tags=tuple(dict.fromkeys(concepts + selection.tags)))
        if by_text:
            posts = list(index.match(all_of(*(subject.wording for subject in by_text)), narrowed, MAX_RESULTS + 1))
        else:
            posts = page_before(narrowed, None, MAX_RESULTS + 1).ids
        shares |= dict.fromkeys(posts, len(concepts) / len(subjects))
    return shares
