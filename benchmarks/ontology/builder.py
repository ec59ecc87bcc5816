"""How often the builder proposes a concept's true parent, beside a baseline of label overlap.

python -m benchmarks.ontology.builder          measure on EHRI, which the weights have never seen
python -m benchmarks.ontology.builder --fit    fit the weights in `placing.SIGNALS` on other vocabularies
"""

import argparse
import os
import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.scoring import read_lines
from common.language import encoder
from common.language.wordnet import WordNet, get_wordnet
from common.language.words import stems
from ontology_admin.engine import SURE
from ontology_admin.engine.hierarchy import closure
from ontology_admin.engine.placing import FITTED, SIGNALS, Encode, Node, Placer, Vector
from ontology_admin.engine.reading import read_vocabulary

FITTED_ON = ("iab-content-3.1.tsv", "iptc-mediatopic.ttl.gz", "mekong-th-en-narrower-only.ttl", "physh.jsonld.gz")
FOLDS = 5


@cache
def _vector(text: str) -> Vector:
    model = encoder.load()
    if model is None:
        sys.exit("The sentence encoder is missing. Run scripts/setup.")
    return model.encode([text])[0]


def encode(texts: Sequence[str]) -> Vector:
    return np.array([_vector(text) for text in texts])


def read_nodes(vocabulary: Path, posts: Path | None = None) -> list[Node]:
    records = read_vocabulary(vocabulary).records
    position = {uri: index for index, uri in enumerate(records)}
    uses = defaultdict(list)
    for number, post in enumerate(read_lines(posts) if posts else ()):
        for tag in post["tags"]:
            uses[tag].append(number)
    return [Node(r.name, [position[p] for p in r.parents if p in position], uses[uri]) for uri, r in records.items()]


def without_parents(nodes: list[Node], hidden: set[int]) -> list[Node]:
    return [replace(node, parents=[]) if index in hidden else node for index, node in enumerate(nodes)]


def label_overlap(nodes: list[Node], index: int) -> list[int]:
    """The three names with the greatest Jaccard overlap of stems; ties go to the concept with most children."""
    children = np.bincount([parent for node in nodes for parent in node.parents], minlength=len(nodes))
    own = set(stems(nodes[index].name))
    overlap = [len(own & set(stems(node.name))) / max(len(own | set(stems(node.name))), 1) for node in nodes]
    return sorted(set(range(len(nodes))) - {index}, key=lambda other: (-overlap[other], -children[other]))[:3]


def measure(data: Path) -> None:
    nodes = read_nodes(data / "articles/ehri/vocabulary.ttl", data / "articles/ehri/train.jsonl.gz")
    placed = [index for index, node in enumerate(nodes) if node.parents]
    random.Random(1).shuffle(placed)
    print(f"EHRI: {len(nodes)} concepts, {len(placed)} with a parent. True parent first / among three:")
    settings: dict[str, tuple[Encode | None, WordNet | None]] = {"no encoder": (None, None), "default": (encode, None)}
    if wordnet := get_wordnet():
        settings["with WordNet"] = (encode, wordnet)
    for title, folds in (("a fifth hidden", [placed[n::FOLDS] for n in range(FOLDS)]), ("all hidden", [placed])):
        answers: dict[str, dict[int, list[int]]] = defaultdict(dict)
        for fold in folds:
            rest = without_parents(nodes, set(fold))
            answers["label overlap"] |= {index: label_overlap(rest, index) for index in fold}
            for name, tools in settings.items():
                placer = Placer(rest, *tools)
                answers[name] |= {index: [proposal.parent for proposal in placer.propose(index)] for index in fold}
        for name, found in answers.items():
            first, three = (np.mean([bool(set(found[i][:k]) & set(nodes[i].parents)) for i in placed]) for k in (1, 3))
            print(f"  {title:15} {name:14} {first:.3f} / {three:.3f}")
    measure_accepting("EHRI", nodes)


