from dataclasses import replace

import pytest

from benchmarks.scoring import score_articles
from common.errors import InputError
from tagging.engine import Document, Result, Suggestion
from tagging.engine.evaluation import AtLength, evaluate, score
from tests.tagging_engine.blog import CONCEPTS, TEA, posts


def test_the_figures_of_a_worked_example():
    suggestions = (Suggestion(1, 0.9, auto=True), Suggestion(7, 0.8, auto=True), Suggestion(2, 0.1))
    figures = score([Document(tags={1, 2}, domain=5)], [Result((5,), suggestions)])
    assert (figures.f1, figures.ndcg) == pytest.approx((4 / 7, 1.5 / 1.6309), abs=1e-4)
    assert figures.by_length[:3] == [AtLength(1, 1, 0.5), AtLength(2, 0.5, 0.5), AtLength(3, 2 / 3, 1)]
    assert (figures.auto_precision, figures.auto_recall, figures.domain_accuracy) == (0.5, 0.5, 1)
    answer = {"id": "a", "tags": [{"uri": uri} for uri in "172"]}
    benchmark = score_articles([{"id": "a", "tags": ["1", "2"]}], [answer])
    assert benchmark == pytest.approx({"f1": figures.f1, "ndcg": figures.ndcg})


def test_it_scores_the_newest_fifth():
    figures = evaluate(CONCEPTS, iter(posts(60)))
    assert (figures.posts, figures.ndcg, figures.domain_accuracy) == (12, 1, 1)


def test_it_learns_nothing_from_the_posts_that_it_scores():
    changed = [replace(post, tags={TEA}) if post.id >= 48 else post for post in posts(60)]
    assert evaluate(CONCEPTS, changed).by_length[0].precision == 0


def test_too_few_posts_get_a_clear_message():
    with pytest.raises(InputError, match="needs 10 posts with confirmed tags; there are 9"):
        evaluate(CONCEPTS, posts(9))
