import csv
import io
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from common import values
from common.commands import SiteCommand
from common.errors import AmbiguousInputError, Choice, InputError
from common.tables.writing import as_text
from surveys.engine.clustering.segmenter import METHODS
from surveys.engine.columns import Column, Ints, answer_key
from surveys.engine.features import features_of, respondent_weights
from surveys.engine.kinds import CLUSTERED_KINDS, MAX_COLUMN_WEIGHT, MAX_SEGMENTS, Kind, answer_text
from surveys.engine.reading.detection import is_weight_title
from surveys.engine.reading.normalising import validate_number_column
from surveys.engine.reading.options import FILE_OPTIONS, OPTION_VALUES, SCALE_ORDER, Ambiguity, ReadOptions
from surveys.engine.reading.scales import validate_scale_order
from surveys.engine.reading.survey import SurveyFile, read_survey
from surveys.meanings import load_meanings
from surveys.models import TaxonomyName
from surveys.segmenting.runs import MAX_SEED

CHUNK_ROWS = 10_000
OPTION_HELP = {
    "first_row": "what the first row below the header holds",
    "commas": "what 1,3 means, where the file does not show it",
    "decimal_mark": "for 1,250 or 1.250, where the file does not show it",
    "missing_codes": "what a 99 or 999 means that stands apart from its column",
}


class Command(SiteCommand):
    help = "Segment a CSV or xlsx survey file, and print its rows with a last column, `segment`. Stores nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        repeated: dict[str, Any] = {"action": "append", "default": []}
        parser.add_argument("file", type=Path)
        parser.add_argument("--segments", type=int, metavar="K", help="how many (default: as the answers suggest)")
        parser.add_argument("--ignore", metavar="COLUMN", help="leave a column, or a whole grid, out", **repeated)
        parser.add_argument("--method", choices=METHODS, default="default")
        parser.add_argument("--type", metavar="COLUMN=TYPE", help=f"one of {', '.join(Kind)}", **repeated)
        parser.add_argument("--emphasis", metavar="COLUMN=WEIGHT", help="a column's weight (default: 1)", **repeated)
        parser.add_argument("--weight", metavar="COLUMN", help="the column that holds each respondent's weight")
        parser.add_argument("--taxonomy", choices=[*TaxonomyName.values, "none"], default="ontology")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--columns", action="store_true", help="only list the columns with their types")
        parser.add_argument("--encoding", metavar="NAME", help="of a text file (default: UTF-8)")
        parser.add_argument("--sheet", metavar="NAME", help="of a workbook")
        for option, text in OPTION_HELP.items():
            parser.add_argument(f"--{option.replace('_', '-')}", choices=OPTION_VALUES[option], help=text)
        parser.add_argument("--keep-codes", metavar="COLUMN", help="read its -99 or 999 as an answer", **repeated)
        parser.add_argument("--scale-order", metavar="COLUMN=LOW|...|HIGH", help="make it this scale", **repeated)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if options["segments"] is not None and not 1 <= options["segments"] <= MAX_SEGMENTS:
            raise InputError(f"--segments must be from 1 to {MAX_SEGMENTS}.")
        if not 0 <= options["seed"] <= MAX_SEED:
            raise InputError(f"--seed must be from 0 to {MAX_SEED}.")
        meanings = None if options["taxonomy"] == "none" else load_meanings(options["taxonomy"])
        kinds = {name: _kind(value) for name, value in map(_pair, options["type"])}
        orders = [_split_scale_order(text) for text in options["scale_order"]]
        scale_orders = {name: steps for splits in orders for name, steps in splits.items()}
        implied_kinds = dict.fromkeys(scale_orders, Kind.SCALE)
        if options["weight"] and not is_weight_title(options["weight"]):
            implied_kinds[options["weight"]] = Kind.NUMBER
        emphasised = [name for name, _ in map(_pair, options["emphasis"])]
        read_options = ReadOptions(
            **{option: options[option] for option in FILE_OPTIONS if options.get(option)},
            scale_orders={answer_key(name): steps for name, steps in scale_orders.items()},
            keep_codes=set(map(answer_key, options["keep_codes"])),
            separate_columns=set(map(answer_key, [*kinds, *options["ignore"], *emphasised])),
        )
        read_kinds = {answer_key(name): kind for name, kind in (implied_kinds | kinds).items()}
        survey = read_survey(file, meanings, read_kinds, read_options)
        with values.at(file.name):
            _validate_column_options(survey, kinds, orders, options["keep_codes"])
            weights = _column_weights(survey, options)
            weight_column = survey.named(options["weight"])[0] if options["weight"] else None
            used_titles = {c.title for c in survey.columns if weights[c.key] or c is weight_column}
            for ambiguity in survey.ambiguities:
                is_needed = not ambiguity.column or (ambiguity.column in used_titles and not options["columns"])
                if is_needed and not ambiguity.value:
                    raise _build_ambiguity_error(survey, ambiguity)
        self.report(survey)
        if isinstance(output := self.stdout._out, io.TextIOWrapper):
            output.reconfigure(encoding="utf-8", newline="")
        self.stdout.ending = ""
        if options["columns"]:
            self.write(
                [["column", "type", "options"]]
                + [[as_text(c.title), c.kind, as_text("; ".join(c.options))] for c in survey.columns]
            )
            return
        with values.at(file.name):
            features = [f for c in survey.columns if weights[c.key] for f in features_of(c, meanings, weights[c.key])]
            varying_keys = {feature.key for feature in features}
            if constant := [c.title[:40] for c in survey.columns if weights[c.key] and c.key not in varying_keys]:
                self.tell(f"Not used, as their answers do not differ: {', '.join(constant)}.")
            weighing = respondent_weights(weight_column) if weight_column else None
            segmenter = METHODS[options["method"]](features, weighing, options["seed"])
            labels = segmenter.segment(options["segments"] or self.suggested(segmenter.suggest().k))
        self.write_rows(survey.sheet.columns, labels + 1)

    def report(self, survey: SurveyFile) -> None:
        self.tell(f"Read {len(survey.sheet):,} respondents and {survey.questions:,} questions.")
        if unused := [f"{c.title[:40]} ({c.kind})" for c in survey.columns if c.kind not in CLUSTERED_KINDS]:
            self.tell(f"Not used for segments: {', '.join(unused)}.")
        for note in [*survey.sheet.notes, *(f"{c.title[-60:]}: {note}" for c in survey.columns for note in c.notes)]:
            self.tell(note)
        for ambiguity in survey.ambiguities:
            if not ambiguity.value:
                is_date = ambiguity.option == "date_order"
                advice = (
                    "Dates do not shape segments, and are printed as written." if is_date else _name_option(ambiguity)
                )
                self.tell(f"{ambiguity.column[-60:]}: {ambiguity.message} {advice}")

    def suggested(self, k: int) -> int:
        self.tell(
            f"The answers suggest {k} segments." if k > 1 else "The answers show no segments: everyone is in one."
        )
        return k

    def write_rows(self, columns: list[Column], segments: Ints) -> None:
        titles = [f"{c.title} (in the file)" if answer_key(c.title) == "segment" else c.title for c in columns]
        self.write([[*map(as_text, titles), "segment"]])
        safe = [column.map(lambda cell: str(as_text(answer_text(cell).replace("\0", "")))) for column in columns]
        for start in range(0, len(segments), CHUNK_ROWS):
            rows = slice(start, start + CHUNK_ROWS)
            self.write(zip(*(column.answers(rows) for column in safe), segments[rows].tolist(), strict=True))

    def write(self, rows: Any) -> None:
        csv.writer(text := io.StringIO()).writerows(rows)
        self.stdout.write(text.getvalue())


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.rpartition("=")
    if not name:
        raise InputError(f"“{text}” must be a column's name, then =, then a value.")
    return name, value.strip().lower()


