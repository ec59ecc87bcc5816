import numpy as np

from tagging.engine import Concept, Document, train
from tagging.engine.automatic import threshold
from tests.tagging_engine.blog import CAMPING, CONCEPTS, FOOD, JASMINE, RICE, TEA, ask, posts


def test_automatic_tags_never_hold_a_concept_and_its_ancestor():
    tagger, text = train(CONCEPTS, posts(90)), "rice steam pot grain bowl simmer rinse the rice"
    suggestions = ask(tagger, text)
    assert min(suggestions[RICE].score, suggestions[FOOD].score) >= tagger.model.threshold[0]
    assert suggestions[RICE].auto != suggestions[FOOD].auto
    assert not any(suggestion.auto for suggestion in ask(tagger, text, tags=[JASMINE]).values())


def test_a_new_concept_is_suggested_but_not_assigned_until_a_training_has_seen_it():
    dishes = [Concept(number, [f"dish{number}"]) for number in range(81)]
    known = [Document(f"dish{number}", f"We made dish{number}", tags={number}) for number in range(80)]
    tagger = train(dishes[:80], known).with_vocabulary(dishes)
    early, later = (ask(one, "We made dish80", title="dish80")[80] for one in (tagger, train(dishes, known)))
    assert early.score >= tagger.model.threshold[0]
    assert (early.auto, later.auto) == (False, True)


def test_a_young_site_assigns_only_three_plainly_named_labels():
    fruit = ["apple", "pear", "plum", "lime", "mango"]
    tagger = train([*CONCEPTS, *(Concept(at, [name]) for at, name in enumerate(fruit))], posts(40))
    assert not any(suggestion.auto for suggestion in ask(tagger, f"{CAMPING}. Tea.", title="Jaguar").values())
    assert sum(suggestion.auto for suggestion in ask(tagger, " ".join(fruit * 3), title=", ".join(fruit)).values()) == 3


def test_a_young_site_assigns_a_label_in_the_title_until_people_refuse_it():
    assert ask(train(CONCEPTS, []), "Serve it with mango.", title="Jasmine rice at home")[JASMINE].auto
    refusals = [Document(f"Tea for {name}", "A short note", rejected=[TEA]) for name in ("two", "all", "one")]
    assert ask(train(CONCEPTS, []), "A note", title="Tea time")[TEA].auto
    assert not ask(train(CONCEPTS, refusals), "A note", title="Tea time")[TEA].auto


def test_the_threshold_rises_where_the_scores_promise_too_much():
    chance = np.random.default_rng(0)
    scores = chance.random(5000)
    honest, boastful = (threshold(scores, chance.random(5000) < scores**power, 500) for power in (1, 2))
    assert 0.75 < honest < boastful


def test_the_margin_over_ninety_percent_narrows_as_a_site_grows():
    chance = np.random.default_rng(0)
    scores = chance.random(50_000)
    truth = chance.random(50_000) < scores
    young, grown = (truth[scores >= threshold(scores, truth, tagged)].mean() for tagged in (50, 4000))
    assert 0.9 < grown < 0.915 < 0.93 < young
