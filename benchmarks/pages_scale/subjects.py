"""What the requests ask about, drawn at random from the made-up blog."""

import random

from benchmarks.pages_corpus import AUTHORS, ENGLISH, FIRST_DAY, YEARS, slug

POSTS, CONCEPTS = 100_000, 10_000
ROOT = slug(0)
POPULAR = "post-0"  # it has a tenth of the comments, and the first author wrote it
REGIONS = ("north", "south", "early")
chance = random.Random(0)


def concept(top: int = CONCEPTS) -> int:
    """Each level of the hierarchy is about as likely as any other."""
    return int(top ** chance.random()) - 1


def tag() -> str:
    return slug(concept())


def large_tags(count: int) -> list[str]:
    """Each has from 20,000 posts to all of them."""
    return chance.sample([*REGIONS, *map(slug, range(7))], count)


def place() -> str:
    """In a list of posts. A quarter are the first page's, and a quarter about the last's."""
    depth = chance.choice([2, 0.002, chance.random(), chance.random()])
    return f"{int((FIRST_DAY + YEARS * depth).timestamp() * 1e6)}_1"


def word() -> str:
    return ENGLISH[concept(len(ENGLISH))]


def author() -> str:
    return f"author{chance.randrange(AUTHORS)}"


def year() -> int:
    return FIRST_DAY.year + chance.randrange(18)
