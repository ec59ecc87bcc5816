import pytest

from benchmarks.comments.scoring import score_threads
from benchmarks.scoring import read_lines
from comments.engine import methods
from comments.engine.site import Post, Site, Vocabulary


def test_the_benchmark_scores_the_first_ten_distinct_words():
    post = {"id": "a", "title": "The Pokémon Movies", "tags": ["pokemon", "movie", "game boy"]}
    figures = score_threads([post], {"a": ["Pokemon's 2 movies", "Pokémon", "cards"]})
    assert figures == {"words_f1": pytest.approx(2 * 2 / (10 + 4)), "title_r": 1}


def test_the_shipped_weights_still_fit_the_features(test_data):
    """A guard, not a measurement: the weights have seen these threads."""
    posts = read_lines(test_data / "data/comments/vgm.jsonl.gz")[:50]
    threads = {post["id"]: methods.read_thread(post["comments"], "default") for post in posts}
    site = Site(Vocabulary(), [Post(thread.profile, thread.size) for thread in threads.values()])
    mined = {name: methods.mine(thread, site, "default", 10) for name, thread in threads.items()}
    labels = {name: [one.label for one in mining.suggestions] for name, mining in mined.items()}
    assert score_threads(posts, labels)["words_f1"] > 0.27
