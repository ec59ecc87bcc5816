import json
import random

import numpy as np
import pytest

from comments.engine import methods
from comments.engine.ranker import SHIPPED_WEIGHTS, load_ranker
from comments.engine.site import Post, Site, Tag, Vocabulary
from comments.engine.thread import Thread
from comments.engine.training import Example, train_ranker
from common.errors import InputError
from tests.comments.samples import CODING, COOKING, TRAVEL, chatter


def mine(comments, tags=(), posts=(), limit=10, method="default"):
    thread = methods.read_thread(comments, method)
    return methods.mine(thread, Site(Vocabulary(tags), [*posts, Post(thread.profile, thread.size)]), method, limit)


def labels(comments, **options):
    return [suggestion.label for suggestion in mine(comments, **options).suggestions]


def test_it_finds_the_subjects_and_no_filler():
    found = labels(chatter(COOKING))
    assert set(found[:6]) == set(COOKING)
    assert not {"video", "overall", "awesome", "thanks", "lol", "great"} & {label.lower() for label in found}


def test_names_stay_whole():
    found = labels(
        [
            "I did not expect Logan Paul to explain ASP.NET this well",
            "Why is Logan Paul teaching C++ now?",
            "ASP.NET beats C++ for this, says Logan",
            "more Breath of the Wild please, and Logan Paul's dog",
            "He played Breath of the Wild while ASP.NET was building.",
        ]
    )
    assert {"Logan Paul", "ASP.NET", "C++", "Breath of the Wild"} <= set(found)
    assert not {"Logan", "Paul", "ASP", "NET", "Wild"} & set(found)


def test_links_mentions_times_and_emoji_are_not_words():
    comments = [f"@somebody https://example.com/durian{n} 12:3{n} 2024-05-0{n} 🎉 mango" for n in range(3)]
    assert labels(comments) == ["mango"]


def test_it_mines_thai():
    found = labels(
        [
            "ต้มยำกุ้งน่ากินมากค่ะ",
            "ใส่ตะไคร้เยอะๆ หอมมากครับ",
            "ขอสูตรต้มยำกุ้งหน่อยได้ไหมคะ",
            "ที่บ้านปลูกตะไคร้กับมะนาว",
            "ต้มยำกุ้งต้องบีบมะนาวทีหลัง ขอบคุณครับ",
        ]
    )
    assert set(found[:3]) == {"ต้มยำกุ้ง", "ตะไคร้", "มะนาว"}
    assert not {"ครับ", "ค่ะ", "มาก", "ขอบคุณ"} & set(found)


def test_a_known_concept_is_matched_by_any_label_and_offered_once():
    film = Tag(7, "Film", ("movie", "motion picture"))
    comments = ["Best movies of the decade", "that motion picture changed me", "a film for the ages", "my movie night"]
    found = mine(comments, tags=[film]).suggestions
    assert (found[0].label, found[0].tag_id, found[0].comments.tolist()) == ("Film", 7, [0, 1, 2, 3])
    assert [one.tag_id for one in found].count(7) == 1


def test_similar_posts_lend_tags_that_nobody_says():
    threads = [
        (Thread(chatter(subjects, seed=n)), tag) for n in range(6) for subjects, tag in ((COOKING, 1), (CODING, 2))
    ]
    posts = [Post(thread.profile, thread.size, "", (tag,)) for thread, tag in threads]
    found = mine(chatter(COOKING, seed=9), tags=[Tag(1, "Thai food"), Tag(2, "programming")], posts=posts).suggestions
    lent = next(one for one in found if one.tag_id)
    assert (lent.label, len(lent.comments), lent.topic) == ("Thai food", 0, None)
    assert "programming" not in [one.label for one in found]


@pytest.mark.parametrize(
    ("comments", "expected"),
    [
        (["My tomato plants wilted", "Water the seedlings at dawn", "Great video!", "Slugs again", "Use compost"], []),
        (["My tomato plants wilted", "Great video, more please", "Thanks", "I grow coriander", "Use compost"], []),
        (
            ["Is galangal like ginger?", "Bruise the lemongrass", "Great video!", "More fish sauce", "Yum"],
            ["Thai food"],
        ),
    ],
    ids=["unrelated", "one shared word", "related"],
)
def test_a_short_thread_borrows_tags_only_from_posts_on_its_subject(comments, expected):
    threads = [
        (Thread(chatter(subjects, seed=n)), tag) for n in range(6) for subjects, tag in ((COOKING, 1), (CODING, 2))
    ]
    posts = [Post(thread.profile, thread.size, "", (tag,)) for thread, tag in threads]
    suggestions = mine(comments, [Tag(1, "Thai food"), Tag(2, "programming")], posts, limit=30).suggestions
    assert [suggestion.label for suggestion in suggestions if suggestion.tag_id] == expected


def test_a_name_is_also_counted_in_lower_case_and_inside_longer_names():
    comments = [
        "I replay Misty Harbor Tales every winter",
        "Nothing beats Misty Harbor Tales, honestly",
        "Is Misty Harbor Tales on sale?",
        "My brother finished Misty Harbor Tales twice",
        "we rented Misty Harbor Tales Deluxe once",
        "they remade Misty Harbor Tales Deluxe badly",
        "bought misty-harbor tales yesterday",
        "a harbor at dusk",
    ]
    mentions = {suggestion.label: suggestion.comments.tolist() for suggestion in mine(comments).suggestions}
    assert mentions["Misty Harbor Tales"] == list(range(7))


