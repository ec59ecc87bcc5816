"""The posts that several large tags share. A tag's index gives up 20 posts in the time that looking up one takes."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from common.prepared import prepared
from posts.models import Post
from posts.reading.conditions import Rule, Selection, sift

# Steps of the golden ratio spread evenly, and fall in with no weekly or other pattern.
FRACTIONS = [step * (5**0.5 - 1) / 2 % 1 for step in range(120)]
FEW = 1500  # posts that are quicker to look up than another index is to read
SELDOM, OFTEN = 0.02, 0.15  # shares of a sample


@prepared
def _last_id() -> QuerySet[Any, Any]:
    return Post.objects.order_by("-pk").values_list("pk")[:1]


def _sample(share: float) -> set[int]:
    """Ids from among the last posts to be added. They steer the work, and never change an answer."""
    last = max(_last_id().ids(), default=0)
    return {last - int(last * share * fraction) for fraction in FRACTIONS}


def is_often_met_lately(rules: Sequence[Rule]) -> bool:
    return len(sift(sample := _sample(0.1), rules)) >= OFTEN * len(sample)


class Overlap:
    def __init__(self, rules: Sequence[Rule]) -> None:
        sample = _sample(1) if len(rules) > 1 else set()
        self._held = held = {rule: rule.kept(sample) if sample else set() for rule in rules}
        # First the two that share the least, as they leave the least to do.
        self._rules = sorted(rules, key=lambda r: (min(len(held[r] & other) for other in held.values()), len(held[r])))

    def leader(self) -> Rule | None:
        """The rarest rule, whose posts are worth trying in order, unless two rules seem to leave only a few."""
        held = [self._held[rule] for rule in self._rules]
        if len(held) > 1 and len(held[0] & held[1]) < SELDOM * len(FRACTIONS):
            return None
        return min(self._rules, key=lambda rule: len(self._held[rule]))

    def posts(self, span: Selection | None) -> set[int]:
        ids = set(self._rules[0].posts(span))
        for rule in self._rules[1:]:
            ids = ids.intersection(rule.posts(span)) if len(ids) > FEW else sift(ids, [rule])
        return ids
