"""Article sets in the engine's terms. A set is a folder with vocabulary.ttl, train.jsonl.gz and test.jsonl.gz."""

import os
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from rdflib import RDF, SKOS, Graph

from benchmarks.scoring import read_lines
from tagging.engine import Concept, Document

SETS = ("18f", "digitalgov", "cooking", "ehri", "neizod-th")


@dataclass
class Site:
    name: str
    concepts: list[Concept]
    posts: list[Document]  # oldest first


def folder_of(name: str) -> Path:
    if not os.environ.get("TAGVINE_TEST_DATA"):
        sys.exit("Set TAGVINE_TEST_DATA to the folder that holds data/articles.")
    return Path(os.environ["TAGVINE_TEST_DATA"]).absolute() / "data" / "articles" / name


def read_site(name: str, part: str = "train") -> Site:
    graph = Graph().parse(folder_of(name) / "vocabulary.ttl")
    nodes = sorted(graph.subjects(RDF.type, SKOS.Concept), key=str)
    ids = {str(node): number for number, node in enumerate(nodes)}
    concepts = [
        Concept(
            ids[str(node)],
            [
                label
                for kind in (SKOS.prefLabel, SKOS.altLabel)
                for label in sorted(map(str, graph.objects(node, kind)))
            ],
            [ids[str(parent)] for parent in graph.objects(node, SKOS.broader) if str(parent) in ids],
        )
        for node in nodes
    ]
    lines = sorted(read_lines(folder_of(name) / f"{part}.jsonl.gz"), key=lambda line: line.get("date", ""))
    posts = [
        Document(
            line["title"],
            line["text"],
            tags={ids[uri] for uri in line["tags"]},
            date=datetime.fromisoformat(line["date"]).replace(tzinfo=UTC) if "date" in line else None,
        )
        for line in lines
    ]
    return Site(name, concepts, posts)
