import json

import pytest

from ontology_admin.merging import merge_concepts
from ontology_admin.models import Concept
from posts.reading import tree
from tests.support.taxonomy import select, titles


def test_a_tag_lists_its_narrower_concepts_posts_once_each(get, make_post):
    make_post("Salad", tags=["Mango", "Tomato", "Fruit"])
    make_post("Curry", tags=["Aubergine"])
    make_post("Sleeper", tags=["Night train"])
    page = get("/tags/food/")
    assert titles(page) == ["Curry", "Salad"]
    assert select(page, "//nav[@aria-label='Narrower tags']/a") == ["Fruit", "Vegetable"]
    assert select(page, "//header/p") == ["What people eat.", "2 posts · narrower tags included"]


def test_a_tag_with_two_parents_has_two_trails(get):
    trails = select(get("/tags/tomato/"), "//p[@class='trail']")
    assert sorted(trails) == ["TagsFoodFruit", "TagsFoodVegetable"]


def test_tags_combine_and_come_apart_by_their_links(get, make_post):
    make_post("Dining car", tags=["Mango", "Night train"])
    make_post("Orchard", tags=["Mango"])
    both = get(select(get("/tags/fruit/"), "//aside//a[contains(., 'Night train')]/@href")[0])
    assert titles(both) == ["Dining car"]
    assert titles(get(select(both, "//a[contains(@class, 'chosen')]/@href")[0])) == ["Orchard", "Dining car"]


def test_the_tree_shows_only_branches_that_have_posts(get, make_post):
    make_post(tags=["Mango", "kites"])
    make_post(tags=["Night train"], status="draft")
    assert select(get("/tags/"), "//main//a") == ["Food", "Fruit", "Mango", "kites"]


def test_every_tag_is_reached_when_a_page_cannot_hold_them_all(get, make_post, monkeypatch):
    for limit in ("ROOTS_ON_A_PAGE", "BRANCHES_ON_A_PAGE", "NARROWER_ON_A_PAGE"):
        monkeypatch.setattr(tree, limit, 1)
    make_post(tags=["Mango", "Aubergine", "kites"])
    assert select(get("/tags/"), "//main//a") == ["Food", "Next →"]
    assert select(get("/tags/?page=2"), "//main//a") == ["kites", "← Previous"]
    assert select(get("/tags/food/?narrower=2"), "//nav[@aria-label='Narrower tags']/a") == ["Vegetable"]


@pytest.mark.parametrize("name", ["ข้าว", "🎬", "C++", "Bangkok, Thailand", '</script><b a="'])
def test_any_tags_link_opens_its_page(get, make_post, name):
    make_post("Tagged", tags=[name])
    page = get(select(get("/posts/tagged/"), "//a[@rel='tag']/@href")[0])
    assert (select(page, "//h1"), titles(page)) == ([name], ["Tagged"])
    assert json.loads(select(page, "//script[@type='application/ld+json']")[0])["about"]["name"] == name


def test_a_tag_that_only_a_draft_carries_leaves_no_trace(get, make_post):
    make_post("Public", tags=["Mango"])
    make_post("Plans", tags=["layoffs", "Mango"], status="draft")
    pages = ["/", "/tags/", "/tags/mango/", "/posts/public/", "/feed/", "/sitemap.xml", "/search/?q=mango"]
    for path in [*pages, "/api/v1/posts/", "/api/v1/search/?q=layoffs", "/search/?q=layoff"]:
        assert b"layoffs" not in get(path).content, path
    for path in ("/tags/layoffs/", "/tags/layoffs/feed/", "/?tag=layoffs", "/search/?q=a&tag=layoffs"):
        assert get(path).status_code == 404, path
    assert select(get("/tags/mango/"), "//header/p") == ["1 post"]


def test_a_merged_tags_address_redirects(get, make_post):
    make_post(tags=["film", "movie"])
    film, movie = (Concept.objects.get(name=name).pk for name in ("film", "movie"))
    merge_concepts(None, [movie], film)
    moved = get("/tags/movie/?kind=video")
    assert (moved.status_code, moved.url) == (301, "/tags/film/?kind=video")
    assert get("/tags/movie/feed/").status_code == 200


def test_labels_follow_the_chosen_language(get, make_post):
    make_post(tags=["Mango", "kites"])
    assert get("/language/th/?next=/tags/").url == "/tags/"
    assert select(get("/tags/"), "//main//a") == ["อาหาร", "ผลไม้", "มะม่วง", "kites"]
    assert get("/language/xx/").status_code == 404


@pytest.mark.parametrize("elsewhere", ["https://example.org/", "//example.org/", "/\\example.org", "javascript:1", ""])
def test_choosing_a_language_never_leaves_the_site(get, elsewhere):
    assert get("/language/en/", {"next": elsewhere}).url == "/"


def test_a_filtered_tag_page_does_not_show_the_whole_tags_count(get, make_post):
    make_post("Salad", tags=["Mango", "Tomato"])
    make_post("Juice", tags=["Mango"])
    assert "2 posts" in get("/tags/mango/").text
    assert "2 posts" not in get("/tags/mango/?tag=tomato").text
