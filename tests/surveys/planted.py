"""The sample's planted survey as columns, features and files, with a small taxonomy of its words."""

import csv

import numpy as np

from common.language.normalise import fold
from surveys.engine.columns import Column
from surveys.engine.features import features_of
from surveys.engine.kinds import CLUSTERED_KINDS, answer_text
from surveys.engine.matching import Meanings
from surveys.engine.taxonomy import Labels, Ontology
from surveys.sample import QUESTIONS, VISITORS, sample_answers


def meanings_of(parents, synonyms=(), choices=None):
    """Meanings from a mapping of each label to its parents' labels."""
    ids = {name: number for number, name in enumerate(parents)}
    labels = [*zip(ids, ids, strict=True), *synonyms]
    ontology = Ontology(
        {number: name for name, number in ids.items()},
        {ids[name]: [ids[parent] for parent in above] for name, above in parents.items()},
        {Labels([fold(label) for _name, label in labels], [ids[name] for name, _label in labels]): ()},
    )
    return Meanings(ontology, {word: ids.get(name) for word, name in (choices or {}).items()})


def planted_meanings():
    parents = {"trip": [], "lodging": []}
    for number, visitor in enumerate(VISITORS):
        for top, words in (("trip", visitor.reasons), ("lodging", visitor.lodging)):
            parents[f"{top} {number}"] = [top]
            parents.update({word: [f"{top} {number}"] for word in words.split(", ")})
    return meanings_of(parents)


def planted(respondents, seed=0, meanings=None):
    """Features, and each respondent's true kind."""
    truth, rows = zip(*sample_answers(respondents, seed), strict=True)
    answers = zip(*rows, strict=True)
    columns = [
        Column.of(title, own, kind, options) for (title, kind, options), own in zip(QUESTIONS, answers, strict=True)
    ]
    return [f for column in columns if column.kind in CLUSTERED_KINDS for f in features_of(column, meanings)], np.array(
        truth
    )


def planted_rows(respondents, seed=0):
    rows = [[title for title, _, _ in QUESTIONS]]
    return rows + [list(map(answer_text, answers)) for _, answers in sample_answers(respondents, seed)]


def save(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as stream:
        csv.writer(stream, **dialect).writerows(rows)
    return path
