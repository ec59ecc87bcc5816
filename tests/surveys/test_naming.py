import pytest

from surveys.segmenting.wording import generated_names


def profile_of(*traits):
    """Two segments, of which the first has these traits: an answer, its share, and whether that is high or low."""
    rows = [
        {"form": "option", "label": label, "steps": [], "values": [share, 0], "marks": [mark, 0]}
        for label, share, mark in traits
    ]
    return {
        "questions": [{"key": "1", "title": "Came with", "rows": rows}],
        "segments": [{"traits": [[0, line] for line in range(len(rows))]}, {"traits": []}],
    }


@pytest.mark.parametrize(
    ("traits", "name"),
    [
        ([("Alone", 0.22, 1), ("Friends", 0.9, 1), ("Family", 0.0, -1)], "Friends · Not Family"),
        ([("Family", 0.7, -1), ("Friends", 0.9, 1)], "Friends"),
        ([("Alone", 0.22, 1)], "Segment 1"),
    ],
)
def test_a_name_says_only_what_is_true_of_most_members(traits, name):
    assert generated_names(profile_of(*traits)) == [name, "Segment 2"]
