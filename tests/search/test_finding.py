import random
from importlib import import_module

import pytest
from django.apps import apps

from posts.models import Post
from posts.reading import overlap
from posts.saving import save_post
from posts.search import finding
from posts.search.models import Entry
from tests.support.taxonomy import plant, select, titles


@pytest.fixture
def search(client_for):
    plant()
    return lambda query, **more: client_for().get("/search/", {"q": query, **more})


@pytest.mark.parametrize(
    ("query", "text", "decoy"),
    [
        ("นโยบาย", "รัฐบาลประกาศนโยบายการศึกษาใหม่", "รัฐบาลประกาศวันหยุด"),
        ("ข้าว", "วันนี้กินข้าวกับปลา", "วันนี้อ่านข่าวเรื่องเสื้อสีขาว"),
        ("ร้าน", "ร้านอาหารริมน้ำ", "บ้านริมน้ำ"),
        ("ร้านอาหาร", "ร้านนี้ขายอาหารทะเล", "ร้านนี้ขายรองเท้า"),
        ("ญี่ปุ่น", "คนญี่ปุ่นชอบปลา", "คนไทยชอบปลา"),
        ("รถไฟ", "นั่งรถไฟไปเที่ยว", "รถของเขาไม่มีไฟ"),
        ("running", "She runs daily.", "She walks daily."),
        ("cafe", "A small CAFÉ.", "A small cave."),
        ("C++", "Written in C++.", "Written in C and C#."),
        ("C#", "Written in C#.", "Written in C and C++."),
        ("node", "We use node.js here.", "We use Python here."),
        ("o'brien", "Ask O’Brien.", "Ask Brian."),
        ("how to boil noodles", "Boiling a noodle.", "How to boil water."),
        ('"green curry"', "A green curry.", "The curry is green."),
        ('"hot green curry" rice', "Rice and a hot green curry.", "Rice, a hot green chilli and a green curry."),
        ("the who", "Songs by The Who.", "Who sang the song?"),
        ("東京", "東京の夜", "京都の夜"),
        ("aubergine", "Grill the eggplants.", "Grill the peppers."),
        ("mangoes", "มะม่วงสุกหวานมาก", "กล้วยสุกหวานมาก"),
        ("มะม่วง", "A ripe mango.", "A ripe banana."),
        ("sleeper", "We took the night train.", "We took the train at night."),
        ("united states", "Across the United States.", "Come with us."),
    ],
)
def test_it_finds_the_text_and_not_its_near_miss(search, make_post, query, text, decoy):
    make_post("Wanted", text)
    make_post("Decoy", decoy)
    assert titles(search(query)) == ["Wanted"]


@pytest.mark.parametrize("query", ["durian", "fruits", "food", "ผลไม้", "food market", "fruit travel", "fruit sleeper"])
def test_a_tag_or_a_broader_concept_finds_a_post_that_never_says_it(search, make_post, query):
    make_post("Wanted", "A smell at the market, then the night train.", tags=["Durian", "United States"])
    make_post("Decoy", "A smell at the market.")
    assert titles(search(query)) == ["Wanted"]


def test_a_tag_with_no_words_is_found(search, make_post):
    make_post("Wanted", tags=["🎬"])
    assert titles(search("🎬")) == ["Wanted"]


def test_a_title_outranks_many_mentions_which_outrank_one(search, make_post):
    make_post("Kayak care", "Rinse it well after each trip.")
    make_post("Many", "A kayak, another kayak and a third kayak.")
    make_post("One", "A kayak, another canoe and a third raft.")
    assert titles(search("kayak")) == ["Kayak care", "Many", "One"]


def test_the_words_as_typed_outrank_scattered_ones(search, make_post):
    make_post("Together", "The river was a cold swim today.")
    make_post("Apart", "The swim was a cold river today.")
    assert titles(search("cold swim")) == ["Together", "Apart"]


def test_it_highlights_a_passage_deep_in_the_text_and_keeps_markup_as_text(search, make_post):
    make_post("<b>Kayaks</b>", "Filler words. " * 200 + "Then `<i>` the kayaking began. " + "More filler. " * 50)
    response = search("kayak")
    assert select(response, "//mark") == ["Kayaks", "kayaking"]
    assert titles(response) == ["<b>Kayaks</b>"]
    assert "<i> the kayaking began" in select(response, "//p[@class='excerpt']")[0]


def test_it_highlights_thai_words(search, make_post):
    make_post("ข่าว", "รัฐบาลประกาศนโยบายการศึกษาใหม่")
    assert select(search("นโยบาย"), "//mark") == ["นโยบาย"]


def test_a_facet_counts_what_its_link_finds(search, make_post, client_for):
    for title, tag in [("A", "Fruit"), ("B", "Mango"), ("C", "Travel")]:
        make_post(title, "At the market.", tags=[tag])
    response = search("market")
    assert select(response, "//aside//a")[0] == "Fruit 2"
    assert sorted(titles(client_for().get(select(response, "//aside//a/@href")[0]))) == ["A", "B"]


