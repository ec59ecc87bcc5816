from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from common.errors import InputError
from surveys.engine.clustering.segmenter import MAX_FEATURES, METHODS, Segmenter
from surveys.engine.columns import Column
from surveys.engine.explaining.pictures import dendrogram, timeline
from surveys.engine.explaining.profiles import describe, typical_rows
from surveys.engine.features import features_of
from surveys.engine.kinds import Kind
from tests.surveys.planted import planted, planted_meanings


def features(kind=Kind.SINGLE, **columns):
    return [f for title, answers in columns.items() for f in features_of(Column.of(title, answers, kind))]


@pytest.mark.parametrize("respondents", [600, 6_000])
def test_it_finds_the_planted_segments_largest_first(respondents):
    found, truth = planted(respondents, meanings=planted_meanings())
    labels = Segmenter(found).segment(5)
    assert adjusted_rand_score(truth, labels) > 0.8
    assert list(np.bincount(labels)) == sorted(np.bincount(labels), reverse=True)
    assert (Segmenter(found).segment(5) == labels).all()


def test_the_ontology_helps_a_small_survey():
    def quality(meanings):
        surveys = (planted(150, seed, meanings) for seed in range(4))
        return np.mean([adjusted_rand_score(truth, Segmenter(found).segment(5)) for found, truth in surveys])

    assert quality(planted_meanings()) > quality(None) + 0.03


def test_it_suggests_the_planted_number_and_one_for_shuffled_answers():
    found, _ = planted(1_500, meanings=planted_meanings())
    assert Segmenter(found).suggest().k == 5
    chance = np.random.default_rng(0)
    assert Segmenter([replace(f, codes=chance.permutation(f.codes)) for f in found]).suggest().k == 1


@pytest.mark.parametrize("method", METHODS.values())
def test_a_heavier_column_decides_the_segments(method):
    first, second = features(a="xxyy" * 20, b="xyxy" * 20)
    for heavy, light in ((first, second), (second, first)):
        labels = method([replace(heavy, weight=5), light]).segment(2)
        assert adjusted_rand_score(heavy.codes, labels) == 1


def test_respondent_weights_change_shares_but_not_counts():
    labels, weights = np.array([0, 0, 1, 1]), np.array([3.0, 3, 1, 1])
    segments = describe(features(a="xxyy"), labels, weights, 2)["segments"]
    assert [(segment["size"], segment["share"]) for segment in segments] == [(2, 0.75), (2, 0.25)]


@pytest.mark.parametrize("method", METHODS.values())
@pytest.mark.parametrize("seed", range(12))
def test_any_small_survey_with_blanks_gives_as_many_segments_as_were_asked_for(method, seed):
    chance = np.random.default_rng(seed)
    size = int(chance.choice([2, 3, 8, 30]))
    found = features(a=["x", "y", *chance.choice(["x", "y", ""], size - 2).tolist()])
    found += features(Kind.NUMBER, b=chance.choice(["1", "2", "50", ""], size).tolist())
    segmenter = method(found)
    for k in {1, 2, segmenter.tree.size, segmenter.suggest().k}:
        assert set(segmenter.segment(k)) == set(range(k))


def test_it_names_the_cause_when_it_cannot_segment():
    with pytest.raises(InputError, match="no chosen question has two different answers"):
        Segmenter(features(a="xxxx"))
    with pytest.raises(InputError, match="3 segments need 3 respondents who answered differently; there are 2"):
        Segmenter(features(a="xxyy")).segment(3)
    assert Segmenter(features(a="xy") * MAX_FEATURES).features
    with pytest.raises(InputError, match="limit is 2,000"):
        Segmenter(features(a="xy") * 10 * MAX_FEATURES)


def test_newcomers_join_the_segment_that_answers_like_them_and_members_stay():
    found, truth = planted(800, meanings=planted_meanings())
    labels = Segmenter(found).assign(np.where(np.arange(800) < 600, truth, -1), 5)
    assert (labels[:600] == truth[:600]).all()
    assert np.mean(labels[600:] == truth[600:]) > 0.9


def test_people_who_skipped_a_section_are_not_mixed_with_those_who_answered_it():
    section = ["good"] * 40 + ["bad"] * 20 + [""] * 30
    labels = Segmenter(features(a=section, b=section, c=section)).segment(3)
    assert labels.tolist() == [0] * 40 + [2] * 20 + [1] * 30


def test_a_question_that_most_of_a_segment_left_blank_does_not_describe_it():
    found = features(a=["x"] * 30 + [""] * 70 + ["y"] * 100)
    segments = describe(found, np.repeat([0, 1], 100), np.ones(200), 2)["segments"]
    assert [len(segment["traits"]) for segment in segments] == [0, 1]


def test_a_profile_names_the_broader_concept_that_a_segments_words_share():
    found, truth = planted(800, meanings=planted_meanings())
    profile = describe(found, truth, np.ones(800), 5)
    for number, segment in enumerate(profile["segments"]):
        traits = {profile["questions"][question]["rows"][row]["label"] for question, row in segment["traits"]}
        assert {f"trip {number}", f"lodging {number}"} <= traits
    assert {question["key"] for question in profile["questions"][:2]} == {
        "Main reason for the trip",
        "Where did you stay?",
    }
    assert [set(truth[rows]) for rows in typical_rows(Segmenter(found).design, truth, 5)] == [{n} for n in range(5)]


def test_random_groups_have_nothing_that_sets_them_apart():
    found, _ = planted(800)
    profile = describe(found, np.random.default_rng(0).integers(4, size=800), np.ones(800), 4)
    assert not any(segment["traits"] for segment in profile["segments"])
    assert profile["questions"][0]["importance"] < 0.02


def test_the_score_is_the_hypergeometric_test_value():
    labels = np.repeat([0, 1], [40, 60])
    row = describe(features(a="x" * 30 + "y" * 10 + "x" * 25 + "y" * 35), labels, np.ones(100), 2)["questions"][0][
        "rows"
    ][0]
    assert (row["label"], row["overall"], row["values"][0]) == ("x", 0.55, 0.75)
    assert row["scores"][0] == pytest.approx((30 - 22) / np.sqrt(40 * 0.55 * 0.45 * 60 / 99), abs=0.005)


def test_the_dendrograms_cut_crosses_as_many_branches_as_there_are_segments():
    segmenter = Segmenter(planted(300)[0])
    drawn = dendrogram(segmenter.tree, segmenter.segment(4), 4)
    assert sum(twig["size"] for twig in drawn["twigs"]) == 300
    for k, height in enumerate(drawn["cuts"], start=1):
        assert sum(link["y"][1] > height for link in drawn["links"]) == k - 1


def test_shares_over_time_use_weeks_from_monday_when_days_are_too_many():
    days = np.datetime64("2024-01-01") + np.arange(28).astype("m8[D]")
    shown = timeline(days, (np.arange(28) >= 14).astype(int), np.ones(28), 2)
    assert (shown["unit"], shown["periods"][1], shown["shares"][0]) == ("week", "2024-01-08", [1, 1, 0, 0])
