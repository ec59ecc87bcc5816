"""Choosing the comments to show behind a tag."""

from collections.abc import Iterator, Sequence

from comments.engine.results import Suggestion

QUOTES = 3
IDEAL_LENGTH = 90


def best_quotes(comments: Sequence[str], suggestions: Sequence[Suggestion]) -> Iterator[list[int]]:
    """For each tag, comments that give context yet read at a glance. Its first is one not yet shown, if it has any."""
    shown: set[int] = set()
    for suggestion in suggestions:
        places = suggestion.comments[:200].tolist()
        places.sort(key=lambda place: (place in shown, abs(len(comments[place]) - IDEAL_LENGTH)))
        shown.update(places[:1])
        yield places[:QUOTES]
