import io
import json
import random
import shutil
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from blogsite.transfer.exporting import export_posts
from blogsite.transfer.importing import import_posts
from common.models import User
from ontology_admin.models import Concept, Edge
from posts.models import Post, Upload
from posts.uploads.storing import store_attachment, store_picture
from posts.video.archive import restore_video
from posts.video.models import Transfer, Video
from tagging.assignments import TagChoices, apply_choices
from tagging.models import Assignment, Feedback
from tests.support.jobs import run_jobs
from tests.transfer.samples import category, comment, filed, item, jsonl, picture, tree, wxr
from tests.video import clips

pytestmark = pytest.mark.django_db
FORMS = [("a.jsonl", False), ("a.jsonl.gz", False), ("a.zip", False), ("folder", True), ("a.zip", True)]
PIECES = [
    "ข้าว",
    "null",
    "~",
    "---",
    "\n",
    "\n---\n",
    " ",
    ": ",
    "#",
    "'",
    '"',
    "\\",
    "\x0b",
    "\x85",
    "\u2028",
    "{{ a }}",
    "🎬",
    "no",
]


def site():
    """All that an export should carry, without the ids that a database gives."""
    own = {field.name for field in Post._meta.fields} - {"id", "author", "domain", "cover", "version", "last_writer"}
    remark = ["text", "status", "parent__text", "guest_name", "guest_email", "created_at", "is_pingback"]
    return [
        {name: getattr(post, name) for name in own}
        | {
            "links": [
                post.author and (post.author.username, post.author.name),
                post.domain and post.domain.uri,
                str(post.cover),
            ],
            "tags": sorted(post.assignments.values_list("tag__uri", "tag__name", "source", "is_confirmed")),
            "parents": sorted(
                Edge.objects.filter(child__assignments__content_object=post).values_list("child__uri", "parent__uri")
            ),
            "comments": list(post.comments.order_by("pk").values_list(*remark)),
            "paths": sorted(post.old_addresses.values_list("path", flat=True)),
            "files": {
                (upload.srcset, default_storage.open(upload.storage_name()).read()) for upload in post.uploads.all()
            },
        }
        for post in Post.objects.order_by("uid")
    ]


def empty_the_site(settings):
    for model in (Post, Concept, Upload, User):
        model.objects.all().delete()
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)


@pytest.fixture
def full_site(tmp_path, make_post, author):
    terms = [category("f", "Food"), category("d", "Drink"), category("a", "Hot", "f"), category("b", "Hot", "d")]
    inner = filed("a") + filed("b") + comment(1, "First") + comment(2, "Reply", parent=1, approved=0)
    import_posts(wxr(tmp_path, *terms, item(inner=inner), item(2, post_type="page", comment_status="closed")))
    import_posts(
        jsonl(tmp_path, {"id": "x", "domain": "travel", "tags": ["https://example.org/a"], "date": "2300-01-01"})
    )
    pot, notes = (
        store_picture(io.BytesIO(picture()), "หม้อ.jpg", author),
        store_attachment(io.BytesIO(b"n"), "n.md", author),
    )
    post = make_post("ข้าว" * 100, f"![]({pot.get_absolute_url()}) [n]({notes.get_absolute_url()})", ["tea"], cover=pot)
    Assignment.objects.filter(content_object=post).update(source="auto", is_confirmed=False)
    for status in ("draft", "private", "binned"):
        make_post(status, status=status, summary="In short", auto_tag=False, stays_private=True)
    make_post("Waiting", kind="video", status="scheduled")


@pytest.mark.parametrize(("name", "markdown"), FORMS)
def test_an_export_imports_into_an_empty_site_without_loss(tmp_path, settings, full_site, name, markdown):
    before = site()
    export_posts(tmp_path / name, markdown=markdown)
    assert import_posts(tmp_path / name).already_here == len(before)
    empty_the_site(settings)
    assert import_posts(tmp_path / name).notes == []
    assert site() == before


@pytest.mark.parametrize(("name", "markdown"), [FORMS[0], FORMS[3]])
def test_any_wording_survives(tmp_path, settings, name, markdown):
    chance = random.Random(3)

    def words():
        return "".join(chance.choices(PIECES, k=chance.randint(1, 5)))

    records = [
        {"id": n, "title": words(), "summary": words(), "text": words(), "comments": [words()]} for n in range(150)
    ]
    import_posts(jsonl(tmp_path, *records))
    before, order = site(), list(Post.objects.listed().values_list("uid"))
    export_posts(tmp_path / name, markdown=markdown)
    empty_the_site(settings)
    import_posts(tmp_path / name)
    assert (site(), list(Post.objects.listed().values_list("uid"))) == (before, order)


