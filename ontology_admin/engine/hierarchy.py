"""A hierarchy is a mapping from each concept to its parents. Nothing here recurses, so depth is no danger."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import Any


class CycleError(ValueError):
    """`path` leads from a concept through its parents back to itself."""

    def __init__(self, path: list[Any]) -> None:
        super().__init__(" → ".join(map(str, path)))
        self.path = path


def top_down[K: Hashable](parents: Mapping[K, Iterable[K]]) -> list[K]:
    """Every concept, after all of its parents. A parent that is not a key counts as a top concept."""
    children: dict[K, list[K]] = defaultdict(list)
    waiting: dict[K, int] = dict.fromkeys(parents, 0)
    for child, above in parents.items():
        for parent in above:
            children[parent].append(child)
            waiting[child] += 1
            waiting.setdefault(parent, 0)
    order = [concept for concept, count in waiting.items() if not count]
    for concept in order:
        for child in children.get(concept, ()):
            waiting[child] -= 1
            if not waiting[child]:
                order.append(child)
    if len(order) < len(waiting):
        raise CycleError(_cycle(parents, waiting))
    return order


def _cycle[K: Hashable](parents: Mapping[K, Iterable[K]], waiting: Mapping[K, int]) -> list[K]:
    """A concept that is still waiting has a waiting parent, so climbing through them must come round."""
    concept = next(concept for concept, count in waiting.items() if count)
    steps: dict[K, int] = {}
    while concept not in steps:
        steps[concept] = len(steps)
        concept = next(parent for parent in parents[concept] if waiting[parent])
    return [*list(steps)[steps[concept] :], concept]


def depths[K: Hashable](parents: Mapping[K, Iterable[K]]) -> dict[K, int]:
    """Edges on the longest path from a top concept, parents first. A top concept has depth 0."""
    depth: dict[K, int] = {}
    for concept in top_down(parents):
        depth[concept] = max((depth[parent] + 1 for parent in parents.get(concept, ())), default=0)
    return depth


def closure[K: Hashable](parents: Mapping[K, Iterable[K]]) -> dict[K, dict[K, int]]:
    """Each concept's ancestors, itself included, with the edges on the longest path up to each."""
    ancestors: dict[K, dict[K, int]] = {}
    for concept in top_down(parents):
        ancestors[concept] = inherit(concept, (ancestors[parent] for parent in parents.get(concept, ())))
    return ancestors


def inherit[K: Hashable](concept: K, ancestors_of_parents: Iterable[Mapping[K, int]]) -> dict[K, int]:
    """One concept's row of the closure, from its parents' rows."""
    row = {concept: 0}
    for ancestors in ancestors_of_parents:
        for ancestor, distance in ancestors.items():
            if row.get(ancestor, 0) <= distance:
                row[ancestor] = distance + 1
    return row


def onto_weight(depth: int, height: int) -> float:
    """`height` counts the edges down to the deepest leaf. Top concepts hang one edge below an unseen root."""
    return (depth + 1) / (depth + 1 + height)


def onto_weights[K: Hashable](parents: Mapping[K, Iterable[K]]) -> dict[K, float]:
    """Edges from the root to each concept, over edges from the root through it to its deepest leaf."""
    depth = depths(parents)
    height = dict.fromkeys(depth, 0)
    for concept in reversed(depth):
        for parent in parents.get(concept, ()):
            height[parent] = max(height[parent], height[concept] + 1)
    return {concept: onto_weight(depth[concept], height[concept]) for concept in depth}
