import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from common.models import SiteSettings
from tagging.pages import review as review_page
from tests.support.jobs import run_jobs
from tests.tagging.support import edit, suggested, tags, teach

pytestmark = pytest.mark.usefixtures("concepts")
QUEUE, QUALITY = "/studio/tagging/", "/studio/tagging/quality/"


@pytest.fixture
def posts(make_post):
    SiteSettings(pk=1, tagging_method="paper").save()  # whose scores are the same in every release
    posts = [make_post(title, "With a mango.") for title in ("Tea", "Tea again", "Coffee")]
    run_jobs("tagging.tag")
    return posts


def listed(response):
    return re.findall(r'name="items" value="([0-9:]+)"', response.text)


def test_ticked_tags_are_accepted_together_and_one_is_rejected_alone(client_for, editor, posts):
    client = client_for(editor)
    coffee, *teas = listed(client.get(QUEUE))
    assert "Accepted 2 tags" in client.post(QUEUE, {"action": "accept", "items": teas}, follow=True).text
    assert "Nothing to review" in client.post(QUEUE, {"action": f"reject {coffee}"}, follow=True).text
    assert [tags(post) for post in posts] == [{"Tea"}, {"Tea"}, set()]


def test_all_that_a_filter_matches_is_answered_beyond_the_page(client_for, editor, posts, concepts, monkeypatch):
    monkeypatch.setattr(review_page, "PAGE_SIZE", 2)
    client, url = client_for(editor), f"{QUEUE}?queue=suggested&tag={concepts['mango'].pk}"
    assert "Accept all 3" in client.get(url).text
    client.post(url, {"action": "accept all"})
    assert [tags(post) for post in posts] == [{"Tea?", "Mango"}, {"Tea?", "Mango"}, {"Coffee?", "Mango"}]


def test_accept_all_covers_only_the_tags_that_were_counted(client_for, editor, posts, make_post, monkeypatch):
    monkeypatch.setattr(review_page, "PAGE_SIZE", 1)
    client = client_for(editor)
    stale_version = client.get(QUEUE).context["version"]
    edit(posts[0], {"remove": ["Tea"]})
    response = client.post(QUEUE, {"action": "accept all", "version": stale_version}, follow=True)
    assert "The list has changed" in response.text and tags(posts[1]) == {"Tea?"}
    later = make_post("Beach")
    run_jobs("tagging.tag")
    client.post(QUEUE, {"action": "accept all", "version": response.context["version"]})
    assert [tags(post) for post in (*posts, later)] == [set(), {"Tea"}, {"Coffee"}, {"Beach?"}]


def test_unlikely_suggestions_are_left_out_of_the_queue(client_for, editor, posts):
    posts[0].suggestions.update(score=0.1)
    assert len(listed(client_for(editor).get(f"{QUEUE}?queue=suggested"))) == 2


def test_a_stale_page_does_not_overrule_the_author(client_for, editor, posts):
    items = listed(client_for(editor).get(QUEUE))
    edit(posts[0], {"add": ["Tea"]})
    client_for(editor).post(QUEUE, {"action": "reject", "items": items})
    assert [tags(post) for post in posts] == [{"Tea"}, set(), set()]


def test_a_longer_queue_costs_no_more_queries(client_for, editor, posts, make_post):
    client = client_for(editor)

    def queries():
        with CaptureQueriesContext(connection) as captured:
            client.get(QUEUE)
        return len(captured)

    queries()
    before = queries()
    for title in ("Beach", "Temple", "Rice"):
        make_post(title)
    run_jobs("tagging.tag")
    queries()
    assert queries() == before


def test_the_api_lists_and_answers_the_queue(api_for, editor, posts):
    api, url = api_for(editor), "/api/v1/tagging/review/"
    first = api.get(url, {"limit": 2}).json()
    items = first["results"] + api.get(first["next"]).json()["results"]
    assert [(item["post"]["title"], item["tag"]["words"]) for item in items] == [
        ("Coffee", ["Coffee"]),
        ("Tea again", ["Tea"]),
        ("Tea", ["Tea"]),
    ]
    pairs = [{"post": item["post"]["id"], "concept": item["tag"]["id"]} for item in items]
    assert api.post(url, {"accept": pairs[:2], "reject": pairs[1:]}).json() == {"accepted": 2, "rejected": 1}
    assert api.get(url, {"queue": "suggested"}).json()["results"]


def test_the_quality_page_counts_answers_and_bars_a_tag(client_for, api_for, editor, posts, make_post):
    edit(posts[0], {"remove": ["Mango"], "add": ["Tea", "my own"]})
    edit(posts[1], {"remove": ["Mango", "Tea"]})
    report = api_for(editor).get("/api/v1/tagging/quality/").json()
    assert report["overall"] == {"accepted": 1, "rejected": 3, "rate": 0.25}
    assert (report["automatic"]["rate"], [week["rate"] for week in report["weeks"]]) == (0.5, [0.25])
    assert [(row["label"], row["rejected"]) for row in report["most_rejected"]] == [("Mango", 2), ("Tea", 1)]
    client = client_for(editor)
    assert "will no longer be suggested" in client.post(QUALITY, {"bar": "mango"}, follow=True).text
    assert "Mango" not in suggested(edit(posts[2]))
    client.post(QUALITY, {"allow": "urn:t:mango"})
    assert "Mango" in suggested(edit(posts[2]))
    assert "There is no tag called" in client.post(QUALITY, {"bar": "nothing"}, follow=True).text


def test_measuring_needs_tagged_posts_and_then_fills_the_page(client_for, api_for, editor, make_post):
    client = client_for(editor)
    assert (
        "needs 10 posts with confirmed tags; there are 0"
        in client.post(QUALITY, {"action": "measure"}, follow=True).text
    )
    teach(make_post, each=5)
    assert "Measuring…" in client.post(QUALITY, {"action": "measure"}, follow=True).text
    run_jobs()
    assert "on the 3 newest tagged posts" in client.get(QUALITY).text
    report = api_for(editor).get("/api/v1/tagging/quality/").json()
    assert (report["measurement"]["figures"]["ndcg"], report["model"]["posts"]) == (1, 15)
