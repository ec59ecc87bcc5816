"""What the miner reads and gives. The background is lowered."""

import json
from io import StringIO
from itertools import islice, product

import pytest
from django.core.management import CommandError, call_command

from comments.background import load_site
from comments.bulk import import_comments
from comments.engine import methods
from comments.engine.phrases import Phrases
from comments.engine.records import Remark
from comments.engine.site import Tag
from comments.engine.thread import Thread
from comments.findings import findings_of
from comments.mining import keep, mine
from tests.comments.samples import chatter
from tests.comments.test_default_method import mine as mine_texts


def nouns(count):
    return [f"{a}o{b}a{c}um" for a, b, c in islice(product("bcdfgklmnprstvz", repeat=3), count)]


@pytest.mark.parametrize("size", [2, 30])
def test_the_background_is_the_newest_posts_by_their_first_comments(make_post, monkeypatch, size):
    monkeypatch.setattr("comments.background.POSTS", 3)
    monkeypatch.setattr("comments.background.COMMENTS_PER_POST", 3)
    posts, words = [make_post().pk for _ in range(size)], nouns(size)
    import_comments({pk: [Remark(word, key=word) for word in words] for pk in posts})
    profiles = {profile.pk: set(profile.words) for profile in load_site([])[1]}
    assert profiles == {pk: set(words[:3]) for pk in posts[-3:]}


@pytest.mark.parametrize("words", [28, 300])
def test_a_page_has_up_to_thirty_suggestions(make_post, words):
    post = make_post()
    import_comments({post.pk: [Remark(word, key=str(n)) for n, word in enumerate(nouns(words) * 3)]})
    keep(*mine(post.pk))
    assert len(findings_of(post).suggestions) == min(words, 30)


def test_the_command_gives_up_to_a_hundred_suggestions(db, tmp_path, monkeypatch):
    def run(limit):
        call_command("mine_comments", path, limit=limit, stdout=(output := StringIO()))
        return json.loads(output.getvalue())

    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setattr("comments.engine.candidates.SAID_WORDS", 200)  # so that there are more than enough
    (path := tmp_path / "a.jsonl").write_text(json.dumps({"id": 1, "comments": chatter(nouns(300), 600)}))
    assert len(run(100)["tags"]) == 100
    for limit in (101, 10**6):
        with pytest.raises(CommandError, match="1 to 100"):
            run(limit)


@pytest.mark.parametrize(("words", "is_name"), [(4, True), (5, False), (40, False)])
def test_the_words_of_a_name_are_limited(words, is_name):
    name = " ".join(nouns(words)).title()
    thread = Thread([f"I met {name} today", f"Why is {name} here?", f"so {name} again"])
    assert (Phrases(thread).name_around(thread.numbers[nouns(1)[0]]) is not None) is is_name


@pytest.mark.parametrize(("words", "mentions"), [(5, 1), (6, 0), (50, 0)])
def test_the_words_of_a_matched_label_are_limited(words, mentions):
    label = " of the ".join(nouns(words))
    assert methods.count_mentions(Thread([f"I like {label}"]), [Tag(1, label, ())]) == {1: mentions}


@pytest.mark.parametrize(("size", "mapped"), [(1495, 299), (3375, 300)])
def test_the_words_on_the_papers_map_are_limited(size, mapped):
    """The map takes a fifth of the nouns."""
    cells = mine_texts(nouns(size), method="paper").cells
    assert sum(len(cell.words) for cell in cells) == mapped
