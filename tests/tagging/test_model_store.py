from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from common.jobs import runner
from common.models import Job, SiteSettings
from posts.signals import posts_imported
from tagging import engine
from tagging.engine import archive
from tagging.learning import store, tagger
from tagging.learning.examples import example_ids, read_examples
from tagging.learning.tagger import current_tagger, retrain
from tagging.models import StoredModel, Vector
from tests.support.jobs import run_jobs
from tests.tagging.support import edit, tags, teach

pytestmark = pytest.mark.usefixtures("concepts")


def best_for(text):
    return [s.concept for s in current_tagger().suggest([engine.Document("", text)])[0].suggestions[:1]]


def restart():
    tagger._serving = None


def test_it_learns_by_itself_from_peoples_tags(make_post, concepts):
    assert best_for("Arabica beans, a fine grind and crema") != [concepts["coffee"].pk]
    teach(make_post)
    assert Job.objects.filter(name="tagging.retrain", state="waiting").count() == 1
    run_jobs()
    assert best_for("Arabica beans, a fine grind and crema") == [concepts["coffee"].pk]


def test_another_process_finds_the_new_model_and_the_old_file_is_gone(make_post, concepts):
    retrain()
    elsewhere = tagger._serving
    teach(make_post)
    stored = retrain()
    tagger._serving = elsewhere
    assert best_for("Arabica beans, a fine grind and crema") == [concepts["coffee"].pk]
    assert default_storage.listdir("tagger")[1] == [stored.file.removeprefix("tagger/")]


def test_the_old_model_serves_while_another_thread_reads_the_new_one():
    retrain()
    old = tagger._serving
    retrain()
    tagger._serving = old
    with tagger._changing:
        assert current_tagger() is old.tagger
    assert current_tagger() is not old.tagger


def test_the_old_model_serves_while_storage_is_down(monkeypatch):
    retrain()
    old = tagger._serving
    retrain()
    tagger._serving = old
    with monkeypatch.context() as patch:
        patch.setattr(default_storage, "open", Mock(side_effect=TimeoutError))
        assert current_tagger() is old.tagger
    assert current_tagger() is not old.tagger


def test_a_drafts_new_wording_is_learnt_when_it_is_published(make_post):
    post, waiting = (
        make_post("Notes", tags=["Tea"], status="draft"),
        Job.objects.filter(name=store.RETRAIN_JOB, state="waiting"),
    )
    run_jobs()
    edit(post, text="More words.")
    assert not waiting.exists()
    edit(post, status="published")
    assert waiting.exists()


def test_a_training_that_fails_leaves_the_old_model(monkeypatch):
    stored = retrain()
    monkeypatch.setattr(engine, "train", lambda *args: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        retrain()
    assert StoredModel.objects.get().file == stored.file
    assert default_storage.exists(stored.file)


@pytest.mark.parametrize("mishap", ["truncated", "missing", "upgraded"])
def test_a_model_that_cannot_be_read_is_rebuilt_before_posts_are_tagged(make_post, mishap, monkeypatch, concepts):
    teach(make_post)
    run_jobs()
    name = StoredModel.objects.get().file
    if mishap == "upgraded":
        monkeypatch.setattr(archive, "FORMAT_VERSION", archive.FORMAT_VERSION + 1)
    else:
        with default_storage.open(name) as file:
            content = file.read()
        default_storage.delete(name)
        if mishap == "truncated":
            default_storage.save(name, ContentFile(content[: len(content) // 2]))
    restart()
    post = make_post("Mango")
    runner.run(Job.objects.get(name="tagging.tag", state="waiting").pk)
    assert best_for("Mango")[0] == concepts["mango"].pk
    assert tags(post) == set()
    Job.objects.filter(name=store.RETRAIN_JOB).delete()  # as if it had failed: the waiting post asks again
    run_jobs()
    assert tags(post) == {"Mango?"}
    restart()
    assert StoredModel.objects.get().file != name
    assert best_for("Arabica beans, a fine grind and crema") == [concepts["coffee"].pk]


@pytest.mark.parametrize(("minutes_old", "minutes_to_wait"), [(60, 0), (2, 8)])
def test_a_costly_model_that_cannot_be_read_is_rebuilt_at_once_unless_it_is_new(minutes_old, minutes_to_wait):
    run_jobs()
    StoredModel.objects.update(seconds=60, file="gone", started_at=timezone.now() - timedelta(minutes=minutes_old))
    current_tagger()
    job = Job.objects.get(name=store.RETRAIN_JOB, state="waiting")
    assert round((job.run_at - job.created_at) / timedelta(minutes=1)) == minutes_to_wait


def test_it_learns_from_people_newest_first_and_never_from_its_own_guesses(make_post, concepts):
    week = timedelta(weeks=1)
    newer = make_post("Tea", tags=["Mango"], published_at=timezone.now() - week)
    older = edit(make_post("Notes", published_at=timezone.now() - 2 * week), {"domain": "Tourism"})
    make_post("Coffee")
    edit(make_post("Binned", tags=["Beach"]), status="binned")
    run_jobs()
    first, second = read_examples(example_ids(), "paper")
    assert (first.id, first.tags, first.unconfirmed) == (newer.pk, {concepts["mango"].pk}, {concepts["tea"].pk})
    assert (first.domain, second.id, second.domain) == (None, older.pk, concepts["tourism"].pk)


def test_a_change_of_method_brings_a_new_model():
    run_jobs()
    SiteSettings(pk=1, tagging_method="paper-weight").save()
    run_jobs()
    assert current_tagger().method == "paper-no-frequency"


def test_a_costly_model_is_retrained_less_often_even_between_the_batches_of_an_import(make_post):
    run_jobs()
    StoredModel.objects.update(seconds=60)
    post = make_post(tags=["Tea"])
    waiting = Job.objects.filter(name=store.RETRAIN_JOB, state="waiting")
    posts_imported.send(None, post_ids=[post.pk])
    assert waiting.get().run_at > timezone.now() + timedelta(minutes=9)


def test_a_post_is_encoded_once_for_each_wording(make_post, encoder, monkeypatch):
    encoded, encode = [], engine.encode
    monkeypatch.setattr(engine, "encode", lambda posts: encoded.extend(p.title for p in posts) or encode(posts))
    post = make_post("Tea", tags=["Tea"])
    run_jobs()
    first = bytes(Vector.objects.get().values)
    edit(post, {"add": ["Mango"]})
    edit(post, title="Coffee")
    run_jobs()
    assert encoded == ["Tea", "Coffee"]
    assert bytes(Vector.objects.get().values) != first
