"""Laying the map's cells out for a page."""

import math
from dataclasses import dataclass
from typing import Any

from comments.findings import Finding

# A hexagon that stands on a point, one unit wide.
HEIGHT = 2 / math.sqrt(3)
WORDS_SHOWN = 3
HUES = (155, 255, 55, 320, 205, 20, 105, 290)

Word = tuple[str, int | None, str]  # its label, its place among the suggestions, and its state


def hue_of(topic: int) -> int:
    return HUES[topic % len(HUES)]


@dataclass
class Hexagon:
    style: str
    topic: int | None
    words: list[str]
    shown: list[Word]

    @property
    def more(self) -> int:
        return len(self.words) - len(self.shown)


@dataclass
class Honeycomb:
    style: str
    hexagons: list[Hexagon]


def lay_out(cells: list[dict[str, Any]], suggestions: list[Finding]) -> Honeycomb | None:
    if not cells:
        return None
    left = min(cell["x"] for cell in cells)
    width, height = max(cell["x"] for cell in cells) - left + 1, max(cell["y"] for cell in cells) + HEIGHT
    nearest = min(cell["distance"] for cell in cells)
    links: dict[str, Word] = {one.word: (one.label, place, one.state) for place, one in enumerate(suggestions)}
    hexagons = []
    for cell in cells:
        shade = (cell["distance"] - nearest) / (1 - nearest or 1)
        style = f"left:{(cell['x'] - left) / width:.3%};top:{cell['y'] / height:.3%};--distance:{shade:.2f}"
        style += ";--chroma:0" if cell["topic"] is None else f";--hue:{hue_of(cell['topic'])}"
        words = sorted(cell["words"], key=lambda word: word not in links)
        shown = [links.get(word, (word, None, "")) for word in words[:WORDS_SHOWN]]
        hexagons.append(Hexagon(style, cell["topic"], words, shown))
    return Honeycomb(f"--across:{width};aspect-ratio:{width / height:.4f}", hexagons)