def accept_likely(site: list[Node], encode: Encode | None) -> dict[int, int]:
    """Press "Accept the likely ones" once. Returns each concept that it placed, with its parent."""
    placer, accepted = Placer(site, encode), {}
    best = [(i, found) for i, node in enumerate(site) if not node.parents for found in placer.propose(i, 1)]
    for index, proposal in sorted(best, key=lambda pair: -pair[1].score):
        above = proposal.parent
        while above != index and site[above].parents:
            above = site[above].parents[0]
        if proposal.score >= SURE and above != index:
            site[index].parents, accepted[index] = [proposal.parent], proposal.parent
    return accepted


def measure_accepting(title: str, nodes: list[Node]) -> None:
    truth, site = (
        closure(dict(enumerate(node.parents for node in nodes))),
        without_parents(nodes, set(range(len(nodes)))),
    )
    presses = [accept_likely(site, encode) for _ in range(4)]
    counts = (f"{sum(parent in truth[index] for index, parent in found.items())}/{len(found)}" for found in presses)
    print(f"{title}, from flat: under a true ancestor / accepted, at each press: {', '.join(counts)}")


def sample_of(nodes: list[Node], size: int, chance: random.Random) -> list[Node]:
    """Like a site's tags: many lack their true parent, and so hang from a higher ancestor or from none."""
    kept = {old: new for new, old in enumerate(chance.sample(range(len(nodes)), min(size, len(nodes))))}

    def nearest(old: int) -> set[int]:
        return {
            found for parent in nodes[old].parents for found in ({kept[parent]} if parent in kept else nearest(parent))
        }

    return [Node(nodes[old].name, sorted(nearest(old))) for old in kept]


def sites(nodes: list[Node], encode: Encode | None, chance: random.Random) -> Iterator[tuple[list[Node], list[Node]]]:
    """The truth, beside a site on its way there: mostly placed, flat, or grown from flat by accepting proposals."""
    yield nodes, without_parents(nodes, set(chance.sample(range(len(nodes)), len(nodes) // 5)))
    for size in (150, 450):
        truth = sample_of(nodes, size, chance)
        yield truth, without_parents(truth, set(chance.sample(range(size), size // 3)))
        site = without_parents(truth, set(range(size)))
        for _ in range(2):
            yield truth, site
            accept_likely(site, encode), accept_likely(site, encode)


def fit(data: Path, encode: Encode | None) -> None:
    """Softmax regression. As the present weights grow some of the sites, run it until they settle."""
    chance, cases = random.Random(1), []
    for name in FITTED_ON:
        for truth, site in sites(read_nodes(data / "vocabularies" / name), encode, chance):
            placer = Placer(site, encode, chance.choice([None, get_wordnet()]))
            orphans = [index for index, node in enumerate(site) if not node.parents]
            for index in chance.sample(orphans, min(len(orphans), 100)):
                allowed = placer.allowed(index)
                rows = np.vstack([placer.signals(index)[allowed, :FITTED], np.zeros(FITTED, np.float32)])
                true = np.isin(np.flatnonzero(allowed), truth[index].parents)
                cases.append((rows, np.append(true, not true.any())))

    def loss(weights: Vector) -> tuple[float, Vector]:
        total, gradient = 0.05 * weights @ weights, 0.1 * weights
        for rows, true in cases:
            logits = rows @ weights.astype(np.float32)
            everything, right = np.logaddexp.reduce(logits), np.logaddexp.reduce(logits[true])
            total += everything - right
            gradient += np.exp(logits - everything) @ rows - np.exp(logits[true] - right) @ rows[true]
        return float(total), gradient

    weights = minimize(loss, np.zeros(FITTED), jac=True, method="L-BFGS-B", options={"maxiter": 80}).x
    print({name: round(float(weight), 2) for name, weight in zip(SIGNALS, weights, strict=False)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    if not (folder := os.environ.get("TAGVINE_TEST_DATA")):
        sys.exit("Set TAGVINE_TEST_DATA to the folder of test data.")
    if parser.parse_args().fit:
        fit(Path(folder) / "data", encode)
        fit(Path(folder) / "data", None)
    else:
        measure(Path(folder) / "data")
