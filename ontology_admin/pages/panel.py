"""What a concept's panel shows."""

from typing import Any, NamedTuple

from ontology_admin.models import Change, Closure, Concept
from ontology_admin.tree import briefs, depth_and_weight, domains_of
from ontology_admin.usage import registry

COUNT_LIMIT = 10_000
LISTED = 50
# The graph has parents on the left, children on the right and related concepts under the concept itself.
COLUMN_X, BOX_WIDTH, ROW_HEIGHT, ROWS, NAME_LENGTH = (1, 191, 381), 150, 34, 6, 20


class Box(NamedTuple):
    pk: int | None  # None for the box that counts the rest
    label: str
    x: int
    y: int
    link: str = ""  # the line to the concept, as an SVG path
    kind: str = ""

    @property
    def short(self) -> str:
        return self.label if len(self.label) <= NAME_LENGTH else self.label[: NAME_LENGTH - 1] + "…"


def panel_context(concept: Concept | None) -> dict[str, Any]:
    if concept is None:
        return {"total": Concept.objects.count(), "changes": Change.objects.listed()[:5]}
    ordered = Concept.objects.by_name()
    parents = list(ordered.filter(child_edges__child=concept)[:LISTED])
    related = list(ordered.filter(relations_back__concept=concept)[:LISTED])
    children = list(ordered.filter(parent_edges__parent=concept)[:ROWS])
    below = Closure.objects.filter(ancestor=concept).values("descendant")
    depth, weight = depth_and_weight(concept)
    return {
        "concept": concept,
        "path": briefs([concept.pk]).get(concept.pk, {"path": []})["path"],
        "parents": parents,
        "related": related,
        "domains": domains_of(concept),
        "posts": registry.post_counts([concept.pk]).get(concept.pk, 0),
        "posts_below": registry.count_posts(below, COUNT_LIMIT),
        "count_limit": COUNT_LIMIT,
        "depth": depth,
        "weight": weight,
        "is_public": Concept.objects.public().filter(pk=concept.pk).exists(),
        "graph": _graph(concept, parents, related, children, concept.child_edges.count()),
        "changes": Change.objects.listed(concept.pk)[:4],
    }


def _column(concepts: list[Concept], total: int, rows: int) -> list[tuple[int | None, str]]:
    shown: list[tuple[int | None, str]] = [(c.pk, c.label) for c in concepts[: rows - (total > rows)]]
    return [*shown, (None, f"+{total - len(shown)}")] if total > rows else shown


def _graph(
    concept: Concept, parents: list[Concept], related: list[Concept], children: list[Concept], child_count: int
) -> dict[str, Any]:
    left, right = _column(parents, len(parents), ROWS), _column(children, child_count, ROWS)
    middle = [(concept.pk, concept.label), *_column(related, len(related), 3)]
    height = ROW_HEIGHT * max(len(left), len(middle), len(right))

    def rows(count: int) -> list[int]:
        return [(height - ROW_HEIGHT * count) // 2 + ROW_HEIGHT * row + ROW_HEIGHT // 2 for row in range(count)]

    def curve(x: int, y: int, to_x: int, to_y: int) -> str:
        return f"M{x} {y}C{(x + to_x) // 2} {y} {(x + to_x) // 2} {to_y} {to_x} {to_y}"

    (left_x, x, right_x), (y, *related_rows) = COLUMN_X, rows(len(middle))
    boxes = [
        Box(*item, left_x, at, curve(left_x + BOX_WIDTH, at, x, y))
        for item, at in zip(left, rows(len(left)), strict=True)
    ]
    boxes += [
        Box(*item, right_x, at, curve(x + BOX_WIDTH, y, right_x, at))
        for item, at in zip(right, rows(len(right)), strict=True)
    ]
    boxes += [Box(*item, x, at, kind="related") for item, at in zip(middle[1:], related_rows, strict=True)]
    return {"height": height, "boxes": [*boxes, Box(None, concept.label, x, y, kind="self")]} if boxes else {}
