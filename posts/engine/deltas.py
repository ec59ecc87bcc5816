"""Compact differences from which an earlier text can be rebuilt exactly."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from posts.engine.differences import WORD

MAX_ALIGNED_WORDS = 10_000  # alignment is quadratic, so a longer changed range is stored whole

type Edit = tuple[int, int, str]  # start and end in the newer text, and what the older text had in that range


def compute_delta(newer: str, older: str) -> list[Edit]:
    """Return the edits, in ascending order, that turn `newer` into `older`."""
    start = Prefix.similarity(newer, older)
    suffix_length = Postfix.similarity(newer[start:], older[start:])
    inserted, removed = (text[start : len(text) - suffix_length] for text in (newer, older))
    if not (inserted or removed):
        return []
    new_words, old_words = WORD.findall(inserted), WORD.findall(removed)
    if max(len(new_words), len(old_words)) > MAX_ALIGNED_WORDS:
        return [(start, start + len(inserted), removed)]
    edits = []
    for opcode in Levenshtein.opcodes(new_words, old_words):
        end = start + sum(map(len, new_words[opcode.src_start : opcode.src_end]))
        if opcode.tag != "equal":
            edits.append((start, end, "".join(old_words[opcode.dest_start : opcode.dest_end])))
        start = end
    return edits


def apply_delta(newer: str, delta: Sequence[Edit]) -> str:
    parts, position = [], 0
    for start, end, replacement in delta:
        parts += [newer[position:start], replacement]
        position = end
    return "".join(parts) + newer[position:]


def count_removed_characters(delta: Sequence[Edit]) -> int:
    """Return how many characters of the older text the newer one lacks."""
    return sum(len(replacement) for _start, _end, replacement in delta)
