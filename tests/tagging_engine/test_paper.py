import math

import pytest

from tagging.engine import Concept, Document, load, train

FOOD, RICE, LONG_GRAIN, JASMINE, CARS, OIL, ENGINE, COOKING_OIL, THAILAND, SPORT = range(1, 11)
CONCEPTS = [
    Concept(FOOD, ["Food", "อาหาร"], is_domain=True),
    Concept(RICE, ["Rice", "ข้าว"], [FOOD]),
    Concept(LONG_GRAIN, ["Long grain"], [RICE]),
    Concept(JASMINE, ["Jasmine rice", "Hom Mali", "ข้าวหอมมะลิ"], [LONG_GRAIN]),
    Concept(CARS, ["Cars"], is_domain=True),
    Concept(OIL, ["Oil (motor)"], [CARS]),
    Concept(ENGINE, ["Engine"], [CARS]),
    Concept(COOKING_OIL, ["Oil (cooking)"], [FOOD]),
    Concept(THAILAND, ["Thailand"]),
    Concept(SPORT, ["Sport"], is_domain=True),
]
ARTICLES = [
    Document("Supper", "Fry the garlic in a wok today", id=1, domain=FOOD),
    Document("Garage", "Change the gearbox and tyres today", id=2, domain=CARS),
    Document("Derby", "The striker scored today", id=3, domain=SPORT),
]
WORKED_EXAMPLE = Document(text="Rice. " * 10 + "Long grain. " + "Hom Mali. " * 4)


def tag(document, articles=(), method="paper"):
    return train(CONCEPTS, articles, method).suggest([document])[0]


def scores(result):
    return [(suggestion.concept, suggestion.score) for suggestion in result.suggestions]


def found(result):
    return {suggestion.concept for suggestion in result.suggestions}


def test_the_worked_example_without_frequency():
    result = tag(WORKED_EXAMPLE, method="paper-no-frequency")
    assert scores(result) == [(JASMINE, 1.0), (LONG_GRAIN, 0.75), (RICE, 0.5)]


def test_the_worked_example_with_frequency():
    assert scores(tag(WORKED_EXAMPLE)) == [(RICE, 5.0), (JASMINE, 4.0), (LONG_GRAIN, 0.75)]


def test_terms_are_weighed_by_the_domains_that_hold_them():
    lexicon = train(CONCEPTS, ARTICLES, "paper").classifier.lexicon
    assert lexicon.idf[lexicon.columns["garlic"]] == pytest.approx(math.log(3))
    assert lexicon.idf[lexicon.columns["today"]] == 0


def test_the_nearest_article_gives_the_domain_and_so_the_sense():
    result = tag(Document(text="Oil for the gearbox, and rice in Thailand"), ARTICLES)
    assert (result.domain, found(result)) == (CARS, {OIL, THAILAND})


def test_an_article_is_not_its_own_nearest():
    assert tag(Document(text="garlic garlic wok gearbox", id=1), ARTICLES).domain == CARS


def test_the_authors_domain_outranks_the_classifier():
    result = tag(Document(text="Oil for the gearbox", domain=FOOD), ARTICLES)
    assert (result.domain, found(result)) == (FOOD, {COOKING_OIL})


@pytest.mark.parametrize(
    ("text", "domains", "concepts"),
    [
        ("Oil and rice", (FOOD,), {COOKING_OIL, RICE}),
        ("An engine and rice", (FOOD, CARS), {ENGINE, RICE}),
        ("Thailand", (), {THAILAND}),
        ("วันนี้กินข้าวหอมมะลิ", (FOOD,), {JASMINE}),
        ("", (), set()),
    ],
)
def test_untrained_it_takes_the_domains_with_most_matches(text, domains, concepts):
    result = tag(Document(text=text))
    assert result.domains == domains
    assert found(result) == concepts


def test_a_domain_with_nothing_below_it_matches_every_concept():
    result = tag(Document(text="The striker ate rice by the engine"), ARTICLES)
    assert (result.domain, found(result)) == (SPORT, {RICE, ENGINE})


def test_only_plain_labels_in_the_title_or_said_three_times_are_automatic():
    result = tag(Document("Thailand", "Oil, oil, oil. Engine, engine. Rice, rice, rice.", domain=SPORT))
    assert {suggestion.concept for suggestion in result.suggestions if suggestion.auto} == {THAILAND, RICE}


def test_a_stored_model_classifies_alike():
    tagger, documents = train(CONCEPTS, ARTICLES, "paper"), [Document(text="gearbox oil")]
    assert load(tagger.to_bytes(), CONCEPTS).suggest(documents) == tagger.suggest(documents)
