import pytest

from common.errors import ConflictError
from common.models import SiteSettings
from posts.models import Post
from tagging import catalogue, jobs, previews, review
from tagging.assignments import TagChoices, apply_choices
from tagging.models import Assignment, CatalogueRun, Suggestion
from tests.support.jobs import run_jobs
from tests.tagging.support import edit, import_posts, suggested, tags

pytestmark = pytest.mark.usefixtures("concepts")


def finished(run):
    run_jobs()
    run.refresh_from_db()
    return run


def applied(editor):
    catalogue.apply(run := finished(catalogue.start(editor)))
    return finished(run)


def state_of_site():
    return (
        sorted(Assignment.objects.values_list("content_object", "tag", "source", "is_confirmed", "listed_at")),
        list(Post.objects.order_by("pk").values_list("domain", "is_domain_confirmed")),
        sorted(Suggestion.objects.values_list("document", "concept")),
    )


def test_a_preview_changes_nothing_and_says_what_would_change(editor):
    import_posts("Tea", "Beach", text="A mango.")
    before = state_of_site()
    run = finished(catalogue.start(editor))
    assert (run.state, run.done, state_of_site()) == ("ready", 2, before)
    assert previews.totals(run).items() >= {"added": 2, "tagged_posts": 2, "classified": 2, "removed": 0}.items()


def test_applying_tags_the_posts_even_where_saving_does_not(editor):
    SiteSettings(pk=1, auto_tag=False, tagging_method="paper").save()
    (post,), (exempt,) = import_posts("Tea", text="A mango."), import_posts("Tea", auto_tag=False)
    assert applied(editor).state == "applied"
    post.refresh_from_db()
    assert (tags(post), post.domain.name, tags(exempt)) == ({"Tea?"}, "Food", set())
    assert "Mango" in suggested(post)


def test_an_undo_restores_what_the_run_added_and_removed(editor, concepts, make_post):
    run_jobs()
    _, stale = import_posts("Tea", "Beach", text="A mango.", domain=concepts["food"])
    Assignment.objects.create(
        content_object=stale, tag=concepts["rice"], source="auto", is_confirmed=False, listed_at=stale.listed_at
    )
    make_post("Coffee", "And a temple.", tags=["Travel"])
    run_jobs()
    before, run = state_of_site(), applied(editor)
    assert (run.state, tags(stale)) == ("applied", {"Beach?"})
    catalogue.undo(run)
    assert (finished(run).state, state_of_site()) == ("undone", before)


def test_an_undo_leaves_what_people_have_decided_since(editor):
    (post,) = import_posts("Tea and mango")
    run = applied(editor)
    apply_choices(post, TagChoices(add=["Tea"], domain="Food"), editor)
    catalogue.undo(run)
    run_jobs()
    post.refresh_from_db()
    assert (tags(post), post.domain.name) == ({"Tea"}, "Food")


def test_what_happens_between_preview_and_apply_stands(editor):
    refused, rewritten, deleted = import_posts("Tea", "Tea", "Tea")
    run = finished(catalogue.start(editor))
    apply_choices(refused, TagChoices(remove=["Tea"]), editor)
    edit(rewritten, title="Beach")
    deleted.delete()
    catalogue.apply(run)
    assert previews.totals(finished(run))["added"] == 0
    assert (tags(refused), tags(rewritten)) == (set(), {"Beach?"})


def test_a_run_can_keep_to_untagged_posts(editor, make_post):
    make_post("Tea", tags=["Beach"])
    (bare,) = import_posts("Mango")
    run = finished(catalogue.start(editor, "untagged"))
    assert set(run.changes.values_list("document", flat=True)) == {bare.pk}


