"""Import speed beside plain rdflib, and the editor's speed with 50,000 concepts.

python -m benchmarks.ontology [--concepts N]    It uses a fresh site: SQLite, or the empty database in DATABASE_URL.
"""

import argparse
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import django

PLAIN_RDFLIB = "import gzip, sys, rdflib; rdflib.Graph().parse(data=gzip.open(sys.argv[1]).read(), format='turtle')"
BASE = "/studio/ontology/"


def child_seconds(*arguments: Any) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return used() - before


def timed(title: str, step: Callable[[], Any], repeats: int = 1) -> None:
    """CPU time is this process's alone, so on PostgreSQL read the wall time."""
    times = []
    for _ in range(repeats):
        cpu, wall = time.process_time(), time.perf_counter()
        result = step()
        times.append((time.process_time() - cpu, time.perf_counter() - wall))
        if getattr(result, "status_code", 200) != 200:
            sys.exit(f"{title}: {result.status_code} {result.content[:300]!r}")
    cpus, walls = zip(*times, strict=True)
    cpu, worst, wall = (1000 * value for value in (statistics.median(cpus), max(cpus), statistics.median(walls)))
    print(f"{title:42} CPU {cpu:8.1f} ms, worst {worst:8.1f}; wall {wall:8.1f}")


def made_up_vocabulary(path: Path, size: int) -> list[str]:
    """Three labels each; about six levels; one in five has two parents; the first has a tenth of all as children."""
    chance = random.Random(1)
    words = ["".join(chance.choice("bcdfghklmnprstvz") + chance.choice("aeiou") for _ in range(3)) for _ in range(9000)]
    with path.open("w") as file:
        file.write("@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .\n")
        for number in range(size):
            name, other, synonym = (" ".join(chance.sample(words, 2)) for _ in range(3))
            parents = {
                0 if number % 10 == 0 else number // 7,
                *([chance.randrange(number // 7)] if number % 5 == 1 and number > 20 else []),
            }
            links = "".join(f"; s:broader :c{parent} " for parent in parents if number >= 20)
            file.write(
                f':c{number} a s:Concept ; s:prefLabel "{name}"@en, "{other}"@fr ; s:altLabel "{synonym}"@en {links}.\n'
            )
    return words


def editor_speed(folder: Path, size: int) -> None:
    from django.test import Client

    from common.models import User
    from ontology_admin.changes.undo import undo
    from ontology_admin.exporting import export_ontology
    from ontology_admin.importing import import_file
    from ontology_admin.models import Change, Concept

    words, chance = made_up_vocabulary(path := folder / "large.ttl", size), random.Random(2)
    timed(f"import {size:,} concepts", lambda: import_file(path))
    timed("import them again", lambda: import_file(path))
    imported = Change.objects.listed()[0]
    client = Client(SERVER_NAME="localhost", headers={"Accept": "application/json"})
    client.force_login(User.objects.create(username="editor", role="editor"))
    widest = Concept.objects.get(uri="http://example.org/c0").pk
    inner, leaves = (
        list(Concept.objects.filter(pk__gte=widest).order_by("pk").values_list("pk", flat=True)[part])
        for part in (slice(size // 8), slice(size // 2, None))
    )

    def search(part: slice) -> Any:
        return client.get(f"{BASE}search/", {"q": chance.choice(words)[part]})

    def act(action: str) -> Any:
        return client.post(f"{BASE}do/{action}/", {"concepts": leaves.pop(), "target": chance.choice(inner)})

    client.get(f"{BASE}{widest}/")
    timed("open the top level", lambda: client.get(f"{BASE}level/"), 20)
    timed("open a node", lambda: client.get(f"{BASE}level/", {"parent": chance.choice(inner)}), 50)
    timed(f"open a node with {size // 10:,} children", lambda: client.get(f"{BASE}level/", {"parent": widest}), 20)
    timed("show a concept's panel", lambda: client.get(f"{BASE}{chance.choice(inner)}/?panel"), 50)
    timed("redraw the tree and panel", lambda: client.get(f"{BASE}{chance.choice(leaves)}/"), 20)
    for title, part in (("one letter", slice(1)), ("a word", slice(None)), ("inside a word", slice(1, None))):
        timed(f"search: {title}", partial(search, part), 30)
    timed("search: no match", lambda: client.get(f"{BASE}search/", {"q": "xyxy"}), 10)
    timed("API: search", lambda: client.get("/api/v1/concepts/", {"search": chance.choice(words)}), 20)
    timed("API: 100 concepts", lambda: client.get("/api/v1/concepts/", {"limit": 100}), 10)
    for title, action in (("move a leaf", "move"), ("merge a leaf", "merge")):
        timed(
            title,
            partial(act, action),
            30,
        )
    later = list(Change.objects.listed().filter(pk__gt=imported.pk).values_list("pk", flat=True))
    timed("undo one of those", lambda: client.post(f"{BASE}history/{later.pop(0)}/"), len(later))
    timed("all health checks", lambda: client.get("/api/v1/ontology/health/"))
    for title in ("SPARQL: first query", "SPARQL: later queries"):
        timed(title, lambda: client.get("/api/v1/sparql/", {"query": "SELECT * { ?c skos:broader ?p } LIMIT 100"}))
    for extension in ("ttl", "jsonld", "csv"):
        timed(f"export .{extension}", partial(export_ontology, extension))
    timed("undo the import", lambda: undo(imported.pk, None))
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--concepts", type=int, default=50_000)
    size = parser.parse_args().concepts
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"TAGVINE_DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "blogsite.settings"}
        child_seconds("-m", "blogsite", "migrate")
        if data := os.environ.get("TAGVINE_TEST_DATA"):
            stw = Path(data, "data/vocabularies/stw.ttl.gz")
            theirs, ours = (
                child_seconds("-c", PLAIN_RDFLIB, stw),
                child_seconds("-m", "blogsite", "import_ontology", stw),
            )
            print(f"STW: rdflib parses it in {theirs:.2f} CPU-s; import_ontology takes {ours:.2f}")
        django.setup()
        editor_speed(Path(folder), size)


if __name__ == "__main__":
    main()
