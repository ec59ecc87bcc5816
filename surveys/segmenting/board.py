"""A cut as the dashboard, the report and the API show it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from surveys import jobs
from surveys.engine.kinds import answer_text
from surveys.models import Cut
from surveys.respondents import AnswerDecoder
from surveys.segmenting import wording
from surveys.segmenting.runs import Settings

# Mid-tones, visible on light and dark. Each segment also shows its number, so colour is never the only cue.
COLOURS = [
    "#3b7dd8", "#e8872b", "#2a9d7c", "#c9507e", "#8a63c9", "#b89b16", "#3aaecb", "#a8663c", "#7d9a2e", "#7b8794",
    "#86b3f0", "#f3b678", "#7fd1b4", "#e79ab8", "#bca3e6", "#dcc766", "#93d8e8", "#d3a27f", "#b7cc7a", "#b4bcc5",
]  # fmt: skip
CHARTED_QUESTIONS = 10
TYPICAL_ANSWERS = 5
PRINTED_COLUMNS = 6


@dataclass(frozen=True)
class Segment:
    number: int
    name: str
    colour: str
    size: int
    share: float
    traits: list[wording.Trait]
    typical: list[int]

    @property
    def description(self) -> str:
        return wording.description(self.traits)


class Board:
    def __init__(self, cut: Cut, *, is_printed: bool = False) -> None:
        self.cut, self.profile, self.is_printed = cut, cut.profile, is_printed
        self.settings = Settings(**cut.run.settings)
        self.suggestion = cut.run.suggestion or {}
        self.segments = [
            Segment(
                n + 1, name, COLOURS[n], own["size"], own["share"], wording.traits_of(cut.profile, n), own["typical"]
            )
            for n, (name, own) in enumerate(zip(cut.names, cut.profile["segments"], strict=True))
        ]

    @property
    def is_filtered(self) -> bool:
        return bool(self.settings.filters or self.settings.since or self.settings.until)

    @property
    def most_segments(self) -> int:
        return len(self.profile["tree"]["cuts"])

    @property
    def advice(self) -> str:
        k, others = self.suggestion["k"], ", ".join(map(str, self.suggestion["runners_up"]))
        if k == 1:
            return _(
                "These answers show no real segments. Any cut only divides one crowd, so do not build plans on it."
            )
        if self.suggestion["clear"]:
            advice = _("The answers suggest %(k)d segments.") % {"k": k}
        else:
            advice = _("No number stands out, but %(k)d segments capture most of the differences.") % {"k": k}
        return advice + " " + _("Also worth a look: %(others)s.") % {"others": others} if others else advice

    def cards(self) -> list[tuple[Segment, list[tuple[int, list[str]]]]]:
        """Each segment with its typical respondents, read afresh so that a deleted one is gone at once."""
        ids = [pk for segment in self.segments for pk in segment.typical]
        survey = self.cut.run.survey
        decoder = AnswerDecoder(survey.questions.all())
        rows = survey.respondents.filter(pk__in=ids).values_list("pk", "answers")
        stored = {pk: decoder.decode_answers(answers) for pk, answers in rows}
        questions = [(q["key"], wording.short(q["title"], 40).rstrip("?:")) for q in self.profile["questions"]]

        def summary(answers: dict[str, Any]) -> list[str]:
            return [f"{title}: {answer_text(answers[key])}" for key, title in questions if answers.get(key)][
                :TYPICAL_ANSWERS
            ]

        return [(s, [(pk, summary(stored[pk])) for pk in s.typical if pk in stored]) for s in self.segments]

    def comparison_tables(self) -> list[tuple[list[Segment], list[dict[str, Any]]]]:
        return [(self.segments[columns], self._build_table(columns)) for columns in self._split_columns()]

    def timeline_tables(self) -> list[tuple[list[Segment], list[tuple[str, int, tuple[float, ...]]]]]:
        timeline = self.profile["timeline"]
        periods = list(
            zip(timeline["periods"], timeline["respondents"], zip(*timeline["shares"], strict=True), strict=True)
        )
        return [
            (self.segments[columns], [(period, size, shares[columns]) for period, size, shares in periods])
            for columns in self._split_columns()
        ]

    def _split_columns(self) -> list[slice]:
        """Paper does not scroll, so a printed table is split into equal parts that fit its width."""
        k = len(self.segments)
        width = math.ceil(k / math.ceil(k / PRINTED_COLUMNS)) if self.is_printed else k
        return [slice(start, start + width) for start in range(0, k, width)]

    def _build_table(self, columns: slice) -> list[dict[str, Any]]:
        return [
            {
                **question,
                "rows": [_table_row(row, columns) for row in question["rows"]],
                "answered": question["answered"][columns],
                "is_often_blank": min(question["answered"]) < 0.8,
            }
            for question in self.profile["questions"]
            if question["rows"]
        ]

    def twigs(self) -> list[tuple[int, Segment]]:
        return [(twig["size"], self.segments[twig["segment"]]) for twig in self.profile["tree"]["twigs"]]

    def centres(self) -> list[tuple[Segment, float, float]]:
        points = list(zip(*(self.profile["map"][axis] for axis in ("segment", "x", "y")), strict=True))
        own = [(segment, [point for point in points if point[0] == n]) for n, segment in enumerate(self.segments)]
        return [(s, sum(p[1] for p in ps) / len(ps), sum(p[2] for p in ps) / len(ps)) for s, ps in own if ps]

    def side_by_side(self) -> list[tuple[Segment, str, float, float]]:
        if not (plain := self.cut.without_ontology):
            return []
        return list(zip(self.segments, plain["names"], plain["shares"], plain["shared"], strict=True))

    @cached_property
    def is_comparing(self) -> bool:
        job = jobs.compare_cut.latest(self.cut.pk)
        return bool(job and job.is_pending)

    def charts(self) -> dict[str, Any]:
        return {
            **{name: self.profile[name] for name in ("tree", "map", "timeline")},
            "segments": [{"name": s.name, "colour": s.colour, "share": s.share, "size": s.size} for s in self.segments],
            "questions": [
                {"name": wording.short(question["title"], 58), "share": question["importance"]}
                for question in self.profile["questions"][:CHARTED_QUESTIONS]
            ],
        }


def _table_row(row: dict[str, Any], columns: slice) -> dict[str, Any]:
    steps = row["steps"]
    label = row["label"] or (
        _("Average, from 1 (%(low)s) to %(steps)d (%(high)s)")
        % {"low": steps[0], "steps": len(steps), "high": steps[-1]}
        if steps
        else _("Average")
    )
    cells = [
        (wording.figure(row, value), mark, round(min(abs(effect), 1.5) * 32) + 6)
        for value, mark, effect in zip(row["values"], row["marks"], row["effects"], strict=True)
    ]
    return {
        "label": label,
        "overall": wording.figure(row, row["overall"]),
        "cells": cells[columns],
        "offered": row.get("offered", [])[columns],
    }
