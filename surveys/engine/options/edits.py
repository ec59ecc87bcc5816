"""Mapping a new list of texts onto a question's existing options."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from rapidfuzz.distance import OSA

from surveys.engine.options.identity import Option, compute_digest, normalize_text

MIN_TYPO_WORD_LENGTH = 4
MAX_FORMER_DIGESTS = 50
# Signs and comparisons are tokens, because "<18" is not ">18". Other punctuation is ignored.
TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[<>≤≥+#%$€£¥฿]|(?<!\w)-(?=\d)|[^\s\d!-/:-@\[-`{-~“”‘’–—…？！。、]+")


def is_typo_correction(old: str, new: str) -> bool:
    """Whether the texts differ only in case, punctuation, spacing, and one letter of a word here and there."""
    before, after = (TOKEN.findall(normalize_text(text)) for text in (old, new))
    if not before or not after or re.findall(r"\d+", old) != re.findall(r"\d+", new):
        return False
    if "".join(before) == "".join(after):
        return True
    if len(before) != len(after):
        return False
    changes = [(a, b) for a, b in zip(before, after, strict=True) if a != b]
    return len(changes) <= 1 + len(before) // 4 and all(
        min(len(a), len(b)) >= MIN_TYPO_WORD_LENGTH - (len(before) > 2) and OSA.distance(a, b) == 1 for a, b in changes
    )


def pair_typo_corrections(removed: Sequence[str], added: Sequence[str]) -> dict[str, str]:
    """Map each removed text to the added text that corrects it, where only one pairing is possible."""
    keys = {text: "".join(TOKEN.findall(normalize_text(text))) for text in (*removed, *added)}
    pairs = [
        (old, new)
        for old in removed
        for new in added
        if OSA.distance(keys[old], keys[new], score_cutoff=20) <= 1 + len(keys[old]) // 8
        and is_typo_correction(old, new)
    ]
    olds, news = [old for old, _ in pairs], [new for _, new in pairs]
    return {old: new for old, new in pairs if olds.count(old) == news.count(new) == 1}


def pair_by_position(before: Sequence[str], after: Sequence[str]) -> dict[str, str]:
    """Map each text that left `before` to the text that took its position in `after`."""
    removed, added = [text for text in before if text not in after], [text for text in after if text not in before]
    if len(removed) == len(added):
        return dict(zip(removed, added, strict=True))
    pairs: dict[str, str] = {}
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if end - start == new_end - new_start:
            pairs.update(zip(before[start:end], after[new_start:new_end], strict=True))
    return {old: new for old, new in pairs.items() if old in removed and new in added}


def apply_edit(
    options: Sequence[Option],
    listed_before: Sequence[str],
    listed_after: Sequence[str],
    corrections: Mapping[str, str],
    new_ids: Iterator[int],
) -> list[Option]:
    """Return all options in order, given the form's texts before and after an edit.

    `corrections` maps old texts to new ones. Options that end with the same text are merged.
    """
    groups: dict[str, list[Option]] = defaultdict(list)
    for option in options:
        groups[corrections.get(option.text, option.text)].append(option)
    by_text = {}
    for text, group in groups.items():
        # The form's own option survives a merge, because its position and scale settings are the current ones.
        target, *others = sorted(group, key=lambda option: (option.text not in listed_before, option.text != text))
        digests = [digest for option in group for digest in option.former_digests]
        digests += [compute_digest(normalize_text(option.text)) for option in group if option.text != text]
        is_adopted = text in listed_after and text not in listed_before
        by_text[text] = replace(
            target,
            text=text,
            former_digests=list(dict.fromkeys(digests))[-MAX_FORMER_DIGESTS:],
            merged_ids=[*target.merged_ids, *(id for other in others for id in (other.id, *other.merged_ids))],
            is_quoted=target.is_quoted and not is_adopted,
            file_id=None if is_adopted else target.file_id,
        )
    return [by_text.get(text) or Option(next(new_ids), text) for text in merge_orders(list(by_text), listed_after)]


def merge_orders(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Return `new`, with each text that only `old` has inserted after its predecessor there."""
    listed, known = set(new), set(old)
    shared = [text for text in old if text in listed]
    is_reversed = len(shared) > 1 and shared[::-1] == [text for text in new if text in known]
    followers: dict[str | None, list[str]] = defaultdict(list)
    predecessor = None
    for text in reversed(old) if is_reversed else old:
        if text in listed:
            predecessor = text
        else:
            followers[predecessor].append(text)
    return [*followers[None], *(each for text in new for each in (text, *followers[text]))]
