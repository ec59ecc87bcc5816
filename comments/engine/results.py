"""What both methods return."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(eq=False)
class Suggestion:
    """`comments` are places in the thread. With none, the tag comes from similar posts and has no cell or topic."""

    label: str
    score: float
    comments: np.ndarray
    tag_id: int | None = None
    written: str = ""  # how viewers put it, if that is not the label
    cell: int | None = None
    topic: int | None = None


@dataclass
class Cell:
    """A hexagon. Neighbours' centres are 1 apart. `distance` is the U-matrix's value, from 0 to 1."""

    x: float
    y: float
    distance: float
    words: list[str] = field(default_factory=list)
    topic: int | None = None


@dataclass
class Mining:
    suggestions: list[Suggestion] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
