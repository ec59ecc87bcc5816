import pytest

from posts.models import Post
from tagging.models import Assignment
from tests.support.jobs import run_jobs

POSTS = "/api/v1/posts/"


def labels(answer):
    return [tag["label"] for tag in answer.json()["tags"]]


def test_a_new_post_is_a_draft_unless_it_says_otherwise(api_for, author):
    api = api_for(author)
    assert api.post(POSTS, {"title": "Secret"}).json()["status"] == "draft"
    api.post(POSTS, {"title": "Tea", "status": "published", "tags": ["machine learning", "Bangkok, Thailand"]})
    listing = api_for(None).get(POSTS).json()
    assert listing["next"] is None
    (post,) = listing["results"]
    assert {(tag["label"], tag["source"]) for tag in post["tags"]} == {
        ("machine learning", "author"),
        ("Bangkok, Thailand", "author"),
    }


def test_tags_replace_and_the_job_sees_the_new_ones(api_for, author, make_post):
    post = make_post("Tea", "Tea, tea and more tea.", tags=["tea"])
    assert labels(api_for(author).patch(f"{POSTS}{post.pk}/", {"tags": ["coffee"]})) == ["coffee"]
    run_jobs()
    assert list(Assignment.objects.values_list("tag__name", flat=True)) == ["coffee"]


def test_a_colleagues_wording_is_replaced_only_knowingly(api_for, author, editor, make_post):
    url = f"{POSTS}{make_post().pk}/"
    version = api_for(editor).patch(url, {"text": "Theirs.", "version": 1}).json()["version"]
    assert [api_for(author).patch(url, {"text": "Mine."} | more).status_code for more in ({}, {"version": 1})] == [
        409,
        409,
    ]
    assert api_for(author).patch(url, {"text": "Mine.", "version": version}).status_code == 200
    assert api_for(author).patch(url, {"text": "Mine again."}).json()["text"] == "Mine again."


def test_deleting_bins_and_revisions_restore(api_for, author, make_post):
    api, url = api_for(author), f"{POSTS}{make_post(text='One.').pk}/"
    api.patch(url, {"text": "Two."})
    first = api.get(f"{url}revisions/").json()["results"][-1]
    assert api.post(f"{url}revisions/{first['id']}/restore/").json()["text"] == "One."
    api.delete(url)
    post = Post.objects.get(status="binned")
    assert api.post(f"{POSTS}bulk/", {"ids": [post.pk], "action": "delete"}).json() == {"changed": 1}
    assert not Post.objects.exists()


@pytest.mark.parametrize(
    ("body", "status"),
    [(b"[" * 100_000, 400), (b"{", 400), (b'{"title": "\\u0000"}', 400), (b"[]", 400), (b" " * 2**25, 413)],
    ids=["nested", "cut", "null", "list", "huge"],
)
def test_a_bad_body_is_refused_with_its_cause(api_for, author, body, status):
    answer = api_for(author).post(POSTS, body, content_type="application/json")
    assert (answer.status_code, bool(answer.json())) == (status, True)


def test_the_rate_limit_cannot_be_dodged_with_a_forged_header(api_for, settings, monkeypatch):
    monkeypatch.setattr("common.rates.time.time", lambda: 1_800_000_000.0)
    settings.API_REQUESTS_PER_MINUTE = 3
    statuses = [
        api_for(None).get("/api/v1/concepts/", headers={"X-Forwarded-For": f"192.0.2.{n}"}).status_code
        for n in range(5)
    ]
    assert statuses == [200, 200, 200, 429, 429]


@pytest.mark.parametrize(
    ("first", "slug"),
    [
        ({}, "rice"),
        ({"title": "Ri", "published_at": "2999-01-01T00:00Z"}, "rice"),
        ({"title": "Ri", "slug": "mine"}, "mine"),
        ({"title": "Ri", "status": "published"}, "ri"),
    ],
)
def test_an_address_follows_the_title_until_it_is_chosen_or_published(api_for, author, first, slug):
    api = api_for(author)
    pk = api.post("/api/v1/posts/", first, format="json").json()["id"]
    changed = api.patch(f"/api/v1/posts/{pk}/", {"title": "Rice", "status": "published"}, format="json")
    assert changed.json()["slug"] == slug


@pytest.mark.parametrize(
    "fields",
    [
        {"private": True},
        {"publish_at": "2100-01-01T00:00Z"},
        {"content": "Lost."},
        {"html": "<p>Lost.</p>"},
        {"author": "editor"},
        {"published_at": "0027-01-05T10:00Z"},
    ],
    ids=str,
)
def test_a_field_that_would_be_ignored_or_misread_is_rejected(api_for, author, fields):
    response = api_for(author).post(POSTS, {"title": "Rice", "status": "published"} | fields)
    assert (response.status_code, response.json().keys()) == (400, fields.keys())
    assert not Post.objects.exists()


def test_a_response_can_be_sent_back_with_a_change(api_for, author, make_post):
    api, url = api_for(author), f"{POSTS}{make_post().pk}/"
    resource = {name: value for name, value in api.get(url).json().items() if value is not None}
    assert api.patch(url, resource | {"title": "New"}).json()["title"] == "New"


def test_scheduling_for_a_past_date_does_not_publish(api_for, author):
    response = api_for(author).post(POSTS, {"status": "scheduled", "published_at": "2020-01-05T10:00Z"})
    assert (response.status_code, "has passed" in response.json()["detail"]) == (400, True)


def test_a_post_that_someone_else_made_private_is_published_only_with_its_version(api_for, author, editor, make_post):
    url = f"{POSTS}{make_post().pk}/"
    version = api_for(editor).patch(url, {"status": "private"}).json()["version"]
    assert api_for(author).patch(url, {"status": "published", "text": "Mine."}).status_code == 409
    rejected = api_for(author).get(f"{url}revisions/").json()["results"][0]
    assert (rejected["text"], rejected["is_applied"]) == ("Mine.", False)
    assert api_for(author).post(f"{url}revisions/{rejected['id']}/restore/", {"version": 1}).status_code == 409
    assert api_for(author).patch(url, {"status": "published", "version": version}).json()["status"] == "published"


def test_a_bulk_change_skips_posts_with_a_newer_version(api_for, author, make_post):
    ids = [make_post(status="draft").pk for _ in range(2)]
    api_for(author).patch(f"{POSTS}{ids[0]}/", {"text": "Newer."})
    response = api_for(author).post(f"{POSTS}bulk/", {"ids": ids, "versions": [1, 1], "action": "publish"})
    assert response.json() == {"changed": 1, "stale_ids": ids[:1]}
