"""The API's lists and their filters, as its schema names them."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from benchmarks.pages_corpus import AUTHORS, label
from benchmarks.pages_scale.subjects import POPULAR, POSTS, author, chance, concept, large_tags, place, tag, word, year
from blogsite.schema import Generator
from comments.models import Comment
from ontology_admin.models import Concept
from posts.models import Post
from surveys.models import Survey
from tagging.models import CatalogueRun

API = "/api/v1/"
PAGING = {"cursor", "offset", "page", "limit"}
LARGE_PAGE = 100


def any_concept() -> int:
    return Concept.objects.get(uri=f"urn:bench:{concept()}").pk


def any_post() -> int:
    """One of the first author's."""
    return Post.objects.get(slug=chance.choice([POPULAR, f"post-{chance.randrange(0, POSTS, AUTHORS)}"])).pk


def first(model: Any) -> Callable[[], int]:
    """The first survey is the largest, and the first comment has the longest thread."""
    return cache(lambda: model.objects.earliest("pk").pk)


def any_run() -> int:
    return chance.choice(CatalogueRun.objects.values_list("pk", flat=True))


# By a parameter's name, or by a list and the name. Enumerations and booleans need no entry.
VALUES: dict[str, Callable[[], object]] = {
    "ancestor": any_concept,
    "author": author,
    "concept": any_concept,
    "parent": any_concept,
    "post": any_post,
    "post_id": any_post,
    "q": lambda: chance.choice([word(), word(), "absent"]),
    "root": lambda: first(Comment)() + chance.choice([0, 6000]),
    "run": any_run,
    "search": lambda: label(concept())[chance.randrange(2) : chance.randint(2, 6)],
    "since": lambda: f"{year()}-01-01",
    "survey": first(Survey),
    "tag": lambda: chance.choice([[tag()], [tag(), tag()], large_tags(1), large_tags(3), ["north", "south"]]),
    "until": lambda: f"{year()}-12-31",
    "uri": lambda: f"urn:bench:{concept()}",
    "comments/{id}/reports/ id": first(Comment),
    "jobs/ name": lambda: chance.choice(["tagging.tag", "comments.mine", "video.prepare"]),
    "jobs/ queue": lambda: chance.choice(["quick", "slow", "video"]),
    "tagging/runs/{id}/changes/ id": any_run,
}


@dataclass(frozen=True)
class ApiList:
    path: str
    parameters: dict[str, dict[str, Any]]

    @property
    def filters(self) -> list[str]:
        return [name for name, each in self.parameters.items() if name not in PAGING and not each.get("required")]

    def choices(self, name: str) -> list[str]:
        schema = self.parameters[name]["schema"]
        return ["true", "false"] if schema["type"] == "boolean" else schema.get("enum", [])

    def value(self, name: str) -> object:
        if choices := self.choices(name):
            return chance.choice(choices)
        return (VALUES.get(f"{self.path} {name}") or VALUES[name])()

    def address(self, filters: list[str], **fixed: str) -> str:
        """Half the requests ask for a page of the usual size, and half for 100."""
        required = [name for name, each in self.parameters.items() if each.get("required")]
        values = {name: self.value(name) for name in required + filters} | fixed
        query = {name: value for name, value in values.items() if self.parameters[name]["in"] == "query"}
        if "limit" in self.parameters and chance.random() < 0.5:
            query["limit"] = LARGE_PAGE
        return f"{API}{self.path.format(**values)}?{urlencode(query, doseq=True)}"

    def deep(self, address: str, read: Callable[[str], Any]) -> str:
        """The list's last page, or for posts any."""
        if self.path == "posts/":
            return f"{address}&cursor={place()}"
        if "cursor" in self.parameters:
            previous = read(f"{address}&{_cursor('r=1')}")["previous"]  # the list from its other end
            turned = previous and b64decode(parse_qs(urlsplit(previous).query)["cursor"][0]).decode()
            return f"{address}&{_cursor(turned.replace('r=1', 'r=0'))}" if turned else address
        if not PAGING & self.parameters.keys() or not (page := read(address))["next"]:
            return address
        pages = (page["count"] - 1) // (size := len(page["results"]))
        return f"{address}&offset={pages * size}" if "offset" in self.parameters else f"{address}&page={pages + 1}"

    def rows(self) -> Iterator[tuple[str, Callable[[], str]]]:
        yield self.path, lambda: self.address([])
        for name in self.parameters:
            for choice in self.choices(name):
                yield f"{self.path}?{name}={choice}", partial(self.address, [], **{name: choice})
            if name in self.filters and not self.choices(name):
                yield f"{self.path}?{name}", partial(self.address, [name])
        if len(plain := [name for name in self.filters if name != "q"]) > 1:
            yield f"{self.path} with several", lambda: self.address(chance.sample(plain, chance.randint(2, len(plain))))


def _cursor(text: str) -> str:
    return urlencode({"cursor": b64encode(text.encode())})


def api_lists() -> Iterator[ApiList]:
    """Every GET that answers with an array, or with an object of `results`."""
    schema = Generator().get_schema()
    for path, operations in schema["paths"].items():
        operation = operations.get("get", {})
        answer = operation.get("responses", {}).get("200", {}).get("content", {}).get("application/json", {})
        shape = answer.get("schema", {})
        shape = schema["components"]["schemas"].get(shape.get("$ref", "").rpartition("/")[2], shape)
        if shape.get("type") == "array" or ("results" in shape.get("properties", {}) and path != f"{API}sparql/"):
            yield ApiList(path.removeprefix(API), {each["name"]: each for each in operation.get("parameters", [])})
