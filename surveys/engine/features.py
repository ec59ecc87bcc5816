"""Features: the answers in the form that clustering and profiles share."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np
from scipy import sparse

from common.errors import InputError
from surveys.engine.columns import Column, Floats, Ints, answer_key, encode, is_missing, usual_spellings
from surveys.engine.kinds import Kind, answer_text
from surveys.engine.matching import Meanings
from surveys.engine.question_column import Exposure, QuestionColumn
from surveys.engine.reading.choices import as_multiple
from surveys.engine.reading.numbers import parse_numbers

MAX_LEVELS = 1_000
MAX_OPTIONS = 100


class Form(StrEnum):
    NUMBER = "number"
    RANK = "rank"  # an ordered scale of words
    CATEGORY = "category"
    OPTION = "option"  # one box of a multiple choice; level 1 is ticked
    WORD = "word"


@dataclass(frozen=True)
class Feature:
    """Row i has level `codes[i]`, or -1 for a blank. Ordered levels ascend, and have `values`.

    A word level's lineage is its concept and then its ancestors, nearest first, or empty if it matched none.
    `exposure` tells a respondent who was not asked from one who left a blank or chose another option.
    """

    key: str
    form: Form
    codes: Ints
    labels: Sequence[str] = ()
    values: Floats = field(default_factory=lambda: np.empty(0))
    lineages: Sequence[Sequence[int]] = ()
    concept_names: Mapping[int, str] = field(default_factory=dict)
    weight: float = 1.0
    exposure: Exposure | None = None

    @property
    def ordered(self) -> bool:
        return self.form in (Form.NUMBER, Form.RANK)

    @property
    def size(self) -> int:
        return len(self.values) if self.ordered else len(self.labels)

    def counts(self, weights: Floats | None = None) -> Floats:
        return np.bincount(self.codes + 1, weights, minlength=self.size + 1)[1:].astype(float)

    def varies(self) -> bool:
        return bool(np.count_nonzero(self.counts()) > 1)

    def take(self, rows: Ints) -> Feature:
        return replace(self, codes=self.codes[rows], exposure=self.exposure and self.exposure.take(rows))

    def membership(self) -> tuple[list[int], sparse.csr_array]:
        """The concepts above the levels, and a levels x concepts matrix of which lies under which."""
        columns, concepts = encode(concept for lineage in self.lineages for concept in lineage)
        starts = np.cumsum([0, *map(len, self.lineages)])
        return concepts, sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(self.size, len(concepts)))

    def overlap(self) -> Floats:
        """1 - J for each pair of levels: the share of their concepts and ancestors that they have in common."""
        if self.form != Form.WORD:
            return np.eye(self.size)
        _, under = self.membership()
        both = (under @ under.T).toarray()
        sizes = both.diagonal()
        shared: Floats = both / np.maximum(sizes[:, None] + sizes - both, 1)
        np.fill_diagonal(shared, 1)
        return shared


def features_of(column: Column, meanings: Meanings | None = None, weight: float = 1.0) -> list[Feature]:
    """A column's features, leaving out those on which everyone agrees."""
    exposure = column.exposure if isinstance(column, QuestionColumn) else None
    if column.kind == Kind.MULTIPLE:
        features = _options(as_multiple(column), exposure)
    else:
        column = column.map(answer_text) if tuple in set(map(type, column.levels)) else column
        if column.kind == Kind.SCALE and isinstance(column, QuestionColumn):
            features = [_build_scale_feature(column)]
        elif column.kind == Kind.NUMBER or (column.kind == Kind.SCALE and _is_numbered(column)):
            features = [_number(column)]
        elif column.kind == Kind.SCALE:
            features = [_rank(column)]
        else:
            features = [_category(column, meanings if column.kind == Kind.WORD else None)]
    return [replace(feature, weight=weight, exposure=exposure) for feature in features if feature.varies()]


def respondent_weights(column: Column) -> Floats:
    """A blank weighs the average. A zero weighs almost nothing, so that the respondent still gets a segment."""
    weights = parse_numbers(list(map(answer_text, column.levels))).values[column.codes]
    if (weights < 0).any() or not (weights > 0).any():
        raise InputError(f"“{column.title}” cannot weigh respondents: it needs numbers above 0, and none below.")
    mean = np.nanmean(weights)
    relative: Floats = np.maximum(np.nan_to_num(weights / mean, nan=1), 1e-6)
    return relative


def _is_numbered(column: Column) -> bool:
    return not np.isnan(parse_numbers(column.options).values).any()


