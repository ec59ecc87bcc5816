import json
from collections import Counter
from pathlib import Path

import pytest

from common.language.matching import LabelMatcher
from common.language.words import tokens

# Model-labelled.
THAI_CASES = json.loads((Path(__file__).parent / "thai_matching_cases.json").read_text(encoding="utf-8"))


def count(labels, text):
    return Counter(match.key for match in LabelMatcher((label, label) for label in labels).find(tokens(text)))


@pytest.mark.parametrize(
    ("labels", "text", "expected"),
    [
        (["AI", "art"], "AI: a party trick, she said", {"AI": 1}),
        (["C", "C++", "ASP.NET", "US"], "Tell us about C++ and ASP.NET.", {"C++": 1, "ASP.NET": 1}),
        (["C", "C#", ".NET", "net"], "C# runs on .NET, and C does not", {"C#": 1, ".NET": 1, "C": 1}),
        (["US", "IT"], "The U.S. and the US use it", {"US": 2}),
        (["website"], "Two web sites and a Website", {"website": 2}),
        (["web site"], "Two websites and a web-site", {"web site": 2}),
        (["apart"], "a part of it", {}),
        (["AIDS", "API"], "First aid for APIs", {"API": 1}),
        (["Mercury (planet)"], "Mercury is hot", {"Mercury (planet)": 1}),
        (["machine learning"], "Oil the machine. Learning comes later", {}),
        (["Bangkok, Thailand"], "In Bangkok, Thailand, it rains", {"Bangkok, Thailand": 1}),
        (["rice", "jasmine rice"], "Jasmine rice", {"rice": 1, "jasmine rice": 1}),
        (["ข้าวหอมมะลิ", "ข้าว"], "วันนี้กินข้าวหอมมะลิ", {"ข้าวหอมมะลิ": 1}),
        (["อาหารไทย"], "ร้านอาหารไทยอร่อย", {"อาหารไทย": 1}),
        (["เลือกตั้ง"], "การเลือกตั้งครั้งนี้", {"เลือกตั้ง": 1}),
        (["การเลือกตั้ง", "การเมือง"], "ไปเลือกตั้งในเมือง", {"การเลือกตั้ง": 1}),
        (["รัชกาลที่ 1", "ตลาดน"], "รัชกาลที่ 10 ตลาดน้ำ", {}),
        (["東京"], "明日は東京へ行く", {"東京": 1}),
        (["🎬", ""], "🎬 action", {}),
    ],
)
def test_labels_match_as_whole_words(labels, text, expected):
    assert count(labels, text) == expected


@pytest.mark.parametrize("case", THAI_CASES, ids=lambda case: case["why"])
def test_thai_labels_match_however_they_are_typed(case):
    assert count([case["label"]], case["text"])[case["label"]] == case["expected_matches"]


def test_two_labels_of_one_concept_count_a_mention_once():
    matcher = LabelMatcher([(1, "rice"), (1, "jasmine rice"), (1, "Rice")])
    assert matcher.find(tokens("Cook jasmine rice")) == [(1, 1, 3, True)]


def test_a_shared_stem_is_not_an_exact_match():
    matches = LabelMatcher([(1, "activity")]).find(tokens("activities keep you active"))
    assert [match.exact for match in matches] == [True, False]
