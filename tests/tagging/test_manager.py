"""django-taggit's manager on `post.tags`."""

import pytest
from django.db.models.signals import m2m_changed

from common.errors import InputError
from ontology_admin.editing import create_concept
from ontology_admin.models import Concept
from posts.models import Post
from tagging.models import Assignment
from tests.ontology_admin.state import assert_closure_is_true
from tests.support.jobs import run_jobs
from tests.tagging.support import edit, tags

pytestmark = pytest.mark.usefixtures("concepts")


def test_add_creates_whole_concepts_and_finds_existing_ones(make_post, concepts, client):
    post = make_post("Noon")
    post.tags.add("new", "Newer", "NEW", "chai", concepts["rice"], "urn:t:mango")
    post.tags.add("new")
    assert list(post.tags.names()) == ["new", "Newer", "Tea", "Rice", "Mango"]
    assert list(post.tags.slugs())[:2] == ["new", "newer"]
    new = Concept.objects.get(name="new")
    assert (new.uri[:9], new.is_invented, new.labels.get().text) == ("urn:uuid:", True, "new")
    assert_closure_is_true()
    assert "Noon" in client.get("/tags/new/").text


def test_remove_set_and_clear_are_not_reverted_by_the_tagger(make_post, concepts):
    post = make_post("Tea and mango", tags=["Beach", "Temple"])
    run_jobs("tagging.tag")
    assert tags(post) == {"Tea?", "Mango?", "Beach", "Temple"}
    post.tags.remove("TEA", concepts["temple"], "Coffee", "unknown")
    assert tags(edit(post)) == {"Mango?", "Beach"}
    assert not post.feedback.filter(concept=concepts["coffee"]).exists()
    post.tags.set(["Mango", "new"])
    assert tags(edit(post)) == {"Mango", "new"}
    post.tags.set(["Tea"], clear=True, through_defaults={"source": "comments"})
    assert list(post.assignments.values_list("tag__name", "source")) == [("Tea", "comments")]
    post.tags.clear()
    assert tags(edit(post)) == set()


def test_a_name_means_the_posts_own_namesake(make_post, concepts):
    namesake, _ = create_concept(None, {"name": "Rice", "parents": [concepts["temple"].pk]})
    post = make_post(tags=[namesake.uri])
    post.tags.set(post.tags.names())
    assert post.tags.get() == namesake
    post.tags.remove("Rice")
    assert not post.tags.exists()


def test_queries_and_prefetching(make_post):
    first, second, third = (make_post(tags=names) for names in (["Tea", "Rice"], ["Tea", "Rice", "Beach"], ["Tea"]))
    assert [(post, post.similar_tags) for post in first.tags.similar_objects()] == [(second, 2), (third, 1)]
    assert set(Post.objects.filter(tags__name__in=["Rice"])) == {first, second}
    assert [(tag.name, tag.num_times) for tag in Post.tags.most_common(min_count=2)] == [("Tea", 3), ("Rice", 2)]
    post = Post.objects.prefetch_related("tags").get(pk=third.pk)
    post.tags.add("Mango")
    assert [tag.name for tag in post.tags.all()] == ["Tea", "Mango"]


def test_m2m_changed_is_sent(make_post, concepts):
    post, events = make_post(tags=["Tea"]), []

    def record_event(action, pk_set, **kwargs):
        events.append((action, pk_set))

    m2m_changed.connect(record_event, sender=Assignment)
    post.tags.set(["Rice"])
    m2m_changed.disconnect(record_event, sender=Assignment)
    tea, rice = {concepts["tea"].pk}, {concepts["rice"].pk}
    assert events == [("pre_remove", tea), ("post_remove", tea), ("pre_add", rice), ("post_add", rice)]


def test_invalid_calls_change_nothing(make_post):
    post, concept_count = make_post(tags=["Tea"]), Concept.objects.count()
    with pytest.raises(InputError, match="1 to 300 characters"):
        post.tags.set(["new", ""])
    with pytest.raises(ValueError, match="not 7"):
        post.tags.add("new", 7)
    with pytest.raises(ValueError, match="through_defaults"):
        post.tags.set(["new"], through_defaults={"listed_at": None})
    with pytest.raises(ValueError, match="no labels"):
        post.tags.create(name="new")
    assert (tags(post), Concept.objects.count()) == ({"Tea"}, concept_count)
