import io
import random

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from PIL import ExifTags, Image

from common.errors import InputError
from common.models import SiteSettings
from posts.actions import delete_for_ever
from posts.engine.images import prepare_picture
from posts.jobs import tidy_uploads
from posts.models import Upload
from posts.saving import save_post
from posts.uploads.storing import MAX_PICTURE_BYTES, store_attachment, store_picture
from posts.uploads.tidying import GRACE
from posts.video.models import Video
from tests.support.jobs import run_jobs
from tests.support.pictures import picture


def test_a_photo_is_stored_upright_in_several_widths_without_its_position(api_for, author):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (13.0, 45.0, 0.0)}
    photo = SimpleUploadedFile("วัด 1.JPG", picture((1800, 1200), "JPEG", exif=exif).read())
    answer = api_for(author).post("/api/v1/uploads/", {"file": photo}, format="multipart").json()
    assert (answer["width"], answer["height"]) == (1200, 1800)
    upload = Upload.objects.get()
    stored = [Image.open(default_storage.open(upload.storage_name(width))) for width in [*upload.smaller_widths, None]]
    assert [image.width for image in stored] == [480, 960, 1200]
    assert not any(image.getexif() for image in stored)


def test_the_original_is_kept_for_its_uploader_and_editors(
    api_for, client_for, make_post, author, other_author, editor
):
    content = picture(format="JPEG", comment=b"taken at home").read()
    upload = api_for(author).post("/api/v1/uploads/", {"file": SimpleUploadedFile("Pot.JPG", content)}, "multipart")
    url, original_url = upload.json()["url"], upload.json()["original_url"]
    post = make_post(text=f"![]({url})")
    copy = make_post(text=f"![]({url})", author=other_author)

    statuses = [client_for(user).get(original_url).status_code for user in (None, other_author, editor)]
    assert statuses == [401, 404, 200]
    download = client_for(author).get(original_url)
    assert download.getvalue() == content
    assert download["Content-Disposition"] == 'attachment; filename="pot.jpg"'
    assert "private" in download["Cache-Control"]
    assert b"taken at home" not in client_for(None).get(url).getvalue()
    assert original_url in client_for(author).get(f"/studio/posts/{post.pk}/").text
    assert original_url not in client_for(other_author).get(f"/studio/posts/{copy.pk}/").text


def test_caches_must_revalidate_a_public_file(make_post, author, client_for):
    url = store_picture(picture(), "a.png", author).get_absolute_url()
    post = make_post(text=f"![]({url})")
    response = client_for(None).get(url)
    assert response["Cache-Control"] == "public, no-cache"
    revalidation = {"If-None-Match": response["ETag"]}
    assert client_for(None).get(url, headers=revalidation).status_code == 304
    post.status = "draft"
    save_post(post, author)
    assert client_for(None).get(url, headers=revalidation).status_code == 404


def test_a_picture_is_public_only_while_a_public_post_shows_it(make_post, author, other_author, editor, client_for):
    url = store_picture(picture(), "a.png", author).get_absolute_url()

    def statuses():
        return [client_for(user).get(url).status_code for user in (None, other_author, author, editor)]

    post = make_post(text=f"![a]({url})", status="draft")
    assert statuses() == [404, 404, 200, 200]
    post.status = "published"
    save_post(post, author)
    assert statuses() == [200] * 4
    post.text = "No picture."
    save_post(post, author)
    assert statuses() == [404, 404, 200, 200]


def test_only_old_pictures_that_nothing_could_show_are_deleted(make_post, author):
    kept = {name: store_picture(picture(), name, author) for name in "shown revised typed cover poster logo".split()}
    gone = {name: store_picture(picture((1000, 10)), name, author) for name in ("unused", "deleted")}
    text = {name: f"![]({upload.get_absolute_url()})" for name, upload in (kept | gone).items()}
    post = make_post(text=text["revised"], cover=kept["cover"], status="binned")
    post.text = text["shown"]
    save_post(post, author).autosaves.create(editor=author, text=text["typed"])
    Video.objects.create(post=make_post(kind="video"), poster=kept["poster"])
    SiteSettings(pk=1, logo_url=kept["logo"].get_absolute_url()).save()
    delete_for_ever(make_post(text=text["deleted"], status="binned"))
    Upload.objects.update(created_at=timezone.now() - GRACE)
    fresh = store_picture(picture(), "fresh", author)

    tidy_uploads.enqueue()
    run_jobs(tidy_uploads.name)
    assert set(Upload.objects.all()) == {*kept.values(), fresh}
    assert not any(default_storage.exists(u.storage_name(width)) for u in gone.values() for width in (None, 480))
    assert not any(default_storage.exists(upload.original_storage_name) for upload in gone.values())
    assert all(default_storage.exists(upload.original_storage_name) for upload in kept.values())


def test_an_attachment_that_could_run_scripts_is_a_download(author, client_for):
    upload = store_attachment(io.BytesIO(b"<svg onload='alert(1)'/>"), "a.svg", author)
    assert client_for(author).get(upload.get_absolute_url()).headers["Content-Disposition"].startswith("attachment")


def test_an_animation_keeps_its_frames():
    frames = [Image.new("RGB", (8, 8), colour) for colour in ("red", "blue")]
    stream = picture((8, 8), "GIF", save_all=True, append_images=frames, duration=50)
    assert Image.open(io.BytesIO(prepare_picture(stream, "a.gif").full)).n_frames == 3


def test_the_size_limits(author):
    padded = io.BytesIO(picture().read().ljust(MAX_PICTURE_BYTES, b"\0"))
    assert store_picture(padded, "a.png", author).width == 40
    with pytest.raises(InputError, match="50 MB"):
        store_picture(io.BytesIO(bytes(3 * MAX_PICTURE_BYTES)), "a.png", author)
    assert prepare_picture(picture((11_900, 10_000), "JPEG", mode="L"), "a.jpg").width == 2560
    with pytest.raises(InputError, match="120 megapixels"):
        prepare_picture(picture((20_000, 20_000), mode="1"), "a.png")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP", "AVIF", "HEIF"])
def test_a_damaged_picture_is_read_or_clearly_refused(kind):
    dice, whole, refusals = random.Random(1), picture(format=kind).read(), []
    for _ in range(40):
        damaged = bytearray(whole[: dice.randint(10, 2 * len(whole))])
        damaged[dice.randrange(len(damaged))] = dice.randrange(256)
        try:
            prepare_picture(io.BytesIO(damaged), "a")
        except InputError as error:
            refusals.append(str(error))
    assert refusals
    assert all(message.startswith("a: ") for message in refusals)
