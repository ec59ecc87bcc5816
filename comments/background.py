"""What the miner knows of the site: its concepts, and the threads and confirmed tags of its newest public posts."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import QuerySet

from comments.engine import site as engine
from comments.engine.thread import Thread
from comments.invalidation import get_thread_versions
from comments.models import Comment, ThreadProfile
from ontology_admin.models import Concept, Label
from posts.models import Post
from tagging.models import Assignment

POSTS = 400
COMMENTS_PER_POST = 2000


def tags_of(concepts: QuerySet[Concept]) -> list[engine.Tag]:
    labels = defaultdict(list)
    for concept_id, text in Label.objects.filter(concept__in=concepts).values_list("concept_id", "text"):
        labels[concept_id].append(text)
    return [
        engine.Tag(pk, name, tuple(text for text in labels[pk] if text != name))
        for pk, name in concepts.order_by("pk").values_list("pk", "name")
    ]


def load_site(
    threads: Collection[Thread], without: int | None = None
) -> tuple[engine.Site, list[ThreadProfile], dict[int, str]]:
    """The background for mining `threads`, the profiles that had to be computed for it, and their threads' versions."""
    newest = Post.objects.listed().filter(comment_count__gt=0).exclude(pk=without or 0)[:POSTS]
    titles = dict(newest.values_list("pk", "title"))
    profiles = ThreadProfile.objects.in_bulk(titles)
    versions = get_thread_versions([pk for pk in titles if pk not in profiles])
    fresh = {pk: _profile(pk) for pk in versions}
    tags = {tag.id: tag for tag in tags_of(Concept.objects.public().filter(is_retired=False))}
    confirmed = defaultdict(list)
    assignments = Assignment.objects.filter(content_object_id__in=titles, is_confirmed=True).order_by("pk")
    for post_id, tag_id in assignments.values_list("content_object_id", "tag_id"):
        if tag_id in tags:
            confirmed[post_id].append(tag_id)
    posts = [
        engine.Post(profile.words, profile.size, titles[pk], tuple(confirmed[pk]))
        for pk, profile in sorted((profiles | fresh).items())
    ]
    posts += [engine.Post(thread.profile, thread.size) for thread in threads]
    # Of two concepts with one name, the one that the site uses is meant.
    used = {tag_id for tag_ids in confirmed.values() for tag_id in tag_ids}
    vocabulary = engine.Vocabulary(sorted(tags.values(), key=lambda tag: tag.id not in used))
    return engine.Site(vocabulary, posts), list(fresh.values()), versions


def _profile(post_id: int) -> ThreadProfile:
    texts = Comment.objects.minable().filter(post_id=post_id).order_by("pk").values_list("text", flat=True)
    thread = Thread(list(texts[:COMMENTS_PER_POST]))
    return ThreadProfile(post_id=post_id, size=thread.size, words=thread.profile)
