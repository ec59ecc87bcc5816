import pytest

from ontology_admin.changes.undo import undo
from ontology_admin.engine.records import Term
from ontology_admin.health import checks
from tests.ontology_admin.state import snapshot


@pytest.fixture
def untidy(food, make, make_post):
    make("Foods")
    make("Paddy", food["Food"], food["Rice"], labels=[Term("preferred", "en", "Paddy"), Term("preferred", "th", "นา")])
    make_post(tags=["Food", "Paddy"])


def shown(name):
    return [
        (row["concept"]["label"], row["other"] and row["other"]["label"], row["note"])
        for row in checks.present(checks.findings(name))
    ]


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("duplicates", "", [("Foods", "Food", "")]),
        ("clashes", "", [("Rice", "Paddy", "paddy")]),
        ("unplaced", "food", [("Foods", None, "")]),
        ("unused", "", [("Jasmine rice", None, ""), ("Foods", None, "")]),
        ("translations", "ชื่อ", [("Jasmine rice", None, "th"), ("Foods", None, "th")]),
        ("redundant", "", [("Paddy", "Food", "")]),
    ],
)
def test_each_check_finds_its_fault_and_its_fix_can_be_undone(untidy, name, value, expected):
    before = snapshot()
    assert shown(name) == expected
    change = checks.fix(None, name, {finding.key: value for finding in checks.findings(name)})
    assert shown(name) == []
    undo(change.pk, None)
    assert snapshot() == before


def test_a_finding_can_be_ignored_and_shown_again(untidy):
    checks.ignore("duplicates", [finding.key for finding in checks.findings("duplicates")])
    assert not shown("duplicates")
    checks.stop_ignoring("duplicates")
    assert shown("duplicates")


def test_a_site_in_one_language_is_not_told_to_translate(make):
    make("Tea")
    assert not shown("translations")
