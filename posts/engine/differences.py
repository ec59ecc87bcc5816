"""What changed between two texts, word by word."""

import re
from dataclasses import dataclass
from itertools import groupby

from rapidfuzz.distance import Levenshtein

CONTEXT = 200
WORD = re.compile(r"\S+\s*|\s+")
MAX_WORDS = 50_000  # past this the quadratic comparison goes by lines


@dataclass(frozen=True)
class Piece:
    kind: str  # "same", "removed" or "added"
    text: str


def differences(before: str, after: str) -> list[Piece]:
    """The pieces of both texts in reading order, with long unchanged runs shortened. Equal texts give none."""
    texts = [text.replace("\r\n", "\n") for text in (before, after)]
    if texts[0] == texts[1]:
        return []
    old, new = (WORD.findall(text) for text in texts)
    if max(len(old), len(new)) > MAX_WORDS:
        old, new = (re.findall(r"[^\n]+\n*|\n+", text) for text in texts)
    pieces = []
    # Grouped, so that an insertion beside a replacement reads as one passage.
    for is_equal, group in groupby(Levenshtein.opcodes(old, new), lambda step: step.tag == "equal"):
        steps = list(group)
        removed = "".join(old[steps[0].src_start : steps[-1].src_end])
        added = "".join(new[steps[0].dest_start : steps[-1].dest_end])
        if is_equal:
            pieces.append(
                Piece("same", added if len(added) < 3 * CONTEXT else f"{added[:CONTEXT]}\n…\n{added[-CONTEXT:]}")
            )
        else:
            pieces += [Piece(kind, text) for kind, text in (("removed", removed), ("added", added)) if text]
    return pieces
