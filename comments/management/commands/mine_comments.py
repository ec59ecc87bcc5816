import gc
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from comments.background import load_site
from comments.engine import methods
from comments.engine.records import approved_texts
from comments.engine.results import Suggestion
from comments.engine.thread import Thread
from common import values
from common.commands import SiteCommand
from common.errors import InputError
from common.files import read_json_lines
from common.models import SiteSettings
from ontology_admin.models import Concept

MAX_LIMIT = 100


class Command(SiteCommand):
    help = "Suggest tags from each line's comments, as JSON Lines. Nothing is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="JSON Lines, with `id` and `comments` on each line")
        parser.add_argument("--limit", type=int, default=10, help="tags for each line (default: 10)")
        parser.add_argument("--method", choices=SiteSettings.MiningMethod.values, help="default: the site's setting")
        parser.add_argument("--weights", type=Path, help="a ranker that train_miner wrote, in place of the shipped one")

    def handle(self, *args: Any, file: Path, limit: int, method: str | None, weights: Path | None, **_: Any) -> None:
        if not 1 <= limit <= MAX_LIMIT:
            raise InputError(f"--limit must be from 1 to {MAX_LIMIT}.")
        gc.freeze()  # or each collection walks all of Django again
        method = method or SiteSettings.load().mining_method
        lines = [_read(place, item, method) for place, item in self.progress(read_json_lines(file), "threads read")]
        site, _profiles, _versions = load_site([thread for _, thread in lines])
        uris = dict(Concept.objects.values_list("pk", "uri"))
        # Each thread is let go once it is mined, with the arrays that mining adds to it.
        lines.reverse()
        for _place in self.progress(range(len(lines)), "threads mined"):
            name, thread = lines.pop()
            found = methods.mine(thread, site, method, limit, weights).suggestions
            self.write_json({"id": name, "tags": [_tag(suggestion, uris) for suggestion in found]})


def _read(place: str, item: dict[str, Any], method: str) -> tuple[Any, Thread]:
    fields = values.folded_keys(item)
    with values.at(place):
        if not values.line(fields.get("id"), "id"):
            raise InputError("each line needs an “id”.")
        return fields["id"], methods.read_thread(approved_texts(fields.get("comments")), method)


def _tag(suggestion: Suggestion, uris: dict[int, str]) -> dict[str, Any]:
    return {
        "uri": uris.get(suggestion.tag_id or 0),
        "label": suggestion.label,
        "score": round(suggestion.score, 4),
        "topic": suggestion.topic,
        "mentions": len(suggestion.comments),
    }
