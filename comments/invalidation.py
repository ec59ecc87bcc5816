"""Keeping a removed comment's words out of mining results and profiles, including those that a job is computing."""

from collections.abc import Collection

from comments.models import Mining, ThreadProfile, ThreadVersion, new_key
from common.prepared import id_list


def invalidate_threads(post_ids: Collection[int]) -> None:
    """Call it with the posts locked, in the transaction that edits or hides an approved comment."""
    Mining.objects.filter(pk__in=post_ids).delete()
    ThreadProfile.objects.filter(pk__in=post_ids).delete()
    ThreadVersion.objects.bulk_create(
        [ThreadVersion(post_id=post_id, token=new_key()) for post_id in post_ids],
        update_conflicts=True,
        unique_fields=["post"],
        update_fields=["token"],
    )


def get_thread_versions(post_ids: Collection[int]) -> dict[int, str]:
    """Read these before the comments. A result is stored only if its post's version is still the same."""
    stored = ThreadVersion.objects.filter(pk__in=id_list(post_ids)).values_list("pk", "token")
    return dict.fromkeys(post_ids, "") | dict(stored)
