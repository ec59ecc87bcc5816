"""What years of use leave beside the posts. Most of it is written straight to the tables, in a minute."""

import random
from collections.abc import Iterable
from datetime import timedelta
from itertools import cycle, islice
from typing import Any

from django.db import transaction
from django.db.models import F, Model
from django.utils import timezone

from benchmarks.pages_corpus import ENGLISH, THAI
from blogsite.transfer.models import Export, Import
from comments.changes import recount
from comments.models import Comment, Report
from common.models import Job, Role, User
from ontology_admin.bulk import chunks
from ontology_admin.concepts import resolve_tags
from ontology_admin.editing import create_concept
from ontology_admin.models import Candidate, Change, Concept, ImportRun, Label, Mention
from posts.models import Post, Revision
from posts.saving import save_post
from posts.video.models import Captions, Video
from surveys.models import ImportedFile, Question, Respondent, Run, Survey
from surveys.sample import QUESTIONS, sample_answers
from tagging import models as tagging

READERS = 5000
COMMENTS, POPULAR_THREADS, LONGEST_THREAD = 200_000, 15_000, 5000
REVISIONS = 20_000
JOBS = 100_000
ONTOLOGY_CHANGES, NEW_TAGS = 10_000, 500
RESPONDENTS = 10_000
OF_A_SMALL_LIST = 25
# Tags that make hard lists, each with the test of a post's number. North and South share three posts.
REGIONS = {
    "North": lambda number: number % 5 < 2,
    "South": lambda number: number % 5 >= 2 or number % 40_000 == 0,
    "Early": lambda number: number < 20_000,
}
PLACES_IN_A_REGION = 50
chance = random.Random(3)


def _store(rows: Iterable[Model]) -> list[int]:
    return [row.pk for batch in chunks(rows, 2000) for row in type(batch[0])._default_manager.bulk_create(batch)]


def _ids(model: Any, **filters: Any) -> list[int]:
    return list(model.objects.filter(**filters).order_by("pk").values_list("pk", flat=True))


def _words(count: int) -> str:
    return " ".join(chance.choices(ENGLISH[:5000], k=count))


