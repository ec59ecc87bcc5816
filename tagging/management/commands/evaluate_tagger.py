from argparse import ArgumentParser
from typing import Any

from tagging import engine
from tagging.learning.measuring import measure
from tagging.learning.store import site_method
from tagging.management.base import TaggerCommand
from tagging.quality import answers, most_rejected


class Command(TaggerCommand):
    help = "Measure the tagger on the site's newest posts, learning only from older ones. Prints JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--method", choices=engine.METHODS, help="Instead of the site's method.")

    def handle(self, *args: Any, method: str | None, **options: Any) -> None:
        with self.reading_posts() as progress:
            measurement = measure(method, progress)
        if measurement.method == site_method():
            measurement.save()  # for the quality page
        figures = measurement.figures
        self.tell(
            f"On the {figures['posts']} newest tagged posts: F1@5 {figures['f1']:.3f}, nDCG@10 {figures['ndcg']:.3f}."
        )
        feedback = {"acceptance": answers(), "most_rejected": most_rejected()}
        self.write_json({"method": measurement.method, **figures, **feedback})
