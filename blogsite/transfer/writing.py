"""The second half of an import. Each batch is one short transaction, so the site stays usable meanwhile."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from datetime import datetime
from itertools import count
from pathlib import Path

from django.db import connection, transaction
from django.utils import timezone

from blogsite.transfer.checking import DATE_FIELDS, POST_FIELDS, Plan, Row
from blogsite.transfer.expiry import add_expiries
from blogsite.transfer.people import account_for
from blogsite.transfer.terms import TermResolver
from comments.bulk import import_comments
from comments.engine.records import remarks_from_json
from common.errors import InputError
from common.models import User
from common.slugs import slugify
from ontology_admin.bulk import insert
from posts.addresses import address_key
from posts.jobs import publish_when_due
from posts.models import OldAddress, Post, Revision
from posts.saving import prepare
from posts.signals import posts_imported
from posts.uploads.storing import uploads_shown_by
from posts.video.archive import restore_video
from posts.video.publishing import hold_until_video
from posts.video.receiving import receive_file
from tagging.models import Assignment, Feedback

BATCH_ROWS = 2000  # posts and comments
BATCH_CHARACTERS = 2_000_000
ASSIGNMENT_COLUMNS = ("content_object_id", "tag_id", "source", "is_confirmed", "listed_at", "is_video", "created_at")


class Writer:
    def __init__(self, plan: Plan, default_author: User | None) -> None:
        self.plan = plan
        self.default_author = default_author
        self.stored_time = connection.ops.adapt_datetimefield_value
        self.now = self.stored_time(timezone.now())
        self.fallback_date = plan.get_fallback_date()
        resolver = TermResolver()
        concepts = resolver.concepts_for(plan.terms)
        self.terms = [(term, concepts[term].pk) for term in plan.terms]
        self.domains = [resolver.domain_for(term) for term in plan.domains]
        self.people = [account_for(person) for person in plan.people]
        slugs = Post.objects.values_list("kind", "slug").iterator()
        self.numbering: dict[tuple[bool, str], Iterator[int] | None] = {
            (kind == "page", slug): None for kind, slug in slugs
        }

    def write_all(self, progress: Callable[[int], object]) -> None:
        done = 0
        for batch in self._batches():
            with transaction.atomic():
                self._write(batch)
            done += len(batch)
            progress(done)

    def _batches(self) -> Iterator[list[tuple[Post, Row]]]:
        batch, rows, characters = [], 0, 0
        for row in self.plan.rows():
            batch.append((self._post(row), row))
            rows += 1 + len(row["comments"]) + 100 * len(row["files"])  # files are slow, and progress should show
            characters += len(row["text"])
            if rows >= BATCH_ROWS or characters >= BATCH_CHARACTERS or row["video_file"]:
                yield batch
                batch, rows, characters = [], 0, 0
        if batch:
            yield batch

    def _post(self, row: Row) -> Post:
        dates = {name: row[name] and datetime.fromisoformat(row[name]) for name in DATE_FIELDS}
        post = Post(**{name: row[name] for name in POST_FIELDS}, **dates)
        if row["is_undated"]:
            post.published_at = self.fallback_date
        post.author = self.default_author if row["author"] is None else self.people[row["author"]]
        post.domain = self.domains[row["domain"][0]] if row["domain"] else None
        post.slug = self._free_slug(post)
        row["video_file"] = row["files"].pop(row["video"].get("file"), None)
        if row["files"] or row["cover"]:
            _attach_files(self.plan, post, row)
        return post

    def _free_slug(self, post: Post) -> str:
        """As `posts.addresses.free_slug`, with no query, and as quick for the thousandth post of one title."""
        is_page = post.kind == Post.Kind.PAGE
        slug = wanted = slugify(post.slug, 190) or slugify(post.title) or slugify(post.uid, 12) or "post"
        while (is_page, slug) in self.numbering:
            numbers = self.numbering[is_page, wanted] = self.numbering[is_page, wanted] or count(2)
            slug = f"{wanted}-{next(numbers)}"
        self.numbering[is_page, slug] = None
        return slug

    def _write(self, batch: list[tuple[Post, Row]]) -> None:
        posts = Post.objects.bulk_create([post for post, _ in batch])
        insert(Assignment, ASSIGNMENT_COLUMNS, (one for post, row in batch for one in self._assignments(post, row)))
        addresses = (OldAddress(path=key, post_id=post.pk) for post, row in batch for key in self._get_old_paths(row))
        OldAddress.objects.bulk_create(addresses, ignore_conflicts=True)
        shown = Post.uploads.through
        shown.objects.bulk_create(
            shown(post_id=post.pk, upload_id=pk) for post in posts for pk in uploads_shown_by(post)
        )
        import_comments({post.pk: remarks_from_json(row["comments"]) for post, row in batch if row["comments"]})
        rejected = {(post.pk, self.terms[number][1]) for post, row in batch for number in row["rejected"]}
        Feedback.objects.bulk_create(
            Feedback(document_id=pk, concept_id=tag, is_accepted=False) for pk, tag in rejected
        )
        add_expiries({post.pk: datetime.fromisoformat(row["expires"]) for post, row in batch if row["expires"]})
        for post, row in batch:
            if row["unredacted_text"]:
                _store_hidden_text(post, row["unredacted_text"])
            if row["video"] and post.is_video:
                self._add_video(post, row)
            if post.status == Post.Status.SCHEDULED and post.published_at:
                publish_when_due.schedule(post.pk, post.published_at)
        posts_imported.send(Post, post_ids=[post.pk for post in posts])

    def _get_old_paths(self, row: Row) -> Iterator[str]:
        fallback_keys = map(address_key, row["fallback_paths"])
        free_keys = [key for key in fallback_keys if hash(key) not in self.plan.old_path_hashes]
        return filter(None, dict.fromkeys([*map(address_key, row["old_paths"]), *free_keys]))

    def _add_video(self, post: Post, row: Row) -> None:
        video = row["video"]
        original = self.plan.files.find_original(video["original"]) if video.get("original") else None
        file = None if original else row["video_file"]
        try:
            with transaction.atomic(), Path(file).open("rb") if file else nullcontext() as stream:
                restore_video(post, video, stream)
                if original:
                    with original.open("rb") as original_stream:
                        receive_file(post, original_stream, original.name)
        except InputError as error:
            self.plan.notes.add("a video was left out", f"{row['place']}: {error}")
        hold_until_video(post)

    def _assignments(self, post: Post, row: Row) -> Iterator[tuple[object, ...]]:
        """Rows of ASSIGNMENT_COLUMNS. Model instances would take a fifth of the import's time."""
        terms = {concept_id: term for term, concept_id in map(self.terms.__getitem__, row["terms"])}
        copies = (self.stored_time(post.listed_at), post.is_video, self.now)
        return ((post.pk, concept_id, term.source, term.confirmed, *copies) for concept_id, term in terms.items())


