"""Limits past which nothing is refused, and the rest is left unread."""

import pytest

from comments.bulk import import_comments
from comments.engine.records import Remark
from comments.engine.thread import Thread
from comments.mining import mine
from posts.search.engine.terms import indexed_words


@pytest.mark.parametrize(("before", "is_read"), [(2990, True), (1_000_000, False)])
def test_the_miner_reads_the_opening_of_a_comment(before, is_read):
    assert ("mango" in Thread(["rice " * (before // 5) + "mango"]).profile) is is_read


@pytest.mark.parametrize("size", [20, 2000])
def test_the_miner_reads_the_newest_comments(make_post, monkeypatch, size):
    monkeypatch.setattr("comments.mining.MAX_COMMENTS", 20)
    post = make_post()
    import_comments({post.pk: [Remark(f"Sticky rice {n}", key=str(n)) for n in range(size)]})
    assert mine(post.pk)[0].comment_count == 20


@pytest.mark.parametrize("preceding_count", [15_990, 160_000])
def test_phrases_are_indexed_at_the_end_of_a_long_post(preceding_count):
    assert indexed_words("", "rice " * preceding_count + "mango rice mango").endswith("mango rice mango")


@pytest.mark.parametrize(("word_count", "word_length"), [(10_000, 60), (100_000, 9)])
def test_a_posts_index_has_every_word_and_is_no_longer_than_its_text(word_count, word_length):
    text = " ".join(f"{number:0{word_length}}" for number in range(word_count)) + " mango"
    index = indexed_words("", text)
    assert (len(index.split()), len(index) <= len(text)) == (word_count + 1, True)
