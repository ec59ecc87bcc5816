"""Annif on one article set. It runs in a Python of its own, which needs nothing of Tagvine's.

python -m benchmarks.tagging_annif SET_FOLDER OUTPUT.json
"""

import json
import logging
import sys
import tempfile
import time
from configparser import ConfigParser
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmarks.scoring import Item, read_lines

REQUIREMENTS = ("annif[omikuji,yake]==1.5.0", "pythainlp")
MEMBERS = ("mllm", "omikuji", "tfidf")


class Peer:
    def __init__(self, folder: Path, work: Path) -> None:
        from annif.registry import AnnifRegistry
        from annif.vocab import VocabFileSKOS

        self.thai = folder.name.endswith("-th")
        self._write_projects(work / "projects.cfg")
        self._write_vocabulary(folder / "vocabulary.ttl", work / "tags.ttl")
        self.registry = AnnifRegistry(str(work / "projects.cfg"), str(work), False)
        self.registry.get_vocab("tags").load_vocabulary(VocabFileSKOS(str(work / "tags.ttl")))
        self.subjects = self.registry.get_project("ensemble").subjects

    def _write_projects(self, path: Path) -> None:
        language, analyzer = ("th", "simple") if self.thai else ("en", "snowball(english)")
        projects = ConfigParser({"language": language, "analyzer": analyzer, "vocab": "tags", "limit": "100"})
        projects.read_dict({name: {"name": name, "backend": name} for name in (*MEMBERS, "ensemble", "yake")})
        projects["ensemble"]["sources"] = ",".join(MEMBERS)
        with path.open("w") as file:
            projects.write(file)

    def _write_vocabulary(self, source: Path, target: Path) -> None:
        from rdflib import SKOS, Graph, Literal

        cut = Graph()
        for subject, predicate, value in Graph().parse(source):
            if predicate == SKOS.prefLabel and isinstance(value, Literal):
                value = Literal(self._cut(str(value)), lang=value.language)
            cut.add((subject, predicate, value))
        cut.serialize(target)

    def _cut(self, text: str) -> str:
        """Annif has no Thai analyser, so it gets Thai with spaces between the words."""
        if not self.thai:
            return text
        from pythainlp.tokenize import word_tokenize

        return " ".join(word_tokenize(text.replace("\u200b", ""), keep_whitespace=False))

    def _document(self, post: Item, tags: list[str]) -> Any:
        from annif.corpus import Document, SubjectSet

        subjects = SubjectSet(list(map(self.subjects.by_uri, tags)))
        return Document(self._cut(f"{post['title']}\n\n{post['text']}"), subjects)

    def train(self, posts: list[Item]) -> None:
        from annif.corpus import DocumentList

        documents = [self._document(post, post["tags"]) for post in posts]
        for name in MEMBERS:
            self.registry.get_project(name).train(DocumentList(documents), jobs=1)

    def suggest(self, name: str, posts: list[Item]) -> list[Item]:
        project, answers = self.registry.get_project(name), []
        for start in range(0, len(posts), 32):
            batch = posts[start : start + 32]
            for post, hits in zip(batch, project.suggest([self._document(post, []) for post in batch]), strict=True):
                tags = [{"uri": self.subjects[hit.subject_id].uri} for hit in list(hits)[:10]]
                answers.append({"id": post["id"], "tags": tags})
        return answers


def main(folder: Path, output: Path) -> None:
    logging.disable(logging.WARNING)
    train, test = read_lines(folder / "train.jsonl.gz"), read_lines(folder / "test.jsonl.gz")
    with tempfile.TemporaryDirectory() as work:
        peer = Peer(folder, Path(work))
        for name in MEMBERS:  # so that importing a backend is not timed
            peer.registry.get_project(name).backend  # noqa: B018
        start = time.process_time()
        peer.train(train)
        result: Item = {"train_seconds": time.process_time() - start}
        peer.suggest("ensemble", train[:1])
        start = time.process_time()
        result["answers"] = peer.suggest("ensemble", test)
        result["posts_per_second"] = len(test) / (time.process_time() - start)
        if find_spec("yake") and not peer.thai:
            result["untrained_answers"] = peer.suggest("yake", test)
    output.write_text(json.dumps(result))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
