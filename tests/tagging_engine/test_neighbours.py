import numpy as np
import pytest
from scipy.sparse import csr_array

from tagging.engine.neighbours import VOTERS, Neighbours


@pytest.mark.parametrize("remembered", [0, 1, VOTERS, 70])
@pytest.mark.parametrize("first_row", [0, 9])
def test_the_closest_posts_with_and_without_a_tag_are_those_that_a_plain_search_finds(remembered, first_row):
    chance = np.random.default_rng(remembered)
    cosines, tags = chance.random((5, remembered)), chance.random((first_row + remembered, 12)) < 0.15
    columns = chance.integers(12, size=(5, 8))
    carrying, lacking = Neighbours.by(cosines, first_row).closest(csr_array(tags), columns)
    for (post, slot), column in np.ndenumerate(columns):
        near = sorted(zip(cosines[post], tags[first_row:, column], strict=True), reverse=True)[:VOTERS]
        assert carrying[post, slot] == max((cosine for cosine, tagged in near if tagged), default=0)
        assert lacking[post, slot] == max((cosine for cosine, tagged in near if not tagged), default=0)