def test_a_long_run_takes_turns_and_can_be_undone_half_way(editor, monkeypatch):
    monkeypatch.setattr(catalogue, "BATCH", 2)
    monkeypatch.setattr(jobs, "TURN_SECONDS", 0)
    import_posts(*["Tea"] * 5)
    catalogue.apply(run := finished(catalogue.start(editor)))
    catalogue.advance(run.pk)
    run.refresh_from_db()
    assert (run.done, run.total, Assignment.objects.count()) == (2, 5, 2)
    catalogue.undo(run)
    assert (finished(run).state, Assignment.objects.count()) == ("undone", 0)


def test_steps_out_of_turn_are_refused(editor):
    run = catalogue.start(editor)
    for step in (catalogue.apply, catalogue.undo):
        with pytest.raises(ConflictError):
            step(run)
    run = applied(editor)
    assert CatalogueRun.objects.get() == run
    for step in (catalogue.apply, catalogue.discard):
        with pytest.raises(ConflictError):
            step(run)


def test_the_pages_lead_from_preview_to_undo(client_for, editor):
    (post,), client = import_posts("Tea <time>"), client_for(editor)
    url = client.post("/studio/tagging/runs/", {"scope": "all"}).url
    assert "0 of 1 posts" in client.get(url).text
    run_jobs()
    assert all(text in client.get(url).text for text in ("Tea &lt;time&gt;", "+ Tea", "Nothing has changed yet"))
    for action, expected in (("apply", {"Tea?"}), ("undo", set())):
        client.post(url, {"action": action})
        run_jobs()
        assert tags(post) == expected
    assert "Undone" in client.get("/studio/tagging/runs/").text


def test_a_failed_run_says_why_and_can_be_tried_again(client_for, editor, monkeypatch):
    import_posts("Tea")
    client, run = client_for(editor), catalogue.start(editor)
    with monkeypatch.context() as patch:
        patch.setattr(catalogue, "plan", lambda *args, **kwargs: 1 / 0)
        run_jobs(allow_failure=True)
    assert "division by zero" in client.get(run.get_absolute_url()).text
    client.post(run.get_absolute_url(), {"action": "retry"})
    assert finished(run).state == "ready"


def test_the_api_leads_from_preview_to_undo(api_for, editor):
    (post,), api = import_posts("Tea"), api_for(editor)
    url = f"/api/v1/tagging/runs/{api.post('/api/v1/tagging/runs/', {}).json()['id']}/"
    assert api.post(f"{url}apply/").status_code == 409
    run_jobs()
    assert api.get(url).json()["totals"]["added"] == 1
    assert ("add", "Tea") in [(c["kind"], c["concept"]["label"]) for c in api.get(f"{url}changes/").json()["results"]]
    for action, expected in (("apply", {"Tea?"}), ("undo", set())):
        assert api.post(f"{url}{action}/").status_code == 202
        run_jobs()
        assert tags(post) == expected
    assert api.delete(url).status_code == 409


@pytest.mark.parametrize("small_run", [0, 5000])
def test_the_queue_of_a_run_of_any_size_holds_only_its_own_tags(api_for, editor, monkeypatch, small_run):
    monkeypatch.setattr(review, "SMALL_RUN", small_run)
    api, runs = api_for(editor), {}
    for subject in ("Tea", "Coffee"):
        posts = import_posts(subject, subject)
        catalogue.apply(run := finished(catalogue.start(editor)))
        runs[finished(run).pk] = [post.pk for post in reversed(posts)]
    for run, posts in runs.items():
        assert [item["post"]["id"] for item in api.get(f"/api/v1/tagging/review/?run={run}").json()["results"]] == posts


def test_a_runs_changes_are_each_listed_once(api_for, editor):
    import_posts("Tea", "Coffee", "Tea")
    run, api, seen = finished(catalogue.start(editor)), api_for(editor), []
    page = {"next": f"/api/v1/tagging/runs/{run.pk}/changes/?limit=1"}
    while page["next"]:
        page = api.get(page["next"]).json()
        seen += [(change["post"], change["kind"], change["concept"]["id"]) for change in page["results"]]
    assert sorted(seen) == sorted(run.changes.values_list("document", "kind", "concept"))
    assert len(seen) > 3
