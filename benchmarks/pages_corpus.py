"""A made-up blog of any size, the same on every run. Words and tags follow Zipf's law."""

import csv
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate, product
from pathlib import Path
from typing import Any

from pythainlp.corpus import thai_words

from benchmarks.scoring import write_lines

CHILDREN = 6
AUTHORS = 20
FIRST_DAY = datetime(2006, 1, 1, tzinfo=UTC)
YEARS = timedelta(days=19 * 365)


def _made_up_words(count: int, syllables: int) -> list[str]:
    sounds = ["".join(pair) for pair in product("bdfgklmnprtvz", "aiou")]
    return random.Random(syllables).sample(["".join(word) for word in product(sounds, repeat=syllables)], count)


# Commonest first. The first of each is in nearly every post of its language.
ENGLISH = _made_up_words(2000, 2) + _made_up_words(30_000, 3)
THAI = random.Random(0).sample(sorted(word for word in thai_words() if 3 < len(word) < 9 and " " not in word), 5000)


def label(concept: int) -> str:
    """Concept 0 is the root, and concept n lies under (n - 1) // CHILDREN. Labels are words that posts also use."""
    return f"{ENGLISH[100 + concept]} {ENGLISH[concept % 90]}" if concept % 3 == 2 else ENGLISH[100 + concept]


def slug(concept: int) -> str:
    return label(concept).replace(" ", "-")


def _zipf(count: int) -> list[float]:
    return list(accumulate(1 / rank for rank in range(1, count + 1)))


def write_concepts(path: Path, count: int) -> None:
    chance = random.Random(1)
    with path.open("w", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(["uri", "label@en", "parents", "synonyms@en"])
        for concept in range(count):
            parents = {(concept - 1) // CHILDREN} if concept else set()
            if concept > 50 and chance.random() < 0.1:
                parents.add(chance.randrange(min(parents)))
            uris = "|".join(f"urn:bench:{parent}" for parent in sorted(parents))
            table.writerow([f"urn:bench:{concept}", label(concept), uris, ENGLISH[-1 - concept]])


def posts(count: int, concepts: int) -> Iterator[dict[str, Any]]:
    """Posts of about 400 words with 1 to 7 tags. One in ten is Thai, one in twenty a video, one in fifty a draft."""
    chance = random.Random(2)
    tags = chance.sample(range(1, concepts), concepts - 1)
    tag_weights, english, thai = _zipf(len(tags)), _zipf(len(ENGLISH)), _zipf(len(THAI))
    for number in range(count):
        vocabulary, weights, space = (THAI, thai, "") if number % 10 == 3 else (ENGLISH, english, " ")
        lengths = [6, *(chance.randint(30, 100) for _ in range(chance.randint(3, 9)))]
        title, *paragraphs = (space.join(chance.choices(vocabulary, cum_weights=weights, k=size)) for size in lengths)
        carried = set(chance.choices(tags, cum_weights=tag_weights, k=chance.randint(1, 7)))
        yield {
            "id": f"post-{number}",
            "slug": f"post-{number}",
            "title": title.capitalize(),
            "text": "\n\n".join(f"{paragraph.capitalize()}." for paragraph in paragraphs),
            "date": (FIRST_DAY + YEARS * (number / count)).isoformat(),
            "author": f"author{number % AUTHORS}",
            "kind": "video" if number % 20 == 7 else "article",
            "status": "draft" if number % 50 == 49 else "published",
            "tags": [label(concept) for concept in sorted(carried)],
        }


def write_posts(path: Path, count: int, concepts: int) -> None:
    write_lines(path, posts(count, concepts))
