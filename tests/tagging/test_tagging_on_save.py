import pytest
from django.db import transaction

from common.models import Job, SiteSettings
from posts.models import Post
from tagging import jobs
from tagging.assignments import TagChoices, apply_choices
from tagging.models import Assignment
from tests.support.jobs import run_jobs
from tests.tagging.support import edit, suggested, tags

pytestmark = pytest.mark.usefixtures("concepts")


def test_a_saved_post_is_classified_given_its_sure_tags_and_offered_the_rest(make_post):
    post = make_post("Jasmine rice at home", "Serve it with mango.")
    run_jobs()
    post.refresh_from_db()
    assert tags(post) == {"Jasmine rice?"}
    assert "Mango" in suggested(post)
    assert (post.domain.name, post.is_domain_confirmed) == ("Food", False)
    assignment = post.assignments.get()
    assert (assignment.source, assignment.listed_at) == ("auto", post.published_at)


def test_a_thai_post_is_tagged(make_post):
    post = make_post("วิธีหุงข้าวหอมมะลิ", "กินกับมะม่วงสุก")
    run_jobs()
    assert tags(post) == {"Jasmine rice?"}
    assert "Mango" in suggested(post)


def test_a_drafts_automatic_tags_are_not_listed_until_it_is_published(make_post):
    post = make_post("Coffee", status="draft", kind="video")
    run_jobs()
    assert Assignment.objects.values_list("listed_at", "is_video").get() == (None, True)
    post = edit(post, status="published")
    assert Assignment.objects.get().listed_at == post.published_at


def test_automatic_tags_follow_the_text(make_post):
    post = make_post("Tea")
    run_jobs()
    assert tags(edit(post, title="Coffee")) == {"Coffee?"}


def test_captions_feed_the_tagger(make_post):
    post = make_post("My day", kind="video")
    run_jobs()
    post.transcript = "We walked to the beach. The beach was empty. What a beach."
    post.save(update_fields=["transcript"])
    run_jobs()
    assert tags(post) == {"Beach?"}


def test_a_site_can_turn_automatic_tags_off_and_keeps_those_it_has(make_post):
    earlier = make_post("Tea")
    run_jobs()
    SiteSettings(pk=1, auto_tag=False).save()
    later = make_post("Coffee")
    edit(earlier, text="More words.")
    assert (tags(earlier), tags(later)) == ({"Tea?"}, set())
    assert "Coffee" in suggested(later)


def test_a_post_can_turn_automatic_tags_off(make_post):
    post = make_post("Tea", tags=["Mango"])
    run_jobs("tagging.tag")
    assert tags(post) == {"Mango", "Tea?"}
    assert tags(edit(post, auto_tag=False)) == {"Mango"}
    assert "Tea" in suggested(post)


def test_a_page_is_not_tagged(make_post):
    page = make_post("Coffee", kind="page")
    run_jobs()
    assert not tags(page)


def test_it_adds_nothing_above_or_below_a_persons_tag(make_post):
    post = make_post("Jasmine rice and a drink", tags=["Rice", "Tea"])
    run_jobs()
    assert tags(post) == {"Rice", "Tea"}


def test_a_tag_invented_in_a_draft_is_never_assigned_to_another_post(make_post, other_author):
    secret = make_post("Plans", tags=["layoffs"], status="draft")
    post = make_post("Layoffs elsewhere", author=other_author)
    run_jobs()
    assert not tags(post)
    edit(secret, status="published")
    assert tags(edit(post)) == {"layoffs?"}


def test_the_job_sees_a_tag_that_the_same_save_changed(make_post):
    post = make_post("Morning", "Tea or coffee?", tags=["Tea"])
    run_jobs()
    assert "Coffee" in suggested(post)
    edit(post, {"add": ["Coffee"], "remove": ["Tea"]})
    assert tags(post) == {"Coffee"}
    assert not {"Tea", "Coffee"} & suggested(post)


def test_a_save_that_is_rolled_back_queues_no_job(make_post):
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        make_post("Tea")
        assert Job.objects.filter(name="tagging.tag").exists()
        raise ZeroDivisionError
    assert not Job.objects.filter(name="tagging.tag").exists()


def while_planning(monkeypatch, happening):
    """Let something happen once, after the job has read its post and before it writes."""
    plan = jobs.plan

    def interrupted(*args):
        monkeypatch.setattr(jobs, "plan", plan)
        changes = plan(*args)
        happening()
        return changes

    monkeypatch.setattr(jobs, "plan", interrupted)


def test_an_edit_while_the_job_runs_leaves_suggestions_for_the_newer_text(make_post, monkeypatch):
    post = make_post("Tea", "And a mango.")
    while_planning(monkeypatch, lambda: edit(post, title="Beach", text="And a temple.", run=False))
    run_jobs("tagging.tag")
    assert tags(post) == {"Beach?"}
    assert "Temple" in suggested(post)
    assert not {"Tea", "Mango"} & suggested(post)


def test_a_choice_made_while_the_job_runs_stands(make_post, monkeypatch, editor):
    post = make_post("Tea and mango")
    choices = TagChoices(add=["Mango"], remove=["Tea"], domain="Tourism")
    while_planning(monkeypatch, lambda: apply_choices(post, choices, editor))
    run_jobs("tagging.tag")
    post.refresh_from_db()
    assert (tags(post), post.domain.name) == ({"Mango"}, "Tourism")


def test_a_post_deleted_while_its_job_runs_is_let_go(make_post, monkeypatch):
    make_post("Tea")
    while_planning(monkeypatch, lambda: Post.objects.all().delete())
    run_jobs()
    assert not Assignment.objects.exists()
