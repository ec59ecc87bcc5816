from typing import Any

from tagging.learning.examples import is_learned
from tagging.learning.store import site_method
from tagging.learning.tagger import retrain
from tagging.management.base import TaggerCommand


class Command(TaggerCommand):
    help = "Train the tagger now. With no tagged posts, prepare suggestions from the ontology alone."

    def handle(self, *args: Any, **options: Any) -> None:
        from common.language import encoder

        if is_learned(site_method()):
            try:
                encoder.fetch()
            except encoder.EncoderError as error:
                self.tell(str(error))
        with self.reading_posts() as progress:
            stored = retrain(progress)
        if stored.posts:
            self.tell(f"Learnt from {stored.posts:,} {'post' if stored.posts == 1 else 'posts'}.")
        else:
            self.tell("No post has confirmed tags yet, so suggestions come from the ontology alone.")
