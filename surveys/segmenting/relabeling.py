"""Replacing texts in stored cuts, without computing any figure again."""

from collections import ChainMap
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from django.conf import settings
from django.utils import translation

from surveys.models import Cut, Survey
from surveys.models.segments import MAX_NAME_LENGTH
from surveys.segmenting.wording import NAME_SEPARATOR, Trait, generated_names


def relabel_cuts(survey: Survey, key: str, texts: Mapping[str, str], title: str) -> None:
    """Give question `key` its corrected `title` and option `texts` (old to new), in profiles and generated names."""
    for cut in Cut.objects.select_for_update(of=["self"]).filter(run__survey=survey).defer("members"):
        profile = deepcopy(cut.profile)
        for question in profile["questions"]:
            if question["key"] == key:
                question["title"] = title
                relabel_rows(question, texts)
        if profile == cut.profile:
            continue
        _relabel_names(cut, profile)
        cut.profile = profile
        cut.save(update_fields=["profile", "names", "without_ontology"])


def relabel_rows(question: dict[str, Any], texts: Mapping[str, str]) -> None:
    for row in question["rows"]:
        row["label"] = texts.get(row["label"], row["label"])
        row["steps"] = [texts.get(step, step) for step in row["steps"]]


def list_negation_prefixes() -> list[str]:
    """Return the lowercase prefix of a name such as "Not Bus", in each language."""
    prefixes = []
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            prefixes.append(translation.gettext("Not %(answer)s").partition("%")[0].lower())
    return prefixes


def _relabel_names(cut: Cut, profile: dict[str, Any]) -> None:
    """A name that the analyst typed has no generated part, and stays as it is."""
    segments = range(cut.k)
    tags = [dict(zip(_list_tags(cut.profile, n), _list_tags(profile, n), strict=True)) for n in segments]
    # A clipped name cannot be split into its tags.
    generated = zip(generated_names(cut.profile), generated_names(profile), strict=True)
    clipped = {old: new for old, new in generated if old.endswith("…")}

    def relabel(names: list[str], segment: int, mapping: Mapping[str, str]) -> None:
        parts = (mapping.get(part, part) for part in names[segment].split(NAME_SEPARATOR))
        name = clipped.get(names[segment]) or NAME_SEPARATOR.join(parts)[:MAX_NAME_LENGTH]
        if name not in names:
            names[segment] = name

    for segment in segments:
        relabel(cut.names, segment, tags[segment])
        if cut.without_ontology:
            relabel(cut.without_ontology["names"], segment, ChainMap(tags[segment], *tags))


def _list_tags(profile: dict[str, Any], segment: int) -> list[str]:
    """In every language, because a job names a cut in the site's language and a request in the analyst's."""
    traits = [
        Trait(question["key"], question["title"], row, segment)
        for question in profile["questions"]
        for row in question["rows"]
        if row["marks"][segment]
    ]
    tags = []
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            tags += [trait.tag for trait in traits]
    return tags
