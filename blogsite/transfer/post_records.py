"""Posts as the records of the JSON Lines format."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from blogsite.transfer.engine.jsonl import MAX_TERM_DEPTH
from blogsite.transfer.engine.media import ORIGINALS_DIRECTORY
from blogsite.transfer.engine.records import OWN_MARK
from blogsite.transfer.models import PostExpiry
from blogsite.transfer.terms import is_made_up
from comments.bulk import export_comments
from comments.engine.records import remark_to_json
from ontology_admin.models import Concept, Edge
from posts.models import OldAddress, Post, Upload
from posts.video.archive import describe_video
from posts.video.models import Video
from tagging.models import Assignment, Feedback

BATCH = 200
Record = dict[str, Any]


class PostRecords:
    """Iterating also fills `files`: the storage name of each file that the records name, by its path in the export."""

    def __init__(self, with_originals: bool) -> None:
        self.with_originals = with_originals
        self.files: dict[str, str] = {}
        self.concepts = {pk: rest for pk, *rest in Concept.objects.values_list("pk", "uri", "name")}
        self.first_parents = dict(Edge.objects.order_by("-pk").values_list("child_id", "parent_id"))

    def __iter__(self) -> Iterator[Record]:
        posts = Post.objects.defer("html", "transcript").select_related("author", "cover").order_by("pk")
        last = 0
        while batch := list(posts.filter(pk__gt=last)[:BATCH]):
            last = batch[-1].pk
            yield from self._records(batch)

    def _records(self, posts: list[Post]) -> Iterator[Record]:
        ids = [post.pk for post in posts]
        tags = _by_post(Assignment.objects, "content_object_id", ids, "tag_id", "source", "is_confirmed")
        paths = _by_post(OldAddress.objects, "post_id", ids, "path")
        rejected = _by_post(Feedback.objects.filter(is_accepted=False), "document_id", ids, "concept_id")
        comments = export_comments(ids)
        expiries = dict(PostExpiry.objects.filter(pk__in=ids).values_list("pk", "expires_at"))
        for upload in Upload.objects.filter(posts__in=ids):
            self.files[f"media/{upload.token}/{upload.name}"] = upload.storage_name()
            if upload.original_name:
                self._add_original(upload.token, upload.original_name, upload.original_storage_name)
        for post in posts:
            concepts = [self._concept(pk) | {"source": source, "confirmed": sure} for pk, source, sure in tags[post.pk]]
            domain = post.domain_id and self._concept(post.domain_id)
            optional = {
                "expires": (expires_at := expiries.get(post.pk)) and expires_at.isoformat(),
                "domain": domain and domain["label"],
                "domain_concept": domain,
                "concepts": concepts,
                "rejected_tags": [self._concept(pk) for (pk,) in rejected[post.pk]],
                "video": post.is_video and self._video(post),
                "old_paths": [path for (path,) in paths[post.pk]],
                "comments": [remark_to_json(remark) for remark in comments.get(post.pk, [])],
            }
            record = _own_fields(post) | {"tags": [_word_for(concept) for concept in concepts]}
            yield record | {key: value for key, value in optional.items() if value} | {OWN_MARK: 1}

    def _concept(self, pk: int, depth: int = 0) -> Record:
        if pk not in self.concepts:  # made since the export began
            self.concepts[pk] = list(Concept.objects.values_list("uri", "name").get(pk=pk))
        concept = dict(zip(("uri", "label"), self.concepts[pk], strict=True))
        parent = self.first_parents.get(pk)
        return concept | {"parent": self._concept(parent, depth + 1)} if parent and depth < MAX_TERM_DEPTH else concept

    def _video(self, post: Post) -> Record | None:
        video = describe_video(post)
        if video and "file" in video:
            path = f"media/videos/{post.pk}/video{PurePosixPath(video['file']).suffix}"
            self.files[path], video["file"] = video["file"], f"/{path}"
            if stored := Video.objects.filter(post=post).exclude(original_file="").first():
                video |= self._add_original(f"videos/{post.pk}", stored.original_name, stored.original_file)
        return video

    def _add_original(self, directory: str, file_name: str, storage_name: str) -> Record:
        """An original can hold a location or trimmed-off footage, so it stays out of the publishable `media`."""
        if not self.with_originals:
            return {}
        path = f"{ORIGINALS_DIRECTORY}/{directory}/{_to_file_name(file_name)}"
        self.files[path] = storage_name
        return {"original": path}


def _to_file_name(name: str) -> str:
    """Keep an uploader's file name within one path segment, and within a file system's 255 bytes."""
    return re.sub(r"[^\w\u0e00-\u0e7f .()-]", "_", name)[-60:].strip(". ") or "original"


def _by_post(rows: Any, column: str, ids: list[int], *fields: str) -> dict[int, list[Any]]:
    found = defaultdict(list)
    for post_id, *rest in rows.filter(**{f"{column}__in": ids}).order_by("pk").values_list(column, *fields):
        found[post_id].append(rest)
    return found


def _word_for(concept: Record) -> str:
    return concept["label"] if is_made_up(concept["uri"]) else concept["uri"]


def _own_fields(post: Post) -> Record:
    is_binned = post.status == Post.Status.BINNED
    fields = {
        "id": post.uid,
        "title": post.title,
        "text": post.text,
        "date": post.published_at and post.published_at.isoformat(),
        "status": "draft" if is_binned else post.status,
        "binned": is_binned or None,
        "private": post.stays_private or None,
        "kind": post.kind,
        "slug": post.slug,
        "summary": post.summary or None,
        "author": post.author
        and {"username": post.author.username, "name": post.author.name, "email": post.author.email},
        "cover": post.cover and post.cover.get_absolute_url(),
        "created": post.created_at.isoformat(),
        "updated": post.updated_at.isoformat(),
        "comments_open": post.comments_open,
        "auto_tag": post.auto_tag,
        "domain_confirmed": post.is_domain_confirmed,
    }
    return {key: value for key, value in fields.items() if value is not None}
