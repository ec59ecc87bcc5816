import math
from argparse import ArgumentParser
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from common import values
from common.errors import InputError
from common.files import read_json_lines
from ontology_admin.bulk import chunks
from ontology_admin.models import Concept
from tagging import engine
from tagging.advice import DEFAULT_LIMIT, advise
from tagging.documents import Content
from tagging.learning.examples import BATCH, Tags, as_document
from tagging.learning.tagger import trained_tagger
from tagging.management.base import TaggerCommand

WORDING = ("title", "summary", "text")


class Command(TaggerCommand):
    help = "Tag the title and text on each line of a JSON Lines file with the site's model. Stores nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file")
        parser.add_argument("--limit", type=int, default=DEFAULT_LIMIT, help="The most tags for a post.")
        parser.add_argument("--threshold", type=float, default=0, help="The lowest score to print.")
        parser.add_argument("--method", choices=engine.METHODS, help="Instead of the site's method.")

    def handle(self, *args: Any, file: str, limit: int, threshold: float, method: str | None, **options: Any) -> None:
        if limit < 1:
            raise InputError("--limit must be 1 or more.")
        if math.isnan(threshold):
            raise InputError("--threshold must be a number.")
        # All is read before anything is printed, so that a bad line leaves no half answer.
        if not (posts := list(_read_posts(file))):
            self.tell(f"{file} holds no posts.")
            return
        with self.reading_posts() as progress:
            tagger = trained_tagger(method, progress)
        names = {pk: (uri, name) for pk, uri, name in Concept.objects.values_list("pk", "uri", "name")}
        if not names:
            self.tell(
                "The ontology is empty, so there is nothing to suggest. Run import_ontology or import_posts first."
            )
        for batch in chunks(self.progress(posts, "posts"), BATCH):
            for (key, _), result in zip(batch, advise(tagger, [post for _, post in batch], limit), strict=True):
                tags = [_tag(s, *names[s.concept]) for s in result.suggestions if s.score >= threshold]
                self.write_json({"id": key, "domain": names[result.domain][1] if result.domain else None, "tags": tags})


def _tag(suggestion: engine.Suggestion, uri: str, label: str) -> dict[str, Any]:
    return {"uri": uri, "label": label, "score": suggestion.score, "auto": suggestion.auto, "words": suggestion.words}


def _read_posts(file: str) -> Iterator[tuple[Any, engine.Document]]:
    for place, record in read_json_lines(file):
        fields = values.folded_keys(record)
        with values.at(place):
            if not fields.keys() & {"id", *WORDING}:
                raise InputError("expected an “id”, a “title” and a “text”.")
            values.text(fields.get("id"), "id")  # printed as it came, so long as it is text or a number
            title, summary, text = (values.text(fields.get(name), name) for name in WORDING)
        content = Content(title=title, summary=summary, text=text, published_at=_date(fields.get("date")))
        yield fields.get("id"), as_document(content, Tags())


def _date(written: Any) -> datetime | None:
    """Only a hint at which of the site's habits apply, so one that cannot be read is no reason to refuse the line."""
    try:
        return values.in_utc(values.moment(written, "date"))
    except InputError:
        return None
