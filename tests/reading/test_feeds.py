from lxml import etree

from posts.reading.views import crawlers
from posts.saving import save_post


def texts(response, *path):
    assert response.status_code == 200
    return [
        element.text for element in etree.fromstring(response.content).iterfind("/".join(f"{{*}}{p}" for p in path))
    ]


def test_a_title_with_a_control_character_stays_in_a_valid_feed(get, make_post):
    make_post("Tab\x0bbed", "Form\x0cfeed \x01 \uffff.", summary="Bell\x07")
    assert texts(get("/feed/"), "entry", "title") == ["Tab bed"]


def test_there_are_feeds_of_an_author_and_of_a_tag_with_its_descendants(get, make_post, other_author):
    make_post("Mango", tags=["Mango"])
    make_post("Train", tags=["Night train"], author=other_author)
    make_post("Draft", tags=["Mango"], status="draft")
    assert texts(get("/feed/"), "entry", "title") == ["Train", "Mango"]
    assert texts(get("/tags/food/feed/"), "entry", "title") == ["Mango"]
    assert texts(get("/authors/other_author/feed/"), "entry", "title") == ["Train"]


def test_an_entry_has_the_whole_text_with_links_that_work_elsewhere(get, make_post):
    make_post(text='See [this](/posts/other/), not `href="/x"`.', summary="1 < 2")
    assert texts(get("/feed/"), "entry", "summary") == ["1 &lt; 2"]
    [content] = texts(get("/feed/"), "entry", "content")
    assert 'href="http://testserver/posts/other/"' in content
    assert '<code>href="/x"</code>' in content


def test_an_entry_keeps_its_id_when_its_address_changes(get, make_post, author):
    post = make_post()
    before = texts(get("/feed/"), "entry", "id")
    post.slug = "elsewhere"
    save_post(post, author)
    assert texts(get("/feed/"), "entry", "id") == before


def test_the_sitemap_lists_what_is_public_whole_or_in_parts(get, make_post, monkeypatch):
    make_post("ข้าว", tags=["Mango"])
    make_post("About", kind="page")
    make_post("Draft", tags=["Durian"], status="draft")
    last_id = max(model.objects.latest("pk").pk for model in (crawlers.Post, crawlers.Concept, crawlers.User))
    monkeypatch.setattr(crawlers, "IDS_IN_A_PART", last_id + 1)
    whole = texts(get("/sitemap.xml"), "url", "loc")
    assert all(get(url).status_code == 200 for url in whole)
    expected = "/ /archive/ /authors/author/ /pages/about/ /posts/%E0%B8%82%E0%B9%89%E0%B8%B2%E0%B8%A7/ /tags/"
    expected += " /tags/food/ /tags/fruit/ /tags/mango/ /videos/"
    assert sorted(url.removeprefix("http://testserver") for url in whole) == expected.split()
    monkeypatch.setattr(crawlers, "IDS_IN_A_PART", last_id // 2)
    parts = texts(get("/sitemap.xml"), "sitemap", "loc")
    assert sorted(url for part in parts for url in texts(get(part), "url", "loc")) == sorted(whole)
    assert b"Sitemap: http://testserver/sitemap.xml" in get("/robots.txt").content