def test_a_video_comes_back_with_its_captions_and_plays(tmp_path, settings, make_post):
    filmed, linked = make_post("Filmed", kind="video"), make_post("Linked", kind="video")
    with clips.make(tmp_path / "clip.mp4").open("rb") as clip:
        restore_video(filmed, {"captions": {"en": "WEBVTT\n\n00:00.000 --> 00:01.000\nRinse the rice"}}, clip)
    restore_video(linked, {"link": "https://vimeo.com/1"}, None)
    run_jobs("video.prepare")
    Video.objects.filter(post=filmed).update(original_name="../My clip.mp4")
    export_posts(tmp_path / "a.zip", markdown=True)
    export_posts(tmp_path / "b.zip", with_originals=False)
    members = [zipfile.ZipFile(tmp_path / name).namelist() for name in ("a.zip", "b.zip")]
    assert [[member for member in names if "clip" in member] for names in members] == [
        [f"private-originals/videos/{filmed.pk}/_My clip.mp4"],
        [],
    ]
    empty_the_site(settings)
    assert import_posts(tmp_path / "a.zip").notes == []
    run_jobs("video.prepare")
    filmed, linked = Post.objects.order_by("pk")
    assert default_storage.size(filmed.video.renditions[0]["file"]) > 1000
    with default_storage.open(filmed.video.original_file) as original:
        assert (filmed.video.original_name, original.read()) == ("_My clip.mp4", (tmp_path / "clip.mp4").read_bytes())
    assert (filmed.transcript, linked.video.link) == ("Rinse the rice", "https://vimeo.com/1")


@pytest.mark.parametrize("name", ["a.jsonl", "a.zip"])
def test_an_original_image_comes_back_for_its_author_alone(tmp_path, settings, make_post, author, client_for, name):
    upload = store_picture(io.BytesIO(picture()), "หม้อ.jpg", author)
    make_post(cover=upload)
    export_posts(tmp_path / name)
    empty_the_site(settings)
    import_posts(tmp_path / name)
    User.objects.update(is_active=True)
    assert Upload.objects.get().original_name == upload.original_name
    assert client_for(User.objects.get()).get(upload.original_url).getvalue() == picture()
    assert client_for(None).get(upload.original_url).status_code in (401, 403)


def test_an_original_is_never_published_and_is_read_only_from_its_directory(tmp_path):
    tree(tmp_path, {"posts.media/private-originals/a/b/take.mov": b"1", "posts.media/other.mov": b"2"})
    video = {"id": 2, "kind": "video", "video": {"original": "private-originals/../other.mov"}}
    import_posts(jsonl(tmp_path, {"id": 1, "text": "[Take](/private-originals/a/b/take.mov)"}, video))
    assert (Post.objects.count(), Upload.objects.count(), Transfer.objects.count()) == (2, 0, 0)


def test_a_tag_that_a_person_took_off_stays_off(tmp_path, settings, make_post, author):
    apply_choices(make_post(tags=["travel"]), TagChoices(remove=["travel"]), author)
    export_posts(tmp_path / "a.jsonl")
    empty_the_site(settings)
    import_posts(tmp_path / "a.jsonl")
    assert list(Feedback.objects.values_list("concept__name", "is_accepted")) == [("travel", False)]


def test_the_command_writes_tags_as_plain_uris_or_labels(tmp_path, make_post):
    make_post("Rice", tags=["https://example.org/tag/rice", "street food"])
    call_command("export_posts", tmp_path / "a.jsonl", stderr=io.StringIO())
    assert sorted(json.loads((tmp_path / "a.jsonl").read_text())["tags"]) == [
        "https://example.org/tag/rice",
        "street food",
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


def test_markdown_is_not_written_over_a_folder_in_use(tmp_path):
    (tmp_path / "mine.md").write_text("Mine")
    with pytest.raises(CommandError, match="exists already"):
        call_command("export_posts", tmp_path, "--markdown")


@pytest.mark.parametrize("video", [{"link": "https://example.org/clip"}, {"file": "missing.mp4"}])
def test_a_post_whose_video_was_left_out_waits_for_one(tmp_path, video):
    import_posts(jsonl(tmp_path, {"id": 1, "title": "Clip", "date": "2024-01-05", "kind": "video", "video": video}))
    assert Post.objects.get().awaits_video
