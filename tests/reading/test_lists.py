import random
from datetime import UTC, datetime

import pytest

from common.models import User
from ontology_admin.models import Closure, Concept
from posts.addresses import remember_address
from posts.reading import listing, overlap
from posts.reading.conditions import Selection
from posts.reading.listing import Place, page_after, page_before
from tests.support.taxonomy import select, titles


def test_the_home_page_lists_public_articles_and_videos_newest_first(get, make_post, day):
    make_post("Second", published_at=day(2), kind="video")
    make_post("First", published_at=day(1))
    make_post("About", kind="page")
    for status in ("draft", "private", "binned"):
        make_post(status, status=status)
    make_post("Tomorrow", published_at=day(100_000))
    assert titles(get("/")) == ["Second", "First"]
    assert titles(get("/?kind=article")) == ["First"]
    assert titles(get("/videos/")) == ["Second"]


def test_older_and_newer_walk_every_post_once_when_dates_tie(get, make_post, day):
    for number in range(45):
        make_post(f"Post {number}", published_at=day(number // 30))
    pages = [get("/")]
    while older := select(pages[-1], "//a[@rel='next']/@href"):
        pages.append(get(older[0]))
    assert [title for page in pages for title in titles(page)] == [f"Post {n}" for n in reversed(range(45))]
    back = get(select(pages[2], "//a[@rel='prev']/@href")[0])
    assert titles(back) == titles(pages[1])
    first = get(select(back, "//a[@rel='prev']/@href")[0])
    assert (titles(first), select(first, "//a[@rel='prev']")) == (titles(pages[0]), [])


def test_any_selection_pages_through_what_a_plain_filter_gives(get, make_post, day, author, other_author, monkeypatch):
    for module, name, value in [
        (listing, "REACH", 1),
        (listing, "FAR", 1),
        (listing, "GROWTH", 2),
        (listing, "FEW", 2),
        (overlap, "FEW", 2),
    ]:
        monkeypatch.setattr(module, name, value)
    chance, concepts = random.Random(0), list(Concept.objects.order_by("uri"))
    posts = [
        make_post(
            tags=[concept.uri for concept in chance.sample(concepts, chance.randint(0, 3))],
            published_at=day(chance.randrange(8)),
            kind=chance.choice(["article", "video"]),
            status=chance.choice(["published"] * 5 + ["draft"]),
            author=chance.choice([author, other_author]),
        )
        for _ in range(40)
    ]
    links = Closure.objects.values_list("ancestor", flat=True)
    above = {post: set(links.filter(descendant__assignments__content_object=post)) for post in posts}
    for _attempt in range(200):
        monkeypatch.setattr(listing, "MANY", chance.choice([0, 0, 12]))
        monkeypatch.setattr(overlap, "SELDOM", chance.choice([0, 2]))
        asked = Selection(
            tuple(concept.pk for concept in chance.sample(concepts, chance.randint(0, 3))),
            chance.choice(["", "", "video", "article"]),
            chance.choice([None, None, author.pk]),
            chance.choice([None, day(2)]),
            chance.choice([None, day(6)]),
        )
        expected = [
            post.pk
            for post in sorted(posts, key=lambda post: (post.published_at, post.pk), reverse=True)
            if post.is_public
            and above[post] >= set(asked.tags)
            and asked.kind in ("", post.kind)
            and asked.author in (None, post.author_id)
            and (asked.since or day(0)) <= post.published_at < (asked.until or day(9))
        ]
        pages = [page_before(asked, None, 3)]
        while pages[-1].older:
            pages.append(page_before(asked, pages[-1].older, 3))
            assert page_after(asked, pages[-1].newer, 3).ids == pages[-2].ids
        assert [pk for page in pages for pk in page.ids] == expected
        if len(expected) > 1:
            second = next(post for post in posts if post.pk == expected[1])
            assert page_after(asked, Place(second.published_at, second.pk), 3) == pages[0]


def test_an_author_has_a_page_only_once_they_have_a_public_post(get, make_post, other_author, reader):
    make_post("Mine")
    make_post("Theirs", author=other_author, status="draft")
    User.objects.update(is_active=False)  # as imported authors are
    assert titles(get("/authors/author/")) == ["Mine"]
    assert get("/authors/other_author/").status_code == get("/authors/reader/").status_code == 404


def test_the_archive_counts_months_in_the_sites_time_zone(get, make_post, settings):
    settings.TIME_ZONE = "Asia/Bangkok"
    make_post("New year", published_at=datetime(2023, 12, 31, 20, tzinfo=UTC))
    make_post("Old", published_at=datetime(1903, 5, 5, tzinfo=UTC))
    make_post("Draft", published_at=datetime(2020, 5, 5, tzinfo=UTC), status="draft")
    archive = get("/archive/")
    assert select(archive, "//main//li/a/@href") == ["/archive/2024/1/", "/archive/1903/5/"]
    assert select(archive, "//main//h2") == ["2024 1 post", "1903 1 post"]
    assert titles(get("/archive/2024/1/")) == titles(get("/archive/2024/")) == ["New year"]
    assert titles(get("/archive/2023/12/")) == []


def test_a_plain_wordpress_address_leads_to_its_post(get, make_post):
    remember_address("/?p=7", make_post("Moved"))
    assert get("/?p=7").url == "/posts/moved/"


@pytest.mark.parametrize("path", ["/", "/videos/", "/tags/", "/tags/food/", "/archive/", "/search/?q=rice"])
def test_an_empty_page_says_so(get, path):
    assert select(get(path), "//*[@class='empty']/h2")


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/?before=soon", 400),
        ("/?after=-99999999999999999_1", 400),
        ("/?before=99999999999999999_999999999999999999", 200),
        ("/?kind=poem", 400),
        ("/?tag=unknown", 404),
        ("/?tag=food&tag=fruit&tag=mango&tag=durian&tag=travel", 200),
        ("/?" + "&".join(f"tag={number}" for number in range(500)), 400),
        ("/tags/?page=0", 404),
        ("/tags/?page=" + "9" * 5000, 404),
        ("/archive/0/", 404),
        ("/archive/9999/", 404),
        ("/archive/2024/13/", 404),
        ("/sitemap-0.xml", 404),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_address_is_refused_plainly(get, path, status):
    assert get(path).status_code == status


@pytest.mark.parametrize(
    ("path", "most"),
    [("/", 5), ("/tags/food/", 12), ("/posts/post-0/", 10), ("/tags/", 6), ("/archive/", 5), ("/feed/", 6)],
)
def test_a_page_makes_few_queries_however_many_posts_it_shows(
    get, make_post, django_assert_max_num_queries, path, most
):
    for number in range(22):
        make_post(f"Post {number}", tags=["Mango", "Tomato"])
    with django_assert_max_num_queries(most):
        assert get(path).status_code == 200
