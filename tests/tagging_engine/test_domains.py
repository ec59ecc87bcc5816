import pytest

from tagging.engine import Document, train
from tests.tagging_engine.blog import CARS, CONCEPTS, FOOD, JAGUAR_CAR, JAGUAR_CAT, NATURE, RICE, TRAVEL, ask, posts


def domain(tagger, text, **fields):
    return tagger.suggest([Document(text=text, **fields)])[0].domain


@pytest.mark.parametrize(("text", "expected"), [("Rice and tea", FOOD), ("หุง ข้าว", FOOD), ("Hello", None), ("", None)])
def test_before_any_example_the_labels_give_the_domain(text, expected):
    assert domain(train(CONCEPTS, []), text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("A tram to the museum", TRAVEL), ("Simmer it in a pot", FOOD), ("หุงในหม้อ", FOOD), ("Привет", None)],
)
def test_examples_teach_it_even_if_they_have_no_tags(text, expected):
    examples = [Document(text=post.text, domain=post.domain) for post in posts(30)]
    assert domain(train(CONCEPTS, examples), text) == expected


def test_a_domain_with_no_examples_can_still_win_by_its_labels():
    assert domain(train(CONCEPTS, posts(30)), "Good cars, and a Jaguar among those cars", title="Cars") == CARS


@pytest.mark.parametrize("encoded", [False, True])
def test_one_stray_word_gives_no_domain(request, encoded):
    if encoded:
        request.getfixturevalue("with_encoder")
    assert domain(train(CONCEPTS, []), "The committee met again. " * 300 + "Then tea.", title="Minutes") is None


def test_a_wrong_domain_hides_no_tag():
    tagger = train(CONCEPTS, [])
    assert domain(tagger, "Rice", domain=CARS) == CARS
    assert next(iter(ask(tagger, "Rice", domain=CARS))) == RICE


@pytest.mark.parametrize(("chosen", "senses"), [(CARS, [JAGUAR_CAR, JAGUAR_CAT]), (NATURE, [JAGUAR_CAT, JAGUAR_CAR])])
def test_the_domain_picks_among_a_words_senses(chosen, senses):
    assert list(ask(train(CONCEPTS, []), "I saw a jaguar", domain=chosen))[:2] == senses
