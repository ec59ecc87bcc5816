import pytest

from posts.reading import api_listing


@pytest.fixture
def listed(get, api_for):
    def listed(user=None, **filters):
        client, found = api_for(user), []
        page = client.get("/api/v1/posts/", filters).json()
        while found.extend(post["title"] for post in page["results"]) or page["next"]:
            page = client.get(page["next"]).json()
        return found

    return listed


def test_it_filters_public_posts(listed, make_post, day, other_author):
    make_post("Salad", tags=["Mango", "Night train"], published_at=day(0))
    make_post("Clip", tags=["Durian"], kind="video", published_at=day(1))
    make_post("Theirs", author=other_author, published_at=day(2))
    make_post("About", kind="page")
    assert listed(limit=1) == ["Theirs", "Clip", "Salad"]
    assert listed(tag="fruit") == listed(tag="urn:t:food") == listed(tag="ผลไม้", limit=1) == ["Clip", "Salad"]
    assert listed(tag=["fruit", "travel"]) == ["Salad"]
    assert listed(kind="video") == listed(since="2024-01-02", until="2024-01-02") == ["Clip"]
    assert listed(author="other_author") == ["Theirs"]
    assert listed(kind="page") == ["About"]
    assert listed(tag="unknown") == listed(author="nobody") == []


def test_other_statuses_list_only_what_the_caller_may_edit(listed, make_post, author, other_author, editor, reader):
    make_post("Mine", status="draft", tags=["Mango"])
    make_post("Theirs", status="draft", author=other_author)
    make_post("Public")
    assert listed(status="draft") == listed(reader, status="any") == []
    assert listed(author, status="draft") == listed(editor, status="draft", tag="food") == ["Mine"]
    assert listed(editor, status="any", limit=1) == ["Public", "Theirs", "Mine"]
    assert listed(editor) == ["Public"]


def test_an_editors_list_finds_tags_that_only_long_unchanged_posts_share(listed, make_post, editor, monkeypatch):
    monkeypatch.setattr(api_listing, "FEW", 2)
    make_post("Draft", status="draft", tags=["Mango", "Night train"])
    make_post("Page", kind="page", tags=["Durian", "Travel"])
    make_post("Public", tags=["Fruit", "Travel"])
    for tag in ["Mango", "Travel"] * 3:
        make_post(tags=[tag])
    assert listed(editor, status="any", tag=["food", "travel"], limit=1) == ["Public", "Page", "Draft"]


@pytest.mark.parametrize("query", ["limit=101", "limit=0", "cursor=x", "until=9999-12-31", "kind=x", "tag=a&" * 6])
def test_a_bad_filter_is_refused(get, query):
    assert get(f"/api/v1/posts/?{query}").status_code == 400
