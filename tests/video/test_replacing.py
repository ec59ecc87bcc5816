"""Replacing and removing a video: each write is confirmed, and checked against the video that the person saw."""

import io

import lxml.html
from django.core.files.uploadedfile import SimpleUploadedFile

from posts.video.captioning import set_captions
from posts.video.models import Transfer, Video
from posts.video.receiving import receive_file
from posts.video.showing import link_video
from tests.support.jobs import run_jobs

HTMX = {"HX-Request": "true"}


def confirm_page(client, response):
    """Press the button of the confirmation page in `response`."""
    [form] = lxml.html.fromstring(response.text).xpath("//form[.//button[@name='confirmed']]")
    fields = {"confirmed": "yes"}
    for name, value in form.form_values():
        fields.setdefault(name, []).append(value)
    return client.post(response.request["PATH_INFO"], fields)


def test_a_stale_page_cannot_delete_a_video_that_it_did_not_show(post, clip, give_video, client_for, author):
    def submit(action, seen, **options):
        fields = {"seen": seen, "link": "vimeo.com/1", "confirmed": "yes", "file": SimpleUploadedFile("b.mp4", clip)}
        return client.post(f"/studio/posts/{post.pk}/video/{action}/", fields, **options)

    client, token = client_for(author), give_video(post, clip).video.token
    for action in ("remove", "link", "upload"):
        assert "Nothing was changed" in submit(action, [], headers=HTMX).text
    receive_file(post, io.BytesIO(clip), "new.mp4")
    for action in ("remove", "link", "upload", "cancel"):
        assert submit(action, token).status_code == 409
    assert (Video.objects.get().token, Transfer.objects.get().name) == (token, "new.mp4")
    submit("remove", [token, Transfer.objects.get().token])
    assert not (Video.objects.exists() or Transfer.objects.exists())
    link_video(post, "vimeo.com/2")
    assert submit("remove", token).status_code == 409


def test_the_api_deletes_an_uploaded_file_only_if_the_request_names_it(post, clip, give_video, api_for, author):
    api, url, file = api_for(author), f"/api/v1/posts/{post.pk}/video/", {"name": "b.mp4", "size": 10}
    assert api.get(url).json()["id"] is None
    assert [api.put(url, {"link": f"vimeo.com/{number}"}).status_code for number in (1, 2)] == [200, 200]
    stale_id = api.get(url).json()["id"]
    token = give_video(post, clip).video.token
    responses = [
        api.post(f"{url}upload/", file),
        api.post(f"{url}upload/", file | {"replaces": [stale_id]}),
        api.put(url, {"link": "vimeo.com/3"}),
        api.delete(f"{url}?only={stale_id}"),
    ]
    assert [(response.status_code, response.json()["ids"]) for response in responses] == [(409, [token])] * 4
    assert (api.get(url).json()["id"], Transfer.objects.exists()) == (token, False)
    assert api.post(f"{url}upload/", file | {"replaces": [token]}).status_code == 200
    assert api.delete(f"{url}?only={token}").status_code == 204


def test_without_javascript_every_deletion_is_confirmed(post, clip, give_video, convert, client_for, author):
    client, url = client_for(author), f"/studio/posts/{post.pk}/video/"
    token = give_video(post, clip).video.token
    track = set_captions(post, "en", "00:00.000 --> 00:01.000\nSoak it.")
    response = client.post(f"{url}captions/remove/", {"language": "en", "seen": track.pk})
    assert "Delete these captions: English?" in response.text
    assert post.captions.exists()
    confirm_page(client, response)
    assert not post.captions.exists()

    assert 'type="checkbox" name="confirmed" required' in client.get(f"/studio/posts/{post.pk}/").text
    assert client.post(f"{url}upload/", {"seen": token, "file": SimpleUploadedFile("b.mp4", clip)}).status_code == 409
    assert "original is deleted" in client.post(f"{url}link/", {"seen": token, "link": "vimeo.com/1"}).text
    response = client.post(f"{url}remove/", {"seen": token})
    assert "hidden from readers until it has a video again" in response.text
    assert (Video.objects.get().token, Transfer.objects.exists()) == (token, False)
    assert confirm_page(client, response).status_code == 302
    assert not Video.objects.exists()


def test_a_public_post_is_hidden_from_the_removal_of_its_video_until_the_next(make_post, client, api_for, author):
    def find_listings():
        run_jobs("posts.publish")
        paths = ["/", "/videos/", "/tags/rice/", "/feed/", "/search/?q=steaming", "/api/v1/posts/"]
        return ["/posts/steaming/" in client.get(path).text for path in paths]

    post = make_post("Steaming", tags=["Rice"], kind="video")
    link_video(post, "vimeo.com/1")
    api = api_for(author)
    assert all(find_listings())
    api.delete(f"/api/v1/posts/{post.pk}/video/")
    assert api.get(f"/api/v1/posts/{post.pk}/").json()["awaits_video"]
    assert not any(find_listings())
    assert client.get("/posts/steaming/").status_code == 404
    published_at = post.published_at
    link_video(post, "vimeo.com/2")
    assert all(find_listings())
    post.refresh_from_db()
    assert post.published_at == published_at
