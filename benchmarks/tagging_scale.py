"""The cost of tagging on a large site, made up from the English sets' paragraphs. It measures no quality.

python -m benchmarks.tagging_scale [--posts 50000] [--concepts 6000]
"""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import accumulate, pairwise
from pathlib import Path

from benchmarks.scoring import Item, read_lines, write_lines
from benchmarks.tagging_data import folder_of
from benchmarks.tagging_site import ScratchSite
from common.language.words import tokens

WORDS_PER_POST = 500
QUERIES = 200
DOMAINS = 8


def _labels(passages: list[str], count: int, chance: random.Random) -> list[str]:
    """Words and pairs of words that the text really uses, so that matching has work to do."""
    uses: Counter[str] = Counter()
    for passage in passages:
        words = [token.word if token.word.isalpha() and not token.stop else "" for token in tokens(passage)]
        uses.update(filter(None, words))
        uses.update(f"{first} {second}" for first, second in pairwise(words) if first and second)
    return chance.sample([label for label, _ in uses.most_common(6 * count)], count)


def _vocabulary(labels: list[str]) -> Iterator[str]:
    yield "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
    for number, label in enumerate(labels):
        parent = f"; skos:broader <urn:tag:{number // 8 - 1}>" if number >= 8 else ""
        yield f'<urn:tag:{number}> a skos:Concept; skos:prefLabel "{label}"@en{parent} .\n'


def _posts(passages: list[str], concepts: int, count: int, chance: random.Random) -> Iterator[Item]:
    popularity = list(accumulate(1 / (rank + 10) for rank in range(concepts)))
    for number in range(count):
        at, text = chance.randrange(len(passages)), [f"name{chance.randrange(10 * count)}" for _ in range(5)]
        domain = f"section {at * DOMAINS // len(passages)}"
        while len(text) < WORDS_PER_POST:
            at = (at + chance.randrange(1, 200)) % len(passages)
            text += passages[at].split()
        yield {
            "id": str(number),
            "title": " ".join(text[5:13])[:200],
            "text": " ".join(text[:WORDS_PER_POST]),
            "date": str(date(2000, 1, 1) + timedelta(number * 9000 // count)),
            "domain": domain,
            "tags": [f"urn:tag:{tag}" for tag in chance.choices(range(concepts), cum_weights=popularity, k=4)],
        }


def measure(work: Path, posts: int, concepts: int) -> str:
    chance = random.Random(0)
    texts = (post for name in ("18f", "digitalgov", "ehri") for post in read_lines(folder_of(name) / "train.jsonl.gz"))
    passages = [passage for post in texts for passage in post["text"].splitlines() if passage.strip()]
    (work / "large.ttl").write_text("".join(_vocabulary(_labels(passages, concepts, chance))), encoding="utf-8")
    for name, count in (("large", posts), ("queries", QUERIES)):
        write_lines(work / f"{name}.jsonl", _posts(passages, concepts, count, chance))
    site = ScratchSite({"TAGVINE_DATA_DIR": str(work / "large")})
    site.manage("migrate")
    site.manage("import_ontology", work / "large.ttl")
    site.manage("import_posts", work / "large.jsonl")
    first, again = site.timed("train_tagger"), site.timed("train_tagger")
    single = site.timed("singly", work / "queries.jsonl")
    return (
        f"{posts:,} posts and {concepts:,} concepts: the first training, which encodes the posts, takes"
        f" {first['seconds']:.0f} CPU-s; a retraining {again['seconds']:.0f} CPU-s and {again['megabytes']:.0f} MB;"
        f" one post's suggestions {1000 * single['seconds'] / QUERIES:.0f} ms, in {single['megabytes']:.0f} MB."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=50_000)
    parser.add_argument("--concepts", type=int, default=6_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        print(measure(Path(work), options.posts, options.concepts))


if __name__ == "__main__":
    main()