def _store_hidden_text(post: Post, unredacted_text: str) -> None:
    """Only the post's author and editors can read revisions. The newest one must be the post's own text."""
    fields = {"post": post, "editor": post.author, "title": post.title, "summary": post.summary}
    Revision.objects.create(**fields, text=unredacted_text, is_applied=False)
    Revision.objects.create(**fields, text=post.text)


def add_late_expiries(plan: Plan) -> None:
    """For unedited posts that were imported before their source had an expiry date, or before it was read."""
    for uid, expires_at in plan.late_expiries.items():
        with transaction.atomic():
            post_ids = Post.objects.filter(uid=uid, version=1).values_list("pk", flat=True)
            add_expiries(dict.fromkeys(post_ids, expires_at))


def add_late_media(plan: Plan) -> None:
    for uid, row in plan.late_media.items():
        unedited = Post.objects.filter(uid=uid, version=1)
        if post := unedited.first():
            post.text = row["text"]
            _attach_files(plan, post, row)
            with transaction.atomic():
                if unedited.update(text=post.text, html=post.html, excerpt=post.excerpt, cover=post.cover):
                    post.uploads.set(uploads_shown_by(post))
                    posts_imported.send(Post, post_ids=[post.pk])


def _attach_files(plan: Plan, post: Post, row: Row) -> None:
    def failed(cause: str) -> None:
        plan.notes.add("a file could not be stored, so its address is unchanged", f"{row['place']}: {cause}")

    text = post.text
    plan.files.attach(post, row["files"], row["cover"], row["cover_alt"], failed)
    try:
        prepare(post)
    except InputError as error:  # the new URLs took the text past its limit
        failed(str(error))
        post.text = text
        prepare(post)