def _comments(posts: list[int]) -> None:
    readers = _store(User(username=f"reader{number}", name=_words(2)) for number in range(READERS))

    def comment(post: int, root: int | None = None) -> Comment:
        status = chance.choices(["approved", "pending", "spam"], [93, 2, 5])[0]
        writer = {"author_id": chance.choice(readers)} if chance.random() < 0.5 else {"guest_name": _words(1)}
        text = _words(chance.randint(4, 40))
        return Comment(post_id=post, root_id=root, parent_id=root, status=status, text=text, **writer)

    long = _store([Comment(post_id=posts[0], status="approved", text=_words(9))])[0]
    _store(comment(posts[0], long) for _ in range(LONGEST_THREAD))
    under = [posts[0]] * POPULAR_THREADS + sorted(chance.choices(posts, k=COMMENTS * 3 // 4 - POPULAR_THREADS))
    roots = list(zip(under, _store(map(comment, under)), strict=True))
    answered = sorted(chance.choices(roots, k=COMMENTS // 4 - LONGEST_THREAD))
    _store(comment(*root) for root in answered)
    recount(Comment.objects.values("post"), Comment.objects.values("root"))  # type: ignore[arg-type]
    _store(Report(comment_id=root, reporter_id=readers[0]) for _post, root in chance.sample(roots, 500))
    _store(Report(comment_id=long, reporter_id=reader) for reader in readers[:OF_A_SMALL_LIST])


def _writing(posts: list[int], admin: User) -> None:
    revised = [posts[0]] * 200 + chance.choices(posts, k=REVISIONS)
    _store(Revision(post_id=post, editor=admin, title=_words(6), text=_words(400)) for post in revised)
    renditions = [{"quality": q, "width": q * 16 // 9, "height": q, "bytes": 1, "file": ""} for q in (1080, 720, 360)]
    videos = _ids(Post, kind="video")
    _store(Video(post_id=post, seconds=60, renditions=renditions) for post in videos)
    _store(Captions(post_id=post, language="en", webvtt="WEBVTT") for post in videos)
    for number in range(OF_A_SMALL_LIST):
        save_post(Post(kind="page", status="published", title=f"Page {number}", text=_words(400), author=admin), admin)


def _regions(admin: User) -> None:
    copies = Post.objects.order_by("pk").only("kind", "status", "published_at").exclude(kind="page")
    for name, holds in REGIONS.items():
        region = create_concept(admin, {"name": name, "is_domain": True})[0].pk
        details: list[Any] = [{"name": f"{name} {n}", "parents": [region]} for n in range(PLACES_IN_A_REGION)]
        places = [create_concept(admin, each)[0] for each in details]
        _store(
            tagging.Assignment(
                tag=chance.choice(places), content_object=post, listed_at=post.listed_at, is_video=post.is_video
            )
            for number, post in enumerate(copies)
            if holds(number)
        )


def _tagging(posts: list[int], concepts: list[int], admin: User) -> None:
    """As a run over the whole back catalogue leaves it: a fifth of the tags automatic, and two suggestions a post."""
    automatic = tagging.Assignment.objects.alias(fifth=F("pk") % 5).filter(fifth=0)
    automatic.update(is_confirmed=False, source="auto")
    added = set(automatic.values_list("content_object", "tag"))
    likely = [concepts[int(len(concepts) ** chance.random()) - 1] for _ in range(2 * len(posts))]
    pairs = sorted(added | set(zip(posts * 2, likely, strict=True)))

    def advice(post: int, concept: int) -> dict[str, Any]:
        reasons = {"words": [_words(1)], "similar": chance.sample(posts, 3)}
        return {"document_id": post, "concept_id": concept, "score": chance.random(), **reasons}

    _store(tagging.Suggestion(**advice(*pair)) for pair in pairs)
    for changed in [pairs[:200]] * 3 + [pairs, pairs[-200:]]:
        run = tagging.CatalogueRun.objects.create(state="applied", user=admin)
        _store(tagging.Change(run=run, kind="add" if pair in added else "suggest", **advice(*pair)) for pair in changed)


def _ontology(posts: list[int], concepts: list[int], admin: User) -> None:
    """Half the concepts get a Thai name, which is no use to search: the posts' Thai is made of single words."""
    for concept in concepts[::2]:
        name = "".join(chance.choices(THAI, k=2))
        Concept.objects.filter(pk=concept).update(name_th=name)
        Label.objects.create(concept_id=concept, language="th", text=name, key=name)
    patch = Change.objects.latest("pk").patch
    changes = _store(Change(action="edit", subject=_words(2), user=admin, patch=patch) for _ in range(ONTOLOGY_CHANGES))
    _store(Mention(change_id=change, concept=chance.choice(concepts[:200]), name=_words(1)) for change in changes)

    def entry(**subject: Any) -> Candidate:
        proposals = [
            {"concept": c, "action": "place", "score": 0.5, "reason": "posts"} for c in chance.sample(concepts, 3)
        ]
        return Candidate(proposals=proposals, score=chance.random(), is_dismissed=chance.random() < 0.2, **subject)

    _store(entry(concept=tag) for tag in resolve_tags(_words(2) for _ in range(NEW_TAGS)).values())
    for term in (_words(3) for _ in range(200)):
        found = chance.sample(posts, 20)
        entry(term=term, term_key=term, posts=found, examples=[[post, _words(15)] for post in found[:2]]).save()


def _surveys() -> None:
    for respondents in [RESPONDENTS] + [200] * OF_A_SMALL_LIST:
        survey = Survey.objects.create(title=_words(3), is_open=True)
        keys = _store(Question(survey=survey, title=t, kind=k, options=list(o)) for t, k, o in QUESTIONS)
        given = (zip(map(str, keys), answers, strict=True) for _, answers in sample_answers(respondents))
        _store(Respondent(survey=survey, answers={key: text for key, text in own if text}) for own in given)
        for _ in range(OF_A_SMALL_LIST):
            Run.objects.create(survey=survey, settings={}, tree=chance.randbytes(4 * respondents))
            ImportedFile.objects.create(survey=survey, name="wave.csv", rows=respondents, question_count=len(keys))


def _operations(admin: User) -> None:
    kinds = cycle([("tagging.tag", "quick")] * 9 + [("comments.mine", "slow")])
    ended = timezone.now() - timedelta(hours=1)
    _store(
        Job(name=name, queue=queue, key=str(n), state="done" if n % 500 else "failed", finished_at=ended)
        for n, (name, queue) in enumerate(islice(kinds, JOBS))
    )
    for _ in range(OF_A_SMALL_LIST):
        Import.objects.create(user=admin, name="blog.xml", stage="done")
        Export.objects.create(user=admin)
        ImportRun.objects.create(user=admin, name="concepts.csv", language="en", state="done")


@transaction.atomic
def add_activity() -> None:
    """Add it once."""
    if Comment.objects.exists():
        return
    admin = User.objects.get_or_create(username="benchmark", role=Role.ADMIN)[0]
    posts, concepts = _ids(Post), _ids(Concept)
    _comments(posts)
    _tagging(posts, concepts, admin)
    _regions(admin)
    _writing(posts, admin)
    _ontology(posts, concepts, admin)
    _surveys()
    _operations(admin)