@pytest.mark.parametrize("seed", range(5))
def test_a_flood_of_near_copies_adds_no_tags(seed):
    chance, spam = random.Random(seed), "Visit Cryptomax Casino today and win Bitcoin jackpots"
    comments = chatter(TRAVEL)
    for copy in range(20):
        words = spam.split()
        words[chance.randrange(len(words))] = f"extra{copy}"
        comments.insert(chance.randrange(len(comments)), " ".join(words))
    assert not {"cryptomax", "casino", "bitcoin", "jackpots"} & set(" ".join(labels(comments)).lower().split())


def test_the_map_separates_mixed_subjects():
    comments = chatter(COOKING, seed=1) + chatter(CODING, seed=2) + chatter(TRAVEL, seed=3)
    random.Random(0).shuffle(comments)
    mining = mine(comments, limit=30)
    topic = {one.label: one.topic for one in mining.suggestions}
    groups = [{topic[word] for word in subjects} for subjects in (COOKING, CODING, TRAVEL)]
    assert [len(group) for group in groups] == [1, 1, 1]
    assert len(set.union(*groups)) == 3
    assert all(one.label in mining.cells[one.cell].words for one in mining.suggestions)


def test_the_same_thread_gives_the_same_result():
    first, second = mine(chatter(CODING)), mine(chatter(CODING))
    assert first.cells == second.cells
    assert [(one.label, one.score) for one in first.suggestions] == [
        (one.label, one.score) for one in second.suggestions
    ]


def test_mentions_count_comments_by_any_label():
    thread = Thread(["my web site, my Website", "nice homepage", "a party trick"])
    tags = [Tag(1, "website", ("home page",)), Tag(2, "art")]
    assert methods.count_mentions(thread, tags) == {1: 2, 2: 0}


@pytest.mark.parametrize("method", ["default", "paper"])
def test_odd_threads_give_sound_results(method):
    chance = random.Random(0)
    pieces = [
        "",
        " ",
        "\x00",
        "\n",
        "-",
        "a-b",
        "of",
        "the",
        "Rice",
        "rice's",
        "C#",
        ".NET",
        "ข้าว",
        "่",
        "🎬",
        "1",
        "&",
        '"',
    ]
    pieces += ["İ", "ß", "Mango Tree", "x" * 99, "U.S.A.", "ǅ", "漢字", "'s", "De", "thes"]
    for _ in range(300):
        joiner = chance.choice(["", " "])
        comments = [joiner.join(chance.choices(pieces, k=chance.randrange(8))) for _ in range(chance.randrange(6))]
        mining = mine(comments, tags=[Tag(1, "rice"), Tag(2, "🎬"), Tag(3, "of the")], method=method)
        assert all(one.label.strip() and 0 <= one.score <= 1 for one in mining.suggestions)
        assert all(0 <= cell.distance <= 1 for cell in mining.cells)


def test_the_shipped_weights_hold_only_numbers_and_feature_names():
    saved = json.loads(SHIPPED_WEIGHTS.read_text())
    assert len(saved.pop("names")) == len(saved["hidden"])
    assert all(np.array(value).dtype == float for value in saved.values())


def test_trained_weights_can_be_saved_and_used(tmp_path):
    subjects = [COOKING, CODING, TRAVEL] * 3
    examples = [Example(Thread(chatter(words, seed=n)), words[0], words) for n, words in enumerate(subjects)]
    train_ranker([examples]).save(tmp_path / "weights.json")
    thread = Thread(chatter(["piano", "violin", "cello"]))
    site = Site(Vocabulary(), [Post(thread.profile, thread.size)])
    found = methods.mine(thread, site, "default", 3, tmp_path / "weights.json").suggestions
    assert {one.label for one in found} == {"piano", "violin", "cello"}


def test_damaged_weights_are_refused(tmp_path):
    (tmp_path / "weights.json").write_text('{"names": [')
    with pytest.raises(InputError, match="not weights"):
        load_ranker(tmp_path / "weights.json")


def test_subjects_that_never_meet_are_separate_topics_even_in_a_short_thread():
    comments = [
        "galangal or lemongrass?",
        "My lemongrass beats your galangal",
        "a tripod for that camera",
        "tripod, camera",
    ]
    topic = {one.label: one.topic for one in mine(comments).suggestions}
    assert topic["galangal"] == topic["lemongrass"] != topic["tripod"] == topic["camera"]


def test_a_name_that_is_often_typed_in_lower_case_leaves_no_fragment():
    comments = [
        "I came for young gee",
        "why is young Gee so calm?",
        "nobody raps like young gee",
        "more young Gee, please",
        "That hook by Gee is heavy",
        "I think Gee carried it",
        "and Gee's chain!",
    ]
    assert [label.lower() for label in labels(comments) if "gee" in label.lower()] == ["young gee"]


def test_abuse_is_not_suggested():
    assert labels(["an album of bullshit", "the album is bullshit", "Bullshit, all of it"]) == ["album"]


def test_a_thread_with_many_subjects_gets_a_topic_for_each():
    lists = "piano violin cello; tulip daisy orchid; hammer chisel wrench; otter badger ferret; quartz basalt granite"
    subjects = [words.split() for words in lists.split(";")]
    comments = [text for seed, words in enumerate(subjects) for text in chatter(words, seed=seed)]
    topic = {one.label: one.topic for one in mine(comments, limit=30).suggestions}
    assert sorted(number for words in subjects for number in {topic[word] for word in words}) == list(range(5))
