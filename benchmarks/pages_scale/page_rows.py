"""The addresses of readers' pages, a row of the table for each kind."""

from collections.abc import Callable
from urllib.parse import quote, urlsplit

from django.urls import resolve

from benchmarks.pages_corpus import ENGLISH, THAI, label
from benchmarks.pages_scale.subjects import (
    POPULAR,
    POSTS,
    ROOT,
    author,
    chance,
    concept,
    large_tags,
    place,
    tag,
    word,
    year,
)
from comments.models import Comment
from posts.reading import urls as reading
from posts.search import urls as searching

NO_PAGES = {"language", None, "api"}  # the names of two redirects, and of the search API


def depth() -> str:
    return f"{chance.choice(['before', 'before', 'after'])}={place()}"


def kind() -> str:
    return f"kind={chance.choice(['', 'article', 'video'])}"


def combined(first: str, *others: str, ending: str = "") -> str:
    return f"/tags/{first}/{ending}?{''.join(f'tag={other}&' for other in others)}{kind()}&{depth()}"


def apart() -> list[str]:
    return chance.sample(["north", "south"], 2)


def comment(is_reply: bool) -> int:
    under = Comment.objects.approved().filter(post__slug=POPULAR, root__isnull=not is_reply)
    return chance.choice(under.values_list("pk", flat=True))


def search(query: str, more: str = "") -> str:
    return f"/search/?q={quote(query)}{more}"


PAGES: dict[str, Callable[[], str]] = {
    "Home": lambda: f"/?{kind()}&{depth()}",
    "Videos": lambda: f"/videos/?{depth()}",
    "Post": lambda: f"/posts/post-{chance.randrange(1, POSTS // 2) * 2}/",
    "Video": lambda: f"/posts/post-{chance.randrange(POSTS // 20) * 20 + 7}/",
    "Standalone page": lambda: f"/pages/page-{chance.randrange(20)}/",
    "Post with 20,000 comments": lambda: f"/posts/{POPULAR}/?comments={chance.choice(['', comment(False)])}",
    "Thread of 5,000 replies": lambda: f"/posts/{POPULAR}/?thread={comment(True)}",
    "Author": lambda: f"/authors/{author()}/?{kind()}&{depth()}",
    "Author and tag": lambda: f"/authors/{author()}/?tag={chance.choice([tag(), *apart()])}&{kind()}&{depth()}",
    "Tag tree": lambda: f"/tags/?page={chance.choice([1, 1, 2])}",
    "Root concept": lambda: combined(ROOT),
    "Any tag": lambda: combined(tag()),
    "Large tag": lambda: combined(*large_tags(1)),
    "Any two tags": lambda: combined(tag(), tag()),
    "Any three tags": lambda: combined(tag(), tag(), tag()),
    "Large tag and any tag": lambda: combined(*large_tags(1), tag()),
    "Two to six large tags": lambda: combined(*large_tags(chance.randint(2, 6))),
    "Two large tags that share 3 posts": lambda: combined(*apart()),
    "The same, and a third large tag": lambda: combined(*apart(), *large_tags(1)),
    "Archive": lambda: "/archive/",
    "Year": lambda: f"/archive/{year()}/?tag={chance.choice(['', tag()])}&{kind()}&{depth()}",
    "Month": lambda: f"/archive/{year()}/{chance.randint(1, 12)}/?tag={chance.choice(['', tag()])}&{kind()}",
    "Feed": lambda: f"/feed/?{kind()}",
    "Feed of an author": lambda: f"/authors/{author()}/feed/?{kind()}",
    "Feed of tags": lambda: combined(*chance.choice([[tag()], [tag(), tag()], apart()]), ending="feed/"),
    "Sitemap": lambda: "/sitemap.xml",
    "Sitemap part": lambda: f"/sitemap-{concept(51) + 1}.xml",
    "robots.txt": lambda: "/robots.txt",
}
SEARCHES: dict[str, Callable[[], str]] = {
    "Search, commonest word": lambda: search(ENGLISH[0], f"&page={chance.randint(1, 25)}"),
    "Search, 1 to 4 words": lambda: search(" ".join(word() for _ in range(chance.randint(1, 4)))),
    "Search, Thai": lambda: search("".join(THAI[concept(len(THAI))] for _ in range(chance.randint(1, 2)))),
    "Search, phrase": lambda: search(f'"{word()} {word()}"'),
    "Search, root concept": lambda: search(label(0)),
    "Search, concept and word": lambda: search(f"{label(concept())} {word()}"),
    "Search, two concepts": lambda: search(f"{label(concept())} {label(concept())}"),
    "Search, two large concepts that share 3 posts": lambda: search(" ".join(apart())),
    "Search, word and facet": lambda: search(word(), f"&tag={tag()}&{kind()}"),
    "Search, word and those two as facets": lambda: search(word(), "&tag=north&tag=south"),
    "Search, articles or videos": lambda: search(word(), f"&{kind()}"),
}


def pages_left_out() -> set[str | None]:
    asked = {resolve(urlsplit(path()).path).url_name for path in (PAGES | SEARCHES).values()}
    return {pattern.name for pattern in (*reading.urlpatterns, *searching.urlpatterns)} - asked - NO_PAGES
