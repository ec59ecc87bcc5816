import io
import json

import pytest
from PIL import Image

from posts.uploads.storing import store_picture
from tests.support.taxonomy import select

EDIT_LINK = "//article//a[.='Edit']/@href"


@pytest.mark.parametrize("status", ["draft", "private", "binned"])
def test_an_unpublished_post_opens_only_for_those_who_may_edit_it(
    client_for, make_post, author, editor, other_author, status
):
    make_post("Plans", status=status)
    assert [client_for(user).get("/posts/plans/").status_code for user in (None, other_author)] == [404, 404]
    for user in (author, editor):
        page = client_for(user).get("/posts/plans/")
        assert select(page, "//p[contains(@class, 'notice')]")
        assert select(page, "//meta[@name='robots']/@content") == ["noindex"]
        assert "private" in page["Cache-Control"]


def test_the_edit_link_opens_the_editor_and_is_hidden_from_others(client_for, make_post, author, other_author):
    make_post("Mine")
    client = client_for(author)
    assert client.get(select(client.get("/posts/mine/"), EDIT_LINK)[0]).status_code == 200
    assert select(client_for(other_author).get("/posts/mine/"), EDIT_LINK) == []


def test_a_page_and_a_post_may_share_a_slug(get, make_post):
    make_post("About", "The post.")
    make_post("About", "The page.", kind="page")
    assert select(get("/pages/about/"), "//*[@class='prose']") == ["The page."]
    assert select(get("/posts/about/"), "//*[@class='prose']") == ["The post."]


def test_a_standalone_page_links_to_no_tag_that_would_not_list_it(get, make_post):
    make_post("About", kind="page", tags=["kites"])
    assert select(get("/pages/about/"), "//a[@rel='tag']") == select(get("/search/?q=about"), "//a[@rel='tag']") == []


def test_samples_and_automatic_tags_are_marked(get, make_post):
    post = make_post("Marked", tags=["Mango", "Durian"], is_sample=True)
    post.assignments.filter(tag__name="Mango").update(source="auto", is_confirmed=False)
    for path in ("/", "/posts/marked/"):
        assert select(get(path), "//a[@class='chip auto']") == ["Mango"]
        assert select(get(path), "//*[@class='badge']") == ["Sample"]


def test_it_describes_itself_and_its_concepts_to_other_sites(get, make_post, author):
    picture = io.BytesIO()
    Image.new("RGB", (1800, 900)).save(picture, "PNG")
    picture.seek(0)
    make_post('A "ripe" </script> mango', slug="ripe", tags=["Mango"], cover=store_picture(picture, "a.png", author))
    page = get("/posts/ripe/?utm_source=x")
    assert select(page, "//link[@rel='canonical']/@href") == ["http://testserver/posts/ripe/"]
    assert select(page, "//meta[@property='og:title']/@content") == ['A "ripe" </script> mango']
    schema = json.loads(select(page, "//script[@type='application/ld+json']")[0])
    assert (schema["@type"], schema["headline"]) == ("BlogPosting", 'A "ripe" </script> mango')
    assert [(term["@id"], term["name"]) for term in schema["about"]] == [("urn:t:mango", "Mango")]
    for response in (page, get("/")):
        sizes = select(response, "//main//img/@srcset")[0].split(", ")
        assert len(sizes) > 1
        assert all(get(size.split()[0]).status_code == 200 for size in sizes)


def test_related_posts_come_from_ever_further_in_the_hierarchy(get, make_post):
    make_post("Subject", tags=["Mango"])
    for title, tag in [("Same", "Mango"), ("Sibling", "Durian"), ("Cousin", "Aubergine"), ("Far", "Night train")]:
        make_post(title, tags=[tag])
    make_post("Hidden", tags=["Mango"], status="private")
    assert select(get("/posts/subject/"), "//*[@class='related']//a") == ["Same", "Sibling", "Cousin"]


def test_more_and_rarer_shared_tags_rank_higher(get, make_post):
    make_post("Subject", tags=["Mango", "Night train", "kites"])
    make_post("Two", tags=["Mango", "Night train"])
    make_post("Rare", tags=["kites"])
    for number in range(3):
        make_post(f"Common {number}", tags=["Mango"])
    assert select(get("/posts/subject/"), "//*[@class='related']//a") == ["Two", "Rare", "Common 2"]
