from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from comments.engine.records import approved_texts
from comments.engine.thread import Thread
from comments.engine.training import Example, train_ranker
from common import values
from common.commands import SiteCommand
from common.errors import InputError
from common.files import read_json_lines


class Command(SiteCommand):
    help = "Make weights for the comment miner's ranker. They hold no text from the files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, help="a site each: JSON Lines with title, tags and comments")
        parser.add_argument("--output", type=Path, required=True, help="the JSON file to write")

    def handle(self, *args: Any, files: list[Path], output: Path, **_: Any) -> None:
        sites = [[_example(place, item) for place, item in read_json_lines(file)] for file in files]
        ranker = train_ranker(sites)
        try:
            ranker.save(output)
        except OSError as error:
            raise InputError(f"{output}: {error.strerror}.") from error
        self.tell(f"Learnt from {sum(map(len, sites))} threads.")


def _example(place: str, item: dict[str, Any]) -> Example:
    fields = values.folded_keys(item)
    with values.at(place):
        tags = [values.line(tag, "tags") for tag in values.listed(fields.get("tags"))]
        return Example(Thread(approved_texts(fields.get("comments"))), values.line(fields.get("title"), "title"), tags)