def _number(column: Column) -> Feature:
    numbers = parse_numbers(list(map(answer_text, column.levels))).values
    known = ~np.isnan(numbers)
    values = np.unique(numbers[known])
    levels = np.where(known, np.searchsorted(values, numbers), -1).astype(np.int32)
    return Feature(column.key, Form.NUMBER, levels[column.codes], values=values)


def _rank(column: Column) -> Feature:
    """An answer that is not on the scale, such as "Don't know", counts as a blank."""
    places = {answer_key(option): place for place, option in enumerate(column.options)}
    levels = np.array([places.get(answer_key(answer_text(level)), -1) for level in column.levels], np.int32)
    return Feature(column.key, Form.RANK, levels[column.codes], column.options, np.arange(1.0, len(column.options) + 1))


def _build_scale_feature(column: QuestionColumn) -> Feature:
    """Use the stored steps and values, so that no figure depends on how a step is spelled."""
    texts = [step.text for step in column.steps]
    numbers = [step.value for step in column.steps if step.value is not None]
    is_numeric = len(numbers) == len(texts)
    values, step_levels = np.unique(numbers if is_numeric else np.arange(1.0, len(texts) + 1), return_inverse=True)
    level_by_text = dict(zip(texts, step_levels.tolist(), strict=True))
    codes = np.array([level_by_text.get(answer_text(level), -1) for level in column.levels], np.int32)[column.codes]
    return Feature(column.key, Form.NUMBER if is_numeric else Form.RANK, codes, [] if is_numeric else texts, values)


def _build_level_keys(column: Column, texts: Iterable[str]) -> dict[str, str]:
    """Map each text to the key of its level. A stored question's options stay distinct however alike they read."""
    exact = set(column.options) if isinstance(column, QuestionColumn) and column.kind != Kind.WORD else set()
    return {text: f"\0{text}" if text in exact else answer_key(text) for text in texts}


def _category(column: Column, meanings: Meanings | None) -> Feature:
    """Spellings of one answer, and synonyms of one concept, share a level. Past MAX_LEVELS the rarest are blanks."""
    pairs = zip(map(answer_text, column.levels), column.counts().tolist(), strict=True)
    counts = {text: rows for text, rows in pairs if rows and (text in column.options or not is_missing(text))}
    matches = meanings.match(counts) if meanings else {}
    concepts = {word: match.concept for word, match in matches.items() if match.concept is not None}
    keys = _build_level_keys(column, counts)
    meant = {text: concepts.get(key, key) for text, key in keys.items()}
    totals: Counter[int | str] = Counter()
    for text, rows in counts.items():
        totals[meant[text]] += rows
    places = {meaning: place for place, (meaning, _) in enumerate(totals.most_common(MAX_LEVELS))}
    levels = np.array([places.get(meant[level], -1) if level in meant else -1 for level in column.levels], np.int32)
    spellings = _select_spellings(counts, keys)
    if not (meanings and concepts):
        return Feature(column.key, Form.CATEGORY, levels[column.codes], [spellings[str(key)] for key in places])
    lineages = [meanings.taxonomy.upwards(m) if isinstance(m, int) else [] for m in places]
    names = {concept: meanings.taxonomy.name(concept) for lineage in lineages for concept in lineage}
    labels = [names[meaning] if isinstance(meaning, int) else spellings[meaning] for meaning in places]
    return Feature(column.key, Form.WORD, levels[column.codes], labels, lineages=lineages, concept_names=names)


def _select_spellings(counts: dict[str, int], keys: Mapping[str, str]) -> dict[str, str]:
    """Return the most frequent text for each level key, in the order of `counts`."""
    usual = usual_spellings(counts)
    return {keys[text]: usual.get(keys[text], text) for text in counts}


def _options(column: Column, exposure: Exposure | None) -> list[Feature]:
    mentions: Counter[str] = Counter()
    for level, rows in zip(column.levels, column.counts().tolist(), strict=True):
        mentions.update(dict.fromkeys(level, rows) if isinstance(level, tuple) else {})
    keys = _build_level_keys(column, mentions)
    ticked = [{keys[option] for option in level} if isinstance(level, tuple) else None for level in column.levels]
    features = []
    for key, option in list(_select_spellings(dict(mentions.most_common()), keys).items())[:MAX_OPTIONS]:
        levels = np.array([-1 if boxes is None else key in boxes for boxes in ticked], np.int8)
        codes = levels[column.codes]
        if exposure and (is_offered := exposure.get_offered_rows(option)) is not None:
            codes[~is_offered] = -1
        features.append(Feature(column.key, Form.OPTION, codes, ["", option]))
    return features
