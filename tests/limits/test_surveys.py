"""How much of a survey is used."""

import pytest

from common.tables.reading import iter_rows
from surveys.engine.columns import Column
from surveys.engine.features import features_of
from surveys.engine.kinds import Kind
from surveys.engine.reading.survey import read_survey
from tests.limits.test_files import MEGABYTE, assert_limit, packed
from tests.surveys.planted import meanings_of


def rare_then_common(size):
    return [f"answer {n}" for n in range(size - 1)] + ["hiking"] * 2


@pytest.mark.parametrize("size", [1000, 10_000])
def test_the_commonest_answers_are_used_and_the_rest_are_blank(size):
    (feature,) = features_of(Column.of("Why", rare_then_common(size), Kind.SINGLE))
    assert len(feature.labels) == 1000 and "hiking" in feature.labels
    assert (feature.codes == -1).sum() == size - 1000


@pytest.mark.parametrize("size", [100, 1000])
def test_the_commonest_options_are_used(size):
    features = features_of(Column.of("Why", [(answer,) for answer in rare_then_common(size)], Kind.MULTIPLE))
    assert len(features) == 100 and features[0].labels[1] == "hiking"


@pytest.mark.parametrize("size", [5000, 50_000])
def test_the_commonest_word_answers_are_matched(size):
    matches = meanings_of({"hiking": []}, []).match(Column.of("Why", rare_then_common(size)).answered())
    assert len(matches) == 5000 and matches["hiking"].how == "label"


def test_a_survey_is_limited_by_its_unpacked_size(tmp_path, monkeypatch):
    def read(size):
        return read_survey(packed(tmp_path / "a.csv.gz", b"Age,Pet\n30,cat\n", b"\n", size))

    monkeypatch.setattr(iter_rows, "__defaults__", (MEGABYTE, *iter_rows.__defaults__[1:]))
    assert_limit(read, MEGABYTE, "limit of 1 MB", far=1000)
