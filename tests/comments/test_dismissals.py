import pytest

from comments import findings
from comments.engine.keys import compute_keys
from comments.jobs import mine_post
from comments.models import Comment, Mining
from common.models import SiteSettings
from ontology_admin.editing import create_concept, typed_label, update_concept
from ontology_admin.merging import delete_concepts, merge_concepts
from tests.comments.samples import COOKING, chatter
from tests.comments.test_viewers import discuss, suggestions
from tests.limits.test_miner import nouns
from tests.support.jobs import run_jobs

TEMPLATES = ["the {}!", "that {}?", "my {}"]  # too short to be dropped as copies


def replace_comments(post, *subjects):
    """Mine a thread about `subjects`, and return each suggestion's state by its label."""
    Comment.objects.all().delete()
    texts = [template.format(subject) for subject in subjects for template in TEMPLATES]
    return {label: finding.state for label, finding in discuss(post, texts).items()}


def get_map_words(post):
    return {word for cell in findings.findings_of(post).cells for word in cell["words"]}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Pokémon", "POKEMONS"),
        ("Majora's Mask", "majoras mask"),
        ("movie star", "moviestars"),
        ("wolf", "wolves"),
        ("CD", "CDs"),
        ("cds", "CDs"),
        ("The Beatles", "beatles"),
        ("Dungeons & Dragons", "dungeons and dragons"),
        ("U.S.A.", "USA"),
        ("ต้มยำ กุ้ง", "ต้มยํากุ้ง"),
        ("เด็ก ๆ", "เด็ก"),
        ("🎬", "🎬"),
    ],
)
def test_spellings_of_one_tag_share_a_key(first, second):
    assert compute_keys([first]) & compute_keys([second])


def test_different_tags_share_no_key():
    labels = ["C", "C++", "C#", "Python", "Python 3.14", "ข้าว", "ข่าว", "ขาว", "🎬", "🎉", "the", "organ", "organic"]
    keys = [key for label in labels for key in compute_keys([label])]
    assert len(keys) == len(set(keys))


@pytest.mark.parametrize(
    ("dismissed", "later"), [("giraffe", "giraffes"), ("Kirby-Meta", "Kirby Meta"), ("น้ำตก", "นํ้าตก")]
)
def test_a_dismissal_covers_later_spellings(post, dismissed, later):
    assert replace_comments(post, dismissed)[dismissed] == "open"
    findings.dismiss(post, [dismissed])
    states = replace_comments(post, later, "tripod", "camera")
    assert {label for label, state in states.items() if state == "open"} == {"tripod", "camera"}
    assert list(states.values()).count("dismissed") == 1
    assert get_map_words(post) == {"tripod", "camera"}
    findings.restore(post, [dismissed])
    assert {finding.state for finding in suggestions(post).values()} == {"open"}


def test_a_dismissal_follows_a_word_into_a_concept_and_through_renames_and_merges(post, editor):
    replace_comments(post, "giraffes")
    findings.dismiss(post, ["giraffes"])
    giraffe = create_concept(editor, {"name": "Giraffe"})[0]
    update_concept(editor, giraffe.pk, {"labels": [typed_label("Camelopard")]})
    assert replace_comments(post, "camelopard")["Camelopard"] == "dismissed"
    ruminant = create_concept(editor, {"name": "Ruminant"})[0]
    merge_concepts(editor, [giraffe.pk], ruminant.pk)
    update_concept(editor, ruminant.pk, {"labels": [typed_label("Ruminant")]})
    assert replace_comments(post, "ruminants")["Ruminant"] == "dismissed"
    findings.restore(post, ["Ruminant"])
    assert replace_comments(post, "ruminants")["Ruminant"] == "open"


def test_a_dismissed_concept_covers_its_translation_and_outlives_its_deletion(post, editor):
    concept = create_concept(editor, {"labels": [typed_label("Waterfall"), typed_label("น้ำตก")]})[0]
    replace_comments(post, "น้ำตก")
    findings.dismiss(post, ["Waterfall"])
    assert replace_comments(post, "waterfalls")["Waterfall"] == "dismissed"
    delete_concepts(editor, [concept.pk])
    states = replace_comments(post, "waterfalls", "น้ำตก")
    assert (states["waterfalls"], states["น้ำตก"]) == ("dismissed", "dismissed")


def test_dismissed_tags_are_replaced_in_the_list_and_on_the_map(post):
    def get_open_words():
        return {word for word, finding in suggestions(post).items() if finding.state == "open"}

    dismissed = list(discuss(post, chatter(nouns(45), 200)))[:5]
    findings.dismiss(post, dismissed)
    for is_mined_again in (False, True):
        assert len(get_open_words()) == 30 and get_open_words().isdisjoint(dismissed)
        assert get_map_words(post) == get_open_words()
        if not is_mined_again:
            mine_post.enqueue(post.pk)
            run_jobs("comments.mine")
    assert {word for cell in Mining.objects.get().cells for word in cell["words"]} == get_open_words()
    findings.restore(post, dismissed)
    assert len(get_open_words()) == 30 and set(dismissed) < get_map_words(post) == get_open_words()


def test_a_dismissed_tag_leaves_the_papers_map(post):
    SiteSettings(pk=1, mining_method="paper").save()
    word = next(iter(discuss(post, chatter([*COOKING, *nouns(40)], 200))))
    expected = get_map_words(post) - {word}
    findings.dismiss(post, [word])
    assert get_map_words(post) == expected != set()


def test_dismissed_tags_do_not_count_among_those_shown_unfolded(post, client_for, author):
    words = list(discuss(post, chatter(nouns(45), 200)))
    url = f"/studio/posts/{post.pk}/viewers/"
    topics = client_for(author).post(url, {"dismiss": words[:12]}, follow=True).context["topics"]
    assert set(words[12:24]) <= {finding.word for topic in topics for _, finding in topic.best}
