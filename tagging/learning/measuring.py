"""Measuring the tagger on the site's own newest posts."""

from dataclasses import asdict

from tagging.learning import store
from tagging.learning.examples import Progress, example_ids, read_examples
from tagging.learning.tagger import previous_tagger
from tagging.learning.vocabulary import read_concepts
from tagging.models import Measurement


def measure(method: str | None = None, progress: Progress | None = None) -> Measurement:
    """Not yet saved. Raises `InputError` if too few posts are tagged."""
    from tagging.engine.evaluation import evaluate

    method = method or store.site_method()
    examples = read_examples(example_ids(), method, progress)
    return Measurement(method=method, figures=asdict(evaluate(read_concepts(), examples, method, previous_tagger())))
