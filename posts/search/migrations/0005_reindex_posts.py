"""Rebuild the entries that were truncated, at 16,000 words or 700,000 bytes, and those with older Thai terms."""

from itertools import batched
from typing import Any

from django.db import migrations
from django.db.models import Q
from django.db.models.functions import Length

from posts.search.engine.terms import indexed_words
from posts.search.indexing import searched_text

MIN_TRUNCATED_LENGTH = 2 * 16_000 - 1
BATCH_SIZE = 50


def reindex_posts(apps: Any, schema_editor: Any) -> None:
    entries = apps.get_model("search", "Entry").objects
    may_be_stale = Q(length__gte=MIN_TRUNCATED_LENGTH) | Q(words__regex="[\u0e01-\u0e5b]")
    ids = list(entries.alias(length=Length("words")).filter(may_be_stale).values_list("pk", flat=True))
    columns = ("pk", "words", "post__title", "post__summary", "post__html", "post__transcript")
    for batch in batched(ids, BATCH_SIZE, strict=False):
        for pk, stored_words, title, *texts in entries.filter(pk__in=batch).values_list(*columns):
            if (words := indexed_words(title, searched_text(*texts))) != stored_words:
                entries.filter(pk=pk).update(words=words)


class Migration(migrations.Migration):
    dependencies = [("search", "0004_oversized_entries")]
    operations = [migrations.RunPython(reindex_posts, migrations.RunPython.noop)]
