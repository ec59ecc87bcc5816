"""What the tagger leaves unread. The counts of posts, stems and concepts are lowered."""

from dataclasses import replace

import pytest

from common.language.matching import LabelMatcher
from common.language.words import tokens
from tagging.engine import Concept, Document, train
from tagging.engine.prose import prose, read
from tests.tagging_engine import blog
from tests.tagging_engine.conftest import no_encoder  # noqa: F401


@pytest.mark.parametrize(("times", "is_read"), [(1, True), (10, False)])
def test_the_opening_of_a_post_is_read(times, is_read):
    def ending_in_mango(size, filler):
        return (filler * size)[: size * times - 6] + " mango"

    assert ("mango" in prose(ending_in_mango(60_000, "rice and beans "))) is is_read
    assert ("mango" in prose("https://" + ending_in_mango(400_000 - 8, "x" * 10))) is is_read
    title = read(Document(ending_in_mango(1000, "rice and beans "), "")).title
    assert (title[-1].word == "mango") is is_read


@pytest.mark.parametrize(("words", "is_found"), [(16, True), (17, False), (160, False)])
def test_a_long_label_is_not_looked_for(words, is_found):
    label = " ".join(f"word{n}" for n in range(words))
    assert bool(list(LabelMatcher([(1, label)]).find(tokens(label)))) is is_found


@pytest.mark.parametrize("size", [9, 100])
def test_the_newest_posts_are_learnt_from(monkeypatch, size):
    monkeypatch.setattr("tagging.engine.intake.MAX_POSTS", 10)
    assert set(train(blog.CONCEPTS, blog.posts(size)).model.corpus.ids) == set(range(size)[-10:])


@pytest.mark.parametrize("size", [9, 100])
def test_labels_are_looked_for_in_the_newest_posts(monkeypatch, size):
    monkeypatch.setattr("tagging.engine.intake.MATCHED", 10)
    for module in ("intake", "corpus", "precedent"):  # the window lies within them
        monkeypatch.setattr(f"tagging.engine.{module}.WINDOW", 5)
    corpus = train(blog.CONCEPTS, [replace(post, text="Tea") for post in blog.posts(size)]).model.corpus
    assert set(corpus.ids[corpus.named.nonzero()[0]]) == set(range(size)[-10:])


@pytest.mark.parametrize(("size", "is_taught"), [(10, True), (100, False)])
@pytest.mark.parametrize(("method", "limit"), [("learned", "intake.VECTORS_USED"), ("paper", "paper.MAX_ARTICLES")])
def test_the_newest_posts_teach_the_domain(monkeypatch, method, limit, size, is_taught):
    monkeypatch.setattr(f"tagging.engine.{limit}", 10)
    oldest = [Document("Garage", "gearbox tyres clutch", id=1000 + n, domain=blog.CARS) for n in range(4)]
    tagger = train(blog.CONCEPTS, blog.posts(size - 4) + oldest, method)
    assert (tagger.suggest([Document("Garage", "gearbox tyres clutch")])[0].domain == blog.CARS) is is_taught


@pytest.mark.parametrize("size", [9, 1000])
def test_the_commonest_stems_are_kept(monkeypatch, size):
    monkeypatch.setattr("tagging.engine.intake.MAX_TERMS", 10)
    posts = [Document("", " ".join(f"word{n}" for n in range(size - 1)) + " mango"), Document("", "mango")]
    terms = train(blog.CONCEPTS, posts).model.lexicon.terms
    assert len(terms) == min(size, 10) and "mango" in terms


@pytest.mark.parametrize("size", [9, 100])
def test_the_most_used_concepts_are_in_the_ridges(monkeypatch, size):
    monkeypatch.setattr("tagging.engine.precedent.MAX_RIDGE_CONCEPTS", 10)
    posts = [Document("", "rice", id=n, tags={n, size - 1}) for n in range(size)]
    model = train([Concept(n, [f"name{n}"]) for n in range(size)], posts).model
    chosen = model.corpus.concepts[model.ridges.columns]
    assert len(chosen) == min(size, 10) and size - 1 in chosen
