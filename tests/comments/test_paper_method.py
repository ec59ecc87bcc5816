import math
from pathlib import Path

import numpy as np
import pytest

from comments.engine import methods, paper
from comments.engine.site import Post, Site, Vocabulary
from comments.engine.som import train_map
from comments.engine.thread import Thread
from common.errors import InputError
from tests.comments.samples import CODING, COOKING, chatter

WORDNET = Path("/usr/share/wordnet")


def site_of(*threads):
    return Site(Vocabulary(), [Post(thread.profile, thread.size) for thread in threads])


def test_ngd_gives_the_papers_figure_for_music_and_piano():
    assert paper.normalised_distance(2.76e9, 1.86e8, 6.57e7, 2.8e10) == pytest.approx(0.74545835, abs=1e-8)


def test_ngd_is_symmetric_and_zero_for_words_that_always_meet():
    counts = np.random.default_rng(0).integers(1, 500, (2, 200))
    both = counts.min(axis=0) // 2 + 1
    forth, back = (paper.normalised_distance(*pair, both, 1000) for pair in (counts, counts[::-1]))
    assert np.allclose(forth, back)
    assert (forth >= 0).all()
    assert not paper.normalised_distance(counts[0], counts[0], counts[0], 1000).any()


def test_ngd_counts_this_threads_comments_and_the_sites_other_threads():
    thread = Thread(["piano music", "music", "drum", "flute", "harp", "oboe"])
    site = site_of(thread, Thread(["music", "piano"]), Thread(["tuba"]))
    similarity = paper.google_similarity(thread, site, [thread.numbers[key] for key in ("music", "piano", "drum")], [])
    assert similarity[0, 1] == pytest.approx(1 - math.log(3 / 2) / math.log(8 / 2))
    assert similarity[0, 2] == 0


def test_a_noun_scores_its_count_times_its_share_of_comments():
    thread = Thread(["rice rice quickly", "the rice ate 12 mangoes", "https://example.com/rice", "beautiful"])
    assert {thread.keys[word]: score for word, score in paper.frequency_scores(thread).items()} == {
        "rice": 3 * 2 / 4,
        "mango": 1 * 1 / 4,
    }


def test_cells_must_lead_the_hits_and_lie_in_the_smooth_quarter():
    hits = np.array([9, 8, 1, 0, 1, 1, 0, 1, 0, 0])
    distances = np.array([0.1, 0.9, 0.1, 0.1, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0])
    assert np.flatnonzero(paper.chosen_cells(hits, distances)).tolist() == [0]


@pytest.mark.parametrize("count", [2, 7, 30, 100, 300])
def test_the_map_has_five_root_n_hexagons_and_a_true_u_matrix(count):
    word_map = train_map([str(n) for n in range(count)], np.random.default_rng(0).random((count, 4)), 2)
    assert len(word_map.cells) == pytest.approx(5 * math.sqrt(count), rel=0.2)
    centres = np.array([(cell.x, cell.y) for cell in word_map.cells])
    touching = np.isclose(np.linalg.norm(centres[:, None] - centres, axis=2), 1)
    gaps = np.linalg.norm(word_map.weights[:, None] - word_map.weights, axis=2)
    expected = (gaps * touching).sum(axis=1) / touching.sum(axis=1)
    assert np.allclose([cell.distance for cell in word_map.cells], expected / expected.max())
    assert sum(len(cell.words) for cell in word_map.cells) == count


def check_selection(method):
    thread = methods.read_thread(chatter(COOKING, 60) + chatter(CODING, 60, seed=1), method)
    mining = methods.mine(thread, site_of(thread), method, 100)
    assert sum(len(cell.words) for cell in mining.cells) == math.ceil(len(paper.frequency_scores(thread)) / 5)
    hits, distances = np.array([(len(cell.words), cell.distance) for cell in mining.cells]).T
    kept = {word for cell in np.flatnonzero(paper.chosen_cells(hits, distances)) for word in mining.cells[cell].words}
    assert {one.label for one in mining.suggestions} == kept != set()


def test_the_top_fifth_of_words_is_mapped_and_the_map_chooses_by_ngd():
    check_selection("paper")


@pytest.mark.skipif(not WORDNET.is_dir(), reason="WordNet is not installed (Debian: wordnet-base)")
def test_the_map_can_choose_by_leacock_chodorow(monkeypatch):
    monkeypatch.setenv("TAGVINE_WORDNET_DIR", str(WORDNET))
    similarity = paper.wordnet_similarity(None, None, [], ["dog", "cat", "piano"])
    assert similarity[0, 0] > similarity[0, 1] > similarity[1, 2] > 0
    check_selection("paper-wordnet")


def test_the_wordnet_method_says_what_it_needs(monkeypatch):
    monkeypatch.delenv("TAGVINE_WORDNET_DIR", raising=False)
    with pytest.raises(InputError, match="TAGVINE_WORDNET_DIR"):
        check_selection("paper-wordnet")
