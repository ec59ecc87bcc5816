import lxml.html
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from posts.video.captioning import set_captions

HTMX = {"HX-Request": "true"}
SRT = "1\n00:00:00,000 --> 00:00:01,000\n{}\n"
THAI = "แช่ข้าวเหนียวไว้ข้ามคืน"


def build_file(text, encoding="utf-8"):
    return SimpleUploadedFile("talk.srt", SRT.format(text).encode(encoding))


def read_form_fields(response):
    return dict(lxml.html.fromstring(response.text).get_element_by_id("video-captions").form_values())


def read_tracks(post):
    return dict(post.captions.values_list("language", "spoken"))


@pytest.fixture
def submit(post, author, client_for):
    client = client_for(author)
    return lambda fields, path="", **options: client.post(
        f"/studio/posts/{post.pk}/video/captions/{path}", fields, **options
    )


def test_captions_are_served_as_webvtt_and_become_the_transcript(post, submit, client):
    assert submit({"language": "TH", "file": build_file(THAI)}, headers=HTMX).status_code == 200
    post.refresh_from_db()
    assert post.transcript == THAI
    assert client.get(f"/media/captions/{post.pk}/th.vtt").text.startswith("WEBVTT\n\n00:00:00.000 --> ")
    submit({"language": "th"}, "remove/", headers=HTMX)
    post.refresh_from_db()
    assert (post.transcript, post.captions.count()) == ("", 0)


def test_both_questions_keep_the_upload_without_javascript(post, submit):
    track = set_captions(post, "en", SRT.format("Soak it."))
    response = submit({"language": "en", "file": build_file(THAI, "cp874")})
    assert "line 3 is not UTF-8" in response.text
    assert THAI in response.text
    response = submit(read_form_fields(response) | {"encoding": "windows-874"})
    assert "already has captions in English" in response.text
    assert read_tracks(post) == {"en": "Soak it."}
    assert submit(read_form_fields(response) | {"replace": track.pk}).status_code == 302
    assert read_tracks(post) == {"en": THAI}


def test_a_track_that_changed_after_the_question_is_neither_replaced_nor_removed(post, submit):
    seen_id = set_captions(post, "en", SRT.format("Soak it.")).pk
    fields = read_form_fields(submit({"language": "en", "file": build_file("Boil it.")}, headers=HTMX))
    set_captions(post, "en", SRT.format("Steam it."))
    assert "Steam it." in submit(fields | {"replace": seen_id}, headers=HTMX).text
    assert "Nothing was changed" in submit({"language": "en", "seen": seen_id}, "remove/", headers=HTMX).text
    assert read_tracks(post) == {"en": "Steam it."}


def test_repeating_an_upload_asks_nothing(post, submit):
    assert [submit({"language": "en", "file": build_file("Soak it.")}).status_code for _ in range(2)] == [302, 302]


def test_the_api_takes_a_file_and_its_encoding(post, api_for, author):
    api, url, text = api_for(author), f"/api/v1/posts/{post.pk}/video/captions/ru/", "Промойте рис."
    response = api.put(url, {"file": build_file(text, "cp1251")}, format="multipart")
    assert (response.status_code, response.json()["option"], read_tracks(post)) == (400, "encoding", {})
    assert text in next(item["preview"] for item in response.json()["choices"] if item["value"] == "windows-1251")
    response = api.put(url, {"file": build_file(text, "cp1251"), "encoding": "rot13"}, format="multipart")
    assert "Unknown encoding" in response.json()["detail"]
    api.put(url, {"file": build_file(text, "cp1251"), "encoding": "windows-1251"}, format="multipart")
    assert read_tracks(post) == {"ru": text}
    assert [api.put(url, body).status_code for body in ({}, {"text": ""}, {"file": "a"})] == [400] * 3
