import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.core.files.storage import default_storage
from django.db import connection

from common.jobs import runner
from common.models import Job
from ontology_admin.merging import merge_concepts
from posts import addresses
from posts.models import Post
from tagging.assignments import TagChoices, apply_choices
from tagging.learning.tagger import current_tagger, retrain
from tagging.models import Assignment, StoredModel
from tests.tagging.support import edit, tags


def together(*actions):
    def alone(action):
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as threads:
        return list(threads.map(alone, actions))


def test_a_job_a_rejection_and_an_unpublishing_meet_and_nothing_stays_listed(
    transactional_db, concepts, make_post, editor
):
    def race(post):
        job = Job.objects.get(name="tagging.tag", key=post.pk)
        together(
            lambda: runner.run(job.pk),
            lambda: apply_choices(Post.objects.get(pk=post.pk), TagChoices(add=["Beach"], remove=["Tea"]), editor),
            lambda: edit(post, status="draft", run=False),
        )
        assert not Job.objects.exclude(error="").exists()
        assert tags(post) - {"Mango?"} == {"Beach"}
        assert not Assignment.objects.filter(listed_at__isnull=False).exists()

    current_tagger()
    for _ in range(8):
        race(make_post("Tea and mango"))


def test_two_trainings_leave_one_whole_model(transactional_db, concepts):
    together(retrain, retrain, current_tagger)
    assert default_storage.listdir("tagger")[1] == [StoredModel.objects.get().file.removeprefix("tagger/")]


@pytest.mark.parametrize("invented", [[], ["Oolong"]])
def test_a_merge_and_a_save_do_not_wait_for_each_other(transactional_db, concepts, make_post, monkeypatch, invented):
    post, is_held, free_slug = make_post(tags=["Tea"]), Event(), addresses.free_slug

    def dawdle(post):
        is_held.set()
        time.sleep(0.5)
        return free_slug(post)

    def merge():
        is_held.wait(30)
        merge_concepts(None, [concepts["tea"].pk], concepts["drink"].pk)

    monkeypatch.setattr(addresses, "free_slug", dawdle)
    together(lambda: edit(post, {"add": invented}, run=False), merge)
    assert tags(post) == {"Drink", *invented}