@pytest.mark.parametrize("often", [0, 2])
def test_a_common_tag_filters_as_a_rare_one_does(search, make_post, monkeypatch, often):
    monkeypatch.setattr(overlap, "OFTEN", often)
    make_post("Wanted", "A kayak.", tags=["Mango"])
    make_post("Draft", "A kayak.", tags=["Mango"], status="draft")
    make_post("Other", "A kayak.", tags=["Travel"])
    assert titles(search("kayak", tag="fruit")) == titles(search("kayak fruit")) == ["Wanted"]


def test_it_filters_by_kind(search, make_post):
    make_post("Article", "A kayak.")
    make_post("Video", "A kayak.", kind="video")
    assert titles(search("kayak", kind="video")) == ["Video"]


@pytest.mark.parametrize("status", ["draft", "private", "binned"])
def test_it_never_finds_an_unpublished_post(search, make_post, status):
    make_post("Secret mango", "Secret mango.", tags=["Mango"], status=status)
    assert titles(search("secret")) == titles(search("mango")) == []


def test_the_index_follows_edits_captions_bulk_hiding_and_deletion(search, make_post, author):
    post = make_post("Boats", "A kayak.")
    post.text = "A canoe."
    save_post(post, author)
    assert (titles(search("kayak")), titles(search("canoe"))) == ([], ["Boats"])
    captioned = Post.objects.get()
    captioned.transcript = "Hold the paddle."
    captioned.save(update_fields=["transcript"])
    save_post(post, author)  # a copy from before the captions
    assert titles(search("paddle")) == ["Boats"]
    Post.objects.update(status="private")
    assert titles(search("canoe")) == []
    Post.objects.update(status="published")
    assert titles(search("canoe")) == ["Boats"]
    Post.objects.all().delete()
    assert titles(search("canoe")) == []


@pytest.mark.parametrize(
    "filler",
    [
        "Then the rain and the wind of the north. " * 300,  # more repeats than a tsvector has positions for one word
        "Walk on. " * 9000,  # past its last position
        " ".join(f"w{number:x}" for number in range(140_000)),  # past its size
    ],
    ids=["repeats", "positions", "size"],
)
def test_words_and_phrases_are_found_at_the_end_of_a_long_post(search, make_post, filler):
    make_post("Long", f"A kayak. {filler} We reached the end of the road and saw a zebra.")
    make_post("Decoy", "The road of the end of the day.")
    for query in ['"end of the road"', "zebra", "kayak zebra", '"saw a zebra" kayak']:
        assert titles(search(query)) == ["Long"], query
    for query in ['"end of the zebra"', '"road saw"', "zebra giraffe", "zebr"]:
        assert titles(search(query)) == [], query


def test_the_migration_reindexes_entries_that_are_stale(search, make_post):
    long_post, thai_post = make_post("Long", "Walk on. " * 9000 + "The end of the road."), make_post("Thai", "เด็กๆ")
    Entry.objects.filter(post=long_post).update(words="^long long " + "walk on " * 7999 + "the end of road")
    Entry.objects.filter(post=thai_post).update(words="^thai thai เด็กๆ")
    queries = ['"end of the road"', "เด็กๆ"]
    assert [titles(search(query)) for query in queries] == [[], []]
    import_module("posts.search.migrations.0005_reindex_posts").reindex_posts(apps, None)
    assert [titles(search(query)) for query in queries] == [["Long"], ["Thai"]]


def test_an_old_title_is_found_past_the_cap(search, make_post, monkeypatch):
    monkeypatch.setattr(finding, "MAX_RESULTS", 3)
    make_post("Kayak")
    for number in range(5):
        make_post(f"Later {number}", "A kayak.")
    response = search("kayak")
    assert titles(response)[0] == "Kayak"
    assert select(response, "//*[@role='status']") == ["Over 3 posts"]


def test_a_query_is_limited_in_length(search):
    assert search("mango fruit " * 16 + "a" * 8).status_code == 200
    assert search("a" * 50_000).status_code == 400


def test_no_query_is_taken_as_syntax(search, make_post):
    make_post("Mango", "A ripe mango.", tags=["Mango"])
    pieces = [
        *"\"'\\()*:&|!^-+#.<>%_{}… ",
        " OR ",
        "NEAR(",
        "<->",
        "mango",
        "fruit",
        "่",
        "ข้าว",
        "⑴",
        "ǅ",
        "\u200b",
        "é",
    ]
    chance = random.Random(1)
    for _attempt in range(150):
        assert search("".join(chance.choices(pieces, k=chance.randint(1, 9)))).status_code == 200


def test_the_api_pages_through_the_same_results(search, make_post, api_for):
    for number in range(3):
        make_post(f"Kayak {number}", "A <kayak> & a kayak.", tags=["Mango"])
    first = api_for().get("/api/v1/search/", {"q": "kayak", "limit": 2, "tag": "fruit"}).json()
    second = api_for().get(first["next"]).json()
    assert [hit["title"] for hit in first["results"] + second["results"]] == titles(search("kayak"))
    assert (first["count"], second["next"]) == (3, None)
    assert first["results"][0]["passage_html"] == "A &amp; a <mark>kayak</mark>."
    assert first["facets"] == [{"tag": {"uri": "urn:t:mango", "slug": "mango", "label": "Mango"}, "count": 3}]
    assert api_for().get("/api/v1/search/", {"q": "kayak", "tag": "no such tag"}).json()["results"] == []
    assert api_for().get("/api/v1/search/").status_code == 400
