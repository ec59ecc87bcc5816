"""A removed comment's words are in no table, even before the next mining."""

import pytest

from comments import findings, mining
from comments.models import Mining, ThreadProfile
from tests.comments.samples import COOKING, chatter
from tests.comments.test_viewers import discuss, suggestions
from tests.limits.test_personal_data import tables_holding
from tests.support.jobs import run_jobs


@pytest.fixture
def secret(post, say, reader):
    comment = say("My neighbour keeps a quokka, and that quokka bites", user=reader)
    discuss(post, ["More galangal please", "No galangal at my market"])
    return comment


@pytest.mark.parametrize("removal", ["delete", "moderate", "account", "edit"])
def test_removed_words_leave_results_profiles_and_dismissals(api_for, post, make_post, secret, reader, author, removal):
    discuss(make_post(), chatter(COOKING))
    findings.dismiss(post, ["quokka"])
    assert tables_holding("quokka") == {"comments_comment", "comments_mining", "comments_threadprofile"}
    url = f"/api/v1/comments/{secret.pk}/"
    {
        "delete": lambda: api_for(reader).delete(url),
        "moderate": lambda: api_for(author).post(
            "/api/v1/comments/moderate/", {"ids": [secret.pk], "action": "delete"}
        ),
        "account": reader.delete,
        "edit": lambda: api_for(reader).put(url, {"text": "Never mind"}),
    }[removal]()
    assert tables_holding("quokka") == set()
    run_jobs("comments.mine")
    assert "galangal" in suggestions(post)


def test_a_job_that_read_a_comment_before_its_deletion_stores_none_of_it(api_for, post, make_post, secret, reader):
    other = make_post()
    results = [mining.mine(post.pk), mining.mine(other.pk)]
    assert "quokka" in results[1][1][0].words
    api_for(reader).delete(f"/api/v1/comments/{secret.pk}/")
    for result in results:
        mining.keep(*result)
    assert (Mining.objects.get().pk, ThreadProfile.objects.count()) == (other.pk, 0)
    assert tables_holding("quokka") == set()
