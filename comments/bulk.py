"""Importing and exporting comments by the hundred thousand."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from comments.changes import lock_posts, recount
from comments.engine.records import Remark
from comments.jobs import mine_post
from comments.models import MAX_KEY_LENGTH, MAX_NAME_LENGTH, MAX_URL_LENGTH, Comment, Mining
from common.models import Job, User

POSTS_AT_ONCE = 500
# An import queues mining until this many posts wait for it. The others are mined when their authors ask to see it.
POSTS_MINED = 50
COLUMNS = (
    "post_id", "key", "status", "is_pingback", "reply_count", "author_id",
    "guest_name", "guest_email", "guest_url", "created_at", "text",
)  # fmt: skip


@transaction.atomic
def import_comments(threads: Mapping[int, Sequence[Remark]]) -> int:
    """Add each post's comments, except those that it already has, and return how many were added."""
    post_ids = [post_id for post_id, remarks in threads.items() if remarks]
    changed: Counter[int] = Counter()
    for start in range(0, len(post_ids), POSTS_AT_ONCE):
        changed += _import({post_id: threads[post_id] for post_id in post_ids[start : start + POSTS_AT_ONCE]})
    waiting = Job.objects.filter(name=mine_post.name, state=Job.State.WAITING).count()
    for post_id in list(changed)[: max(POSTS_MINED - waiting, 0)]:
        mine_post.enqueue(post_id, delay=0 if len(changed) == 1 else 30)
    return changed.total()


def _import(threads: Mapping[int, Sequence[Remark]]) -> Counter[int]:
    lock_posts(threads.keys())
    present = set(Comment.objects.filter(post_id__in=threads).values_list("post_id", "key"))
    new = {
        (post_id, key): remark
        for post_id, remarks in threads.items()
        for key, remark in assign_keys(remarks)
        if (post_id, key) not in present
    }
    # Building model instances would take several times as long as the database does.
    names = ", ".join(map(connection.ops.quote_name, COLUMNS))
    _execute_many(
        f"INSERT INTO {Comment._meta.db_table} ({names}) VALUES ({', '.join(['%s'] * len(COLUMNS))})", _rows(new)
    )
    added = Counter(post_id for post_id, _ in new)
    _link_replies({place: shorten_key(remark.parent) for place, remark in new.items() if remark.parent})
    recount(added.keys(), Comment.objects.filter(post_id__in=added, root__isnull=False).values("root_id"))
    Mining.objects.filter(pk__in=added).delete()
    return added


def assign_keys(remarks: Sequence[Remark]) -> Iterator[tuple[str, Remark]]:
    """A comment with no id of its own is known by its content, and by how many twins came before it."""
    texts: dict[str, str] = {}
    twins: Counter[str] = Counter()
    parent_keys = {remark.parent for remark in remarks} - {""}
    for remark in remarks:
        # An empty comment with replies is stored as deleted, so that they keep their thread.
        if not remark.text.strip() and remark.status != Comment.Status.DELETED and remark.key not in parent_keys:
            continue
        if remark.key and texts.setdefault(remark.key, remark.text) == remark.text:
            yield shorten_key(remark.key), remark
        else:
            digest = _digest(f"{remark.author}\n{remark.date}\n{remark.text}")
            twins[digest] += 1
            yield f"{digest}-{twins[digest]}", remark


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()


def shorten_key(key: str) -> str:
    return key if len(key) <= MAX_KEY_LENGTH else _digest(key)


def _rows(new: Mapping[tuple[int, str], Remark]) -> Iterator[tuple[Any, ...]]:
    usernames = {remark.username for remark in new.values() if remark.username}
    accounts = {
        (user.username, user.email): user.pk for user in User.objects.in_bulk(usernames, field_name="username").values()
    }
    now = _stored_time(timezone.now())
    for (post_id, key), remark in new.items():
        # A username alone could be a stranger's on this site.
        account = accounts.get((remark.username, remark.email)) if remark.email else None
        is_web = is_storable_url(remark.url)
        guest = ("", "", "") if account else (remark.author[:MAX_NAME_LENGTH], remark.email[:254], remark.url * is_web)
        date = _stored_time(remark.date) if remark.date else now
        if remark.status == Comment.Status.DELETED or not (text := remark.text.replace("\0", "")).strip():
            yield post_id, key, Comment.Status.DELETED.value, remark.is_pingback, 0, None, "", "", "", date, ""
        else:
            yield post_id, key, remark.status, remark.is_pingback, 0, account, *guest, date, text


def is_storable_url(url: str) -> bool:
    return url.lower().startswith(("http://", "https://")) and len(url) <= MAX_URL_LENGTH


def _stored_time(moment: datetime) -> Any:
    return connection.ops.adapt_datetimefield_value(moment if moment.tzinfo else moment.replace(tzinfo=UTC))


def _link_replies(parent_keys: Mapping[tuple[int, str], str]) -> None:
    """A reply whose parent is missing, or that would close a loop, stands on its own."""
    stored = Comment.objects.filter(post_id__in={post_id for post_id, _ in parent_keys})
    ids, roots = {}, {}
    for pk, post_id, key, root_id in stored.values_list("pk", "post_id", "key", "root_id"):
        ids[post_id, key], roots[pk] = pk, root_id or pk
    parents = {ids[place]: ids[place[0], key] for place, key in parent_keys.items() if (place[0], key) in ids}
    links = []
    for start in list(parents):
        path, at = [], start
        while at in parents:
            path.append((at, at := parents.pop(at)))
        if any(at == child for child, _ in path):
            at, _ = path.pop()
        for child, parent in path:
            roots[child] = roots[at]
            links.append((parent, roots[at], child))
    _execute_many(f"UPDATE {Comment._meta.db_table} SET parent_id = %s, root_id = %s WHERE id = %s", iter(links))


def _execute_many(sql: str, rows: Iterator[tuple[Any, ...]]) -> None:
    if listed := list(rows):
        with connection.cursor() as cursor:
            cursor.executemany(sql, listed)


def export_comments(post_ids: Sequence[int]) -> dict[int, list[Remark]]:
    """Each post's comments, oldest first. A deleted one is kept, empty, only if it has replies."""
    fields = "post_id text key parent__key guest_name guest_email guest_url created_at status is_pingback"
    rows = Comment.objects.filter(post_id__in=post_ids).order_by("pk")
    threads: dict[int, list[Remark]] = defaultdict(list)
    for *row, username, name, address in rows.values_list(
        *fields.split(), "author__username", "author__name", "author__email"
    ):
        post_id, text, key, parent, guest, email, url, date, status, is_pingback = row
        author = name or username or guest
        threads[post_id].append(
            Remark(text, key, parent or "", author, address or email, url, username or "", date, status, is_pingback)
        )
    for remarks in threads.values():
        answered = {remark.parent for remark in remarks}
        remarks[:] = [one for one in remarks if one.status != Comment.Status.DELETED or one.key in answered]
    return threads
