"""What the tagger's commands share."""

from collections.abc import Iterator
from contextlib import contextmanager

from common.commands import SiteCommand
from tagging.learning.examples import Progress


class TaggerCommand(SiteCommand):
    @contextmanager
    def reading_posts(self) -> Iterator[Progress]:
        with self.progress(None, "posts") as bar:

            def report(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            yield report
