import pytest

from tagging.learning.tagger import retrain
from tests.support.jobs import run_jobs
from tests.tagging.support import import_posts, tags

pytestmark = pytest.mark.usefixtures("concepts")
URL = "/api/v1/suggestions/"


def test_a_text_gets_a_domain_and_explained_suggestions(api_for, author):
    advice = api_for(author).post(URL, {"title": "Espresso", "text": "With a mango.", "limit": 1}).json()
    (best,) = advice["suggestions"]
    assert advice["domain"]["label"] == "Food"
    assert (best["uri"], best["path"], best["words"], best["auto"]) == (
        "urn:t:coffee",
        ["Food", "Drink"],
        ["Espresso"],
        True,
    )
    assert 0 < best["score"] < 1


@pytest.mark.parametrize("text", ["", "ᚠᚢᚦᚨᚱᚲ ᚷᚹᚺ", "x" * 1_000_000], ids=["empty", "runes", "longest"])
def test_odd_texts_get_an_answer(api_for, author, text):
    assert api_for(author).post(URL, {"text": text}).json() == {"domain": None, "suggestions": []}


@pytest.mark.parametrize("body", [{"text": "x" * 1_000_001}, {"limit": 0}, {"limit": 10**9}, {"title": ["a"]}, []])
def test_bad_input_is_refused(api_for, author, body):
    assert api_for(author).post(URL, body).status_code == 400


def test_a_posts_suggestions_are_accepted_and_rejected(api_for, author):
    (post,), api = import_posts("Tea", text="With a mango.", author=author), api_for(author)
    url = f"/api/v1/posts/{post.pk}/suggestions/"
    assert [s["label"] for s in api.get(url).json()["suggestions"]][:2] == ["Tea", "Mango"]
    left = api.post(url, {"accept": ["urn:t:mango"], "reject": ["Tea"]}).json()
    run_jobs()
    assert not {"Tea", "Mango"} & {s["label"] for s in left["suggestions"]}
    assert ([concept["label"] for concept in left["rejected"]], tags(post)) == (["Tea"], {"Mango"})


def test_they_are_for_those_who_can_edit_the_post(api_for, make_post, reader, other_author, editor):
    url = f"/api/v1/posts/{make_post().pk}/suggestions/"
    assert [api_for(user).get(url).status_code for user in (None, reader, other_author, editor)] == [401, 403, 404, 200]


def test_similar_posts_are_only_those_that_the_asker_may_see(api_for, make_post, other_author):
    for status in ("draft", "private", "published"):
        make_post(status, "Monks, incense and a stupa.", tags=["Temple"], status=status)
    retrain()
    best = api_for(other_author).post(URL, {"text": "Monks, incense and a stupa."}).json()["suggestions"][0]
    assert [post["title"] for post in best["similar"]] == ["published"]


def test_rejecting_a_name_does_not_tell_whether_a_draft_has_it(api_for, client_for, make_post, other_author):
    make_post(tags=["Layoffs"], status="draft")
    own = make_post(author=other_author)
    answer = api_for(other_author).post(f"/api/v1/posts/{own.pk}/suggestions/", {"reject": ["layoffs", "Tea"]})
    assert [concept["label"] for concept in answer.json()["rejected"]] == ["Tea"]
    assert "Layoffs" not in client_for(other_author).get(f"/studio/posts/{own.pk}/").text
