import pytest

from comments import mining
from comments.bulk import import_comments
from comments.demo import add_sample_threads
from comments.engine.records import Remark
from comments.findings import findings_of
from comments.jobs import mine_post
from comments.models import Mining
from comments.templatetags.comment_text import around
from common.models import Job, SiteSettings
from ontology_admin.concepts import resolve_tags
from ontology_admin.models import Concept, Label
from tagging.assignments import TagChoices, apply_choices
from tests.comments.samples import CODING, COOKING, chatter
from tests.support.jobs import run_jobs


def discuss(post, texts, **fields):
    import_comments({post.pk: [Remark(text, **fields) for text in texts]})
    post.refresh_from_db()
    run_jobs("comments.mine")
    return suggestions(post)


def suggestions(post):
    return {one.label: one for one in findings_of(post).suggestions}


@pytest.fixture
def visit(client_for, author, post):
    client, address = client_for(author), f"/studio/posts/{post.pk}/viewers/"
    return lambda **form: client.post(address, form, follow=True) if form else client.get(address)


def test_only_approved_comments_are_mined(post):
    discuss(post, chatter(CODING), status="pending")
    discuss(post, chatter(CODING, seed=1), is_pingback=True)
    found = discuss(post, chatter(COOKING))
    assert set(COOKING) <= set(found)
    assert not set(CODING) & set(found)


def test_the_page_shows_the_map_topics_and_quotes(post, visit):
    found = discuss(post, chatter(COOKING) + chatter(CODING, seed=1))
    html = visit().text
    assert html.count('class="hexagon') == len(Mining.objects.get().cells)
    assert "<mark>galangal</mark>" in html
    assert found["galangal"].topic != found["compiler"].topic
    assert all("galangal" in quote.text for quote in found["galangal"].quotes)


def test_mining_puts_nothing_on_a_public_page(post):
    discuss(post, chatter(COOKING))
    run_jobs()
    assert not post.assignments.exists()
    assert not Concept.objects.exists()


def test_accepting_a_new_word_tags_the_post_and_leaves_it_to_be_placed(post, visit):
    discuss(post, chatter(COOKING))
    assert "On the post" in visit(accept="coconut milk").text
    tag = post.assignments.get()
    assert (tag.tag.name, tag.source, tag.is_confirmed, tag.tag.is_invented) == ("coconut milk", "comments", True, True)


def test_a_synonym_leads_to_the_known_concept(post, visit):
    concept = resolve_tags(["Cilantro"])["Cilantro"]
    Concept.objects.update(is_invented=False)
    Label.objects.create(concept=concept, kind="alternative", text="coriander", key="coriander")
    assert discuss(post, chatter(COOKING))["Cilantro"].concept == concept
    visit(accept="Cilantro")
    assert post.assignments.get().tag == concept


def test_only_a_suggestion_can_be_accepted(post, visit):
    discuss(post, chatter(COOKING))
    assert visit(accept="something else").status_code == 409


def test_a_dismissed_topic_stays_dismissed_until_it_is_brought_back(post, visit):
    found = discuss(post, chatter(COOKING) + chatter(CODING, seed=1))
    visit(dismiss=[one.word for one in found.values() if one.topic == found["compiler"].topic])
    found = discuss(post, ["One more on the compiler"])
    assert {found[word].state for word in CODING} == {"dismissed"}
    assert {found[word].state for word in COOKING} == {"open"}
    visit(restore="compiler")
    assert suggestions(post)["compiler"].state == "open"


def test_the_posts_tags_are_marked_as_confirmed_or_unmentioned(post, visit, author):
    discuss(post, chatter(COOKING))
    apply_choices(post, TagChoices(add=["galangal", "opera"]), author)
    assert "Reading the comments" in visit().text
    run_jobs("comments.mine")
    said = sum("galangal" in text for text in chatter(COOKING))
    assert {tag.concept.name: tag.mentions for tag in findings_of(post).tags} == {"galangal": said, "opera": 0}
    assert "nobody mentions it" in visit().text


def test_similar_public_posts_lend_their_tags_and_drafts_do_not(post, make_post, visit):
    for seed in range(4):
        discuss(make_post(tags=["Thai food"]), chatter(COOKING, seed=seed))
        discuss(make_post(tags=["layoffs"], status="draft"), chatter(COOKING, seed=seed))
    found = discuss(post, chatter(COOKING, seed=9))
    assert (found["Thai food"].mentions, "layoffs" in found) == (0, False)
    assert "It comes from similar posts" in visit().text


def test_a_removed_comment_is_not_quoted_even_before_the_next_mining(post, visit):
    discuss(post, ["The galangal was my secret", "More galangal please", "No galangal at my market"])
    post.comments.filter(text__contains="secret").update(status="spam")
    assert "was my secret" not in visit().text


def test_the_site_can_choose_the_papers_method_and_hears_of_its_failure(post, visit, monkeypatch):
    monkeypatch.delenv("TAGVINE_WORDNET_DIR", raising=False)
    discuss(post, chatter(COOKING))
    for method in ("paper", "paper-wordnet"):
        SiteSettings(pk=1, mining_method=method).save()
        visit()
        run_jobs("comments.mine", allow_failure=True)
    assert Mining.objects.get().method == "paper"
    assert "TAGVINE_WORDNET_DIR" in visit().text


def test_a_slow_run_does_not_replace_a_newer_one(post):
    slow = mining.mine(post.pk)
    discuss(post, chatter(COOKING))
    mining.keep(*slow)
    assert "galangal" in suggestions(post)


def test_a_job_for_a_deleted_post_ends_quietly(post, say):
    say()
    post.delete()
    run_jobs("comments.mine")
    assert not Mining.objects.exists()


def test_a_post_without_comments_says_what_to_do(visit):
    assert "Nothing to suggest yet" in visit().text
    assert not Job.objects.filter(name=mine_post.name).exists()


def test_the_sample_threads_draw_maps_with_several_topics(make_post):
    videos = {scene: make_post(scene, kind="video") for scene in ("sunset", "fractal", "stars")}
    add_sample_threads(videos)
    run_jobs("comments.mine")
    for post, word in zip(videos.values(), ("Railay", "Mandelbrot set", "ทางช้างเผือก"), strict=True):
        assert word in suggestions(post)
        assert len({one.topic for one in suggestions(post).values()}) >= 3


@pytest.mark.parametrize(
    ("text", "word", "marked"),
    [
        ("My web site is down", "Website", "My <mark>web site</mark> is down"),
        ("The best video game!", "video games", "The best <mark>video game</mark>!"),
        ("A party for art", "art", "A party for <mark>art</mark>"),
        ("ใส่ตะไคร้เยอะ", "ตะไคร้", "ใส่<mark>ตะไคร้</mark>เยอะ"),
    ],
)
def test_a_quote_marks_the_word_however_it_is_written(text, word, marked):
    assert around(text, word) == marked
