"""A site with one of everything, in which every field that a person types holds markup."""

import io
import random
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from blogsite.transfer.transfers import request_export, request_import
from comments.bulk import import_comments
from comments.engine.records import Remark
from comments.models import Comment, Report
from common.models import Job, SiteSettings, User
from ontology_admin.editing import create_concept, typed_label
from posts.uploads.storing import store_picture
from posts.video.captioning import set_captions
from posts.video.receiving import receive_file
from surveys import jobs as survey_jobs
from surveys.importing.uploads import preview_upload
from surveys.models import Question, Respondent, Survey
from surveys.questionnaires import save_question, save_survey
from tagging import catalogue
from tests.support.jobs import run_jobs
from tests.support.pictures import picture
from tests.video import clips
from tests.whole_site.marks import ANSWER, MARKUP, UNPUBLISHED


@pytest.fixture
def whole_site(reader, author, other_author, editor, analyst, admin, make_post, client_for, tmp_path):
    """Tests reset the id sequences, so id 1 is always the first thing of its kind made here, and the most secret."""
    SiteSettings(pk=1, name=f"Site {MARKUP}", tagline=MARKUP, navigation=[{"label": MARKUP, "url": "/"}]).save()
    User.objects.update(name=f"Name {MARKUP}", bio=MARKUP)
    clip = clips.make(tmp_path / "clip.mp4").read_bytes()

    def video(title, **fields):
        post = make_post(title, summary=title, kind="video", **fields)
        set_captions(post, "en", f"00:00.000 --> 00:01.000\n{title}")
        receive_file(post, io.BytesIO(clip), f"{title[:9]}.mp4")
        words = ["steamed rice", "bamboo basket", "coconut milk", "charcoal stove"]
        remarks = [Remark(f"{title} {words[n % 4]} {n}", key=str(n), author=MARKUP) for n in range(12)]
        import_comments({post.pk: [*remarks, Remark(f"{UNPUBLISHED} {MARKUP}", status="pending")]})
        return post

    hidden = store_picture(picture(), "hidden.png", author)
    secret = {"text": f"{UNPUBLISHED} rice ![]({hidden.get_absolute_url()})", "tags": [f"{UNPUBLISHED} plans"]}
    private = video(UNPUBLISHED, status="private", slug="private", **secret)
    food = create_concept(editor, {"name": f"Food {MARKUP}", "is_domain": True})[0]
    labels = [typed_label("Rice"), typed_label(f"Grain {MARKUP}", "alternative")]
    create_concept(editor, {"labels": labels, "parents": [food.pk], "definitions": {"en": MARKUP}})
    public = video(f"Rice {MARKUP}", slug="public", tags=["Rice", f"New {MARKUP}"])
    make_post(f"Rice again {MARKUP}", "Rice, with `code` and a [link](/).", tags=["Rice", food.uri])
    make_post(f"About {MARKUP}", kind="page", slug="public")
    make_post(UNPUBLISHED, kind="page", slug="private", status="draft", **secret)
    for status in ("draft", "binned", "scheduled"):
        date = timezone.now() + timedelta(days=1)
        make_post(
            UNPUBLISHED, status=status, slug=status, published_at=date, **secret | {"tags": ["Rice", *secret["tags"]]}
        )
    Report.objects.create(
        comment=Comment.objects.approved().filter(post=public).first(), reporter=reader, reason=MARKUP
    )

    survey = _survey()
    request_import(
        admin, SimpleUploadedFile("<b>.jsonl", b'{"id": 1, "title": "%b"}' % MARKUP.replace('"', '\\"').encode())
    )
    request_export(admin)
    client_for(editor).post(
        "/studio/ontology/files/", {"file": SimpleUploadedFile("tags.txt", f"Tea > {MARKUP}".encode())}
    )
    catalogue.start(editor)
    run_jobs()
    Job.objects.create(name="broken", key=MARKUP, queue="slow", state="failed", error=MARKUP)
    private.refresh_from_db()
    return SimpleNamespace(private=private, public=public, hidden=hidden, survey=survey)


def _survey():
    survey = save_survey(Survey(title=f"Visitors {MARKUP}", introduction=MARKUP, is_open=True))
    options = [f"Yes {MARKUP}", "=1+1"]
    kinds = {"single": options, "multiple": options, "word": [], "number": [], "text": []}
    keys = [
        save_question(Question(survey=survey, title=f"{kind} {MARKUP}", kind=kind, options=o)).key
        for kind, o in kinds.items()
    ]
    dice = random.Random(0)
    for number in range(60):
        side = number % 2
        answers = [
            options[side],
            [options[side]],
            ["rice", MARKUP][side],
            str(20 + 30 * side + dice.randrange(9)),
            f"{ANSWER} {MARKUP}",
        ]
        Respondent.objects.create(survey=survey, answers=dict(zip(keys, answers, strict=True)))
    preview_upload(survey, SimpleUploadedFile("<b>.csv", f"Age,Animal\n30,{ANSWER}\n40,{ANSWER}".encode()))
    survey_jobs.refresh_survey.enqueue(survey.pk)
    return survey
