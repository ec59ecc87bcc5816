"""Scoring of mined tags against the uploader's tags and title. Independent of the miner's own reading of words."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from statistics import fmean

from benchmarks.scoring import Item, f1_at

TOP = 10
IGNORED = """
    a an the this that and or but if so not no as at by for from in of on to with about vs
    i me my you your he his she her it its we our they them their
    is are was were be has have do can will how what when where which who why
""".split()
ENDINGS = [
    (re.compile(pattern), ending) for pattern, ending in [("(?<=..)ies$|(?<=...)ie$", "y"), ("(?<=..[^s])s$", "")]
]


def scored_words(texts: Iterable[str]) -> list[str]:
    """The distinct content words of some texts, in order, without case, accents or plurals."""
    letters = unicodedata.normalize("NFKD", " ".join(texts).casefold())
    bare = re.sub(r"['’](s\b)?", "", "".join(letter for letter in letters if not unicodedata.combining(letter)))
    kept = [word for word in re.split(r"[\W_]+", bare) if word[1:] and word not in IGNORED and not word.isdigit()]
    return list(dict.fromkeys(map(_singular, kept)))


def _singular(word: str) -> str:
    return next((pattern.sub(ending, word) for pattern, ending in ENDINGS if pattern.search(word)), word)


def score_threads(posts: Sequence[Item], labels: dict[str, list[str]]) -> dict[str, float]:
    """`words_f1`: the first ten words against the words of the tags. `title_r`: the title's words among those ten."""
    f1, recall = [], []
    for post in posts:
        found = scored_words(labels.get(post["id"], []))[:TOP]
        if truth := scored_words(post["tags"]):
            f1.append(f1_at(TOP, found, truth))
        if title := scored_words([post["title"]]):
            recall.append(sum(word in found for word in title) / len(title))
    return {name: fmean(figures) for name, figures in (("words_f1", f1), ("title_r", recall)) if figures}
