"""Keeping each post's entry true. Unpublished posts have one too; who may see what is decided when searching."""

from collections.abc import Sequence

from posts.engine.markup import plain_text
from posts.models import Post
from posts.search.engine.terms import indexed_words
from posts.search.models import Entry

SEARCHED_FIELDS = ("title", "summary", "html", "transcript")
BATCH = 200


def searched_text(summary: str, html: str, transcript: str) -> str:
    return "\n".join(filter(None, (summary, plain_text(html), transcript)))


def index_posts(post_ids: Sequence[int]) -> None:
    """Read the posts afresh: a caller's copy may be older than what a job has written."""
    for start in range(0, len(post_ids), BATCH):
        ids = post_ids[start : start + BATCH]
        stored = dict(Entry.objects.filter(pk__in=ids).values_list("pk", "words"))
        rows = Post.objects.filter(pk__in=ids).values_list("pk", *SEARCHED_FIELDS)
        words = {pk: indexed_words(title, searched_text(*text)) for pk, title, *text in rows}
        changed = [Entry(post_id=pk, words=text) for pk, text in words.items() if stored.get(pk) != text]
        Entry.objects.bulk_create(changed, update_conflicts=True, unique_fields=["post"], update_fields=["words"])
