import os
from pathlib import Path

import pytest

from common.language.wordnet import WordNet
from surveys.engine.columns import Column
from surveys.engine.features import features_of
from surveys.engine.kinds import Kind
from surveys.engine.matching import Meanings
from surveys.engine.taxonomy import WordNetTaxonomy
from tests.surveys.planted import meanings_of

PARENTS = {"sport": [], "hiking": ["sport"], "cycling": ["sport"], "beach": [], "horse": [], "bird watching": []}
SYNONYMS = [("hiking", "trekking"), ("hiking", "เดินป่า"), ("cycling", "biking")]
WORDNET = Path(os.environ.get("TAGVINE_WORDNET_DIR", "/usr/share/wordnet"))


def match(word, meanings=None, others=()):
    meanings = meanings or meanings_of(PARENTS, SYNONYMS)
    found = next(iter(meanings.match({word: 2, **dict.fromkeys(others, 1)}).values()))
    return (None if found.concept is None else meanings.taxonomy.name(found.concept)), found.how


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        (" HIKING. ", ("hiking", "label")),
        ("Trekking", ("hiking", "label")),
        ("เดินป่า", ("hiking", "label")),
        ("beaches", ("beach", "inflection")),
        ("the beach", ("beach", "inflection")),
        ("birdwatching", ("bird watching", "inflection")),
        ("cylcing", ("cycling", "typo")),
        ("trekkng", ("hiking", "typo")),
        ("house", (None, "")),
        ("viking", (None, "")),
        ("no beach", (None, "")),
    ],
)
def test_it_matches_labels_synonyms_inflections_and_slips_but_not_other_words(word, expected):
    assert match(word) == expected


def test_a_persons_choice_outranks_the_labels():
    meanings = meanings_of(PARENTS, SYNONYMS, {"a stroll": "hiking", "beach": None})
    assert match("A stroll", meanings) == ("hiking", "chosen")
    assert match("beach", meanings) == (None, "chosen")


def test_it_proposes_what_a_phrase_mentions_and_what_is_spelt_alike():
    taxonomy = meanings_of(PARENTS, SYNONYMS).taxonomy
    assert [taxonomy.name(concept) for concept in taxonomy.proposals("some trekking by the beach")] == [
        "beach",
        "hiking",
    ]
    assert [taxonomy.name(concept) for concept in taxonomy.proposals("house")] == ["horse"]


def test_a_name_is_proposed_before_a_synonym_that_is_spelt_equally_alike():
    taxonomy = meanings_of({"pony": [], "house": []}, [("pony", "horse")]).taxonomy
    assert [taxonomy.name(concept) for concept in taxonomy.proposals("hoose")] == ["house", "pony"]


def test_a_shared_label_takes_the_meaning_nearest_the_columns_other_answers():
    parents = {"car": [], "cat": [], "Jaguar Cars": ["car"], "Panthera onca": ["cat"], "lion": ["cat"], "Ford": ["car"]}
    meanings = meanings_of(parents, [("Jaguar Cars", "jaguar"), ("Panthera onca", "jaguar")])
    assert match("jaguar", meanings, ["lion"])[0] == "Panthera onca"
    assert match("jaguar", meanings, ["Ford"])[0] == "Jaguar Cars"


def test_synonyms_share_a_level_and_an_unmatched_word_is_like_nothing_else():
    column = Column.of("why", ["hiking", "Trekking", "biking", "work", "", "n/a"], Kind.WORD)
    (feature,) = features_of(column, meanings_of(PARENTS, SYNONYMS))
    assert (feature.labels, feature.codes.tolist()) == (["hiking", "cycling", "work"], [0, 0, 1, 2, -1, -1])
    assert feature.overlap()[0].tolist() == pytest.approx([1, 1 / 3, 0])


@pytest.mark.skipif(not (WORDNET / "data.noun").exists(), reason="TAGVINE_WORDNET_DIR names no WordNet database")
def test_wordnet_serves_as_the_taxonomy():
    wordnet = WordNet(WORDNET)
    assert wordnet.similarity("dogs", "cat") == pytest.approx(2.028, abs=0.001)
    assert wordnet.similarity("dog", "quickly") == 0
    assert wordnet.senses("geese")[0].words == ("goose",)
    meanings = Meanings(WordNetTaxonomy(wordnet))
    villa = meanings.match({"villa": 3, "hotel": 2, "cottage": 1})["villa"]
    assert villa.ambiguous
    assert "house" in meanings.taxonomy.gloss(villa.concept)