def _kind(value: str) -> Kind:
    if value not in list(Kind):
        raise InputError(f"“{value}” is not a type. Use one of {', '.join(Kind)}.")
    return Kind(value)


def _split_scale_order(text: str) -> dict[str, list[str]]:
    """The steps, by each possible column name. Both a title and a step may contain "="."""
    splits = {
        text[:index]: [step.strip() for step in text[index + 1 :].split("|")]
        for index, character in enumerate(text)
        if character == "=" and index
    }
    if not splits:
        raise InputError(f"--scale-order “{text}” must be a column's name, then =, then its steps joined by |.")
    return splits


def _validate_column_options(
    survey: SurveyFile, kinds: dict[str, Kind], orders: list[dict[str, list[str]]], other_names: list[str]
) -> None:
    """`SurveyFile.named` rejects a name that the file does not have."""
    for name in [*kinds, *other_names]:
        for column in survey.named(name):
            if kinds.get(name) == column.kind == Kind.NUMBER:
                validate_number_column(column)
    for splits in orders:
        name = next((name for name in splits if survey.find_columns(name)), next(iter(splits)))
        survey.named(name)
        validate_scale_order(name, splits[name])


def _name_option(ambiguity: Ambiguity) -> str:
    return f"--{ambiguity.option.replace('_', '-')} settles it."


def _build_ambiguity_error(survey: SurveyFile, ambiguity: Ambiguity) -> AmbiguousInputError:
    choices, message = ambiguity.choices, ambiguity.message
    if ambiguity.option == SCALE_ORDER:
        steps = "|".join(survey.named(ambiguity.column)[0].options)
        choices = [Choice(f"{ambiguity.column}={steps}", "with these steps rearranged from low to high")]
    return AmbiguousInputError(
        f"{ambiguity.column}: {message}" if ambiguity.column else message, ambiguity.option, choices
    )


def _column_weights(survey: SurveyFile, options: dict[str, Any]) -> dict[str, float]:
    weights = {column.key: float(column.kind in CLUSTERED_KINDS) for column in survey.columns}
    for name, value in map(_pair, options["emphasis"]):
        if not value.replace(".", "", 1).isdecimal() or float(value) > MAX_COLUMN_WEIGHT:
            raise InputError(f"The weight of “{name}” must be a number from 0 to {MAX_COLUMN_WEIGHT}.")
        weights |= {column.key: float(value) for column in survey.named(name) if weights[column.key]}
    for name in filter(None, [*options["ignore"], options["weight"]]):
        weights |= {column.key: 0 for column in survey.named(name)}
    return weights
