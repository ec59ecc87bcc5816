import io
import itertools
import re

from playwright.sync_api import expect

from posts.video.captioning import set_captions
from posts.video.models import Transfer, Video
from posts.video.receiving import receive_file
from posts.video.showing import link_video
from tests.support.processes import wait_for
from tests.video import clips

MEGABYTE = 2**20


def test_an_author_uploads_over_a_bad_connection_and_a_reader_watches(open_page, author, post, tmp_path):
    clip = clips.make(tmp_path / "rice.mp4", size="854x480", seconds=20, rate=2)
    clip.write_bytes(clips.padded(clip.read_bytes(), 3 * MEGABYTE))
    (tmp_path / "list.mp4").write_text("#EXTM3U\n#EXTINF:1,\nrice.mp4\n")
    (tmp_path / "en.srt").write_text("1\n00:00:00,000 --> 00:00:20,000\nRinse the rice.\n")
    page = open_page(author)
    page.goto(f"/studio/posts/{post.pk}/")
    page.get_by_label("Or link to").fill("vimeo.com/12345")
    page.get_by_role("button", name="Use link").click()
    expect(page.get_by_role("link", name="Play from vimeo.com")).to_be_visible()
    page.get_by_label("Upload a video").set_input_files(tmp_path / "list.mp4")
    expect(page.get_by_role("alert")).to_contain_text("playlist")

    # The connection breaks after the first piece, and the author gives up for now.
    page.route(re.compile(r"offset=[1-9]"), lambda route: route.abort())
    page.get_by_label("Upload a video").set_input_files(clip)
    expect(page.get_by_text("Connection lost")).to_be_visible()
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("The upload stopped at 33%")).to_be_visible()
    page.unroute_all()
    page.reload()

    # Later it goes on from there, and gets over another break by itself.
    offsets, attempts = [], itertools.count()
    page.on("request", lambda request: offsets.extend(map(int, re.findall(r"offset=(\d+)", request.url))))
    page.route(re.compile("offset="), lambda route: route.abort() if next(attempts) == 1 else route.continue_())
    page.get_by_label("Upload a video").set_input_files(clip)
    expect(page.locator("#video-state video")).to_be_visible()
    assert offsets[:3] == [MEGABYTE, 2 * MEGABYTE, 2 * MEGABYTE]
    assert not Transfer.objects.exists()
    page.get_by_label("Captions (WebVTT or SRT)").set_input_files(tmp_path / "en.srt")
    page.get_by_role("button", name="Add captions").click()
    expect(page.get_by_role("button", name="Remove captions: English")).to_be_visible()
    wait_for(lambda: len(Video.objects.get().renditions) == 2)

    page = open_page()
    page.goto(f"{post.get_absolute_url()}?t=12")
    video = page.locator("video")
    expect(video).to_have_js_property("videoHeight", 480)
    expect(video).to_have_js_property("currentTime", 12)
    page.get_by_label("Speed").select_option("1.5")
    page.get_by_label("Captions").select_option("en")
    page.get_by_label("Quality").select_option(label="360p")
    for name, value in {"videoHeight": 360, "currentTime": 12, "playbackRate": 1.5}.items():
        expect(video).to_have_js_property(name, value)
    assert wait_for(lambda: video.evaluate("v => v.textTracks[0].activeCues?.[0]?.text")) == "Rinse the rice."
    page.locator("article").evaluate(
        """a => a.insertAdjacentHTML("beforeend", '<a href="?t=3" data-seek="3">0:03</a>')"""
    )
    page.get_by_role("link", name="0:03").click()
    wait_for(lambda: video.evaluate("v => !v.paused && v.currentTime > 3 && v.currentTime < 12"))

    # Another host is asked for nothing until its video is clicked.
    link_video(post, "https://tube.example.org/w/kkGMgK9ZtnKfYAgnEtQxbv")
    asked = []
    page.context.route(re.compile("^https:"), lambda route: (asked.append(route.request.url), route.fulfill(body="")))
    page.goto(f"{post.get_absolute_url()}?t=12", wait_until="networkidle")
    assert asked == []
    page.get_by_role("link", name="Play from tube.example.org").click()
    expect(page.locator("video-player iframe")).to_have_attribute("src", re.compile(r"/videos/embed/.*start=12$"))


def test_captions_are_replaced_or_deleted_only_after_a_question(open_page, author, post):
    def add_captions(text, encoding):
        file = {"name": "talk.srt", "mimeType": "text/plain", "buffer": cue.format(text).encode(encoding)}
        page.get_by_label("Captions (WebVTT or SRT)").set_input_files(file)
        page.get_by_role("button", name="Add captions").click()

    def read_tracks():
        return dict(post.captions.values_list("language", "spoken"))

    cue = "1\n00:00:00,000 --> 00:00:01,000\n{}\n"
    set_captions(post, "en", cue.format("Soak the rice."))
    page = open_page(author)
    page.goto(f"/studio/posts/{post.pk}/")

    add_captions("แช่ข้าว", "cp874")
    page.get_by_role("radio", name="แช่ข้าว").check()
    page.get_by_role("button", name="Add captions").click()
    expect(page.get_by_text("already has captions in English")).to_be_visible()
    page.get_by_label("Language of the captions").select_option("th")
    page.get_by_role("button", name="Add captions").click()
    expect(page.get_by_role("button", name="Remove captions: ภาษาไทย")).to_be_visible()
    assert read_tracks() == {"en": "Soak the rice.", "th": "แช่ข้าว"}

    add_captions("Steam the rice.", "utf-8")
    page.locator("#video-captions").get_by_role("link", name="Cancel").click()
    add_captions("Boil the rice.", "utf-8")
    page.get_by_role("button", name="Replace English").click()

    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Remove captions: English").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove captions: ภาษาไทย").click()
    expect(page.get_by_role("button", name="Remove captions: ภาษาไทย")).to_be_hidden()
    assert read_tracks() == {"en": "Boil the rice."}


def test_an_original_is_protected_downloaded_and_converted_again(open_page, author, post, tmp_path):
    page = open_page(author)
    page.goto(f"/studio/posts/{post.pk}/")
    inputs = clips.build_inputs("testsrc2=s=64x48:r=10:d=4", "sine=d=12")
    source = clips.write_file(tmp_path / "talk.mp4", *inputs, *clips.OPEN_GOP)
    with source.open("rb") as file:
        receive_file(post, file, source.name)
    token = wait_for(Video.objects.first).token

    # This page was loaded before the upload, so it has no reason to ask for confirmation.
    page.get_by_label("Or link to").fill("vimeo.com/12345")
    page.get_by_role("button", name="Use link").click()
    expect(page.get_by_text("Nothing was changed")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download original").click()
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == ("talk.mp4", source.read_bytes())

    page.get_by_role("button", name="Convert again").click()
    video = page.locator(f"#video-state video:not(:has([src*='{token}']))")
    expect(video).to_have_js_property("videoWidth", 64)
    seek = """(video, time) => new Promise((resolve) => {
        video.onseeked = () => resolve(video.currentTime);
        video.currentTime = time;
    })"""
    assert [video.evaluate(seek, time) for time in (2.5, 11)] == [2.5, 11]

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Use link").click()
    expect(page.get_by_role("link", name="Play from vimeo.com")).to_be_visible()


def test_an_upload_replaces_only_a_video_that_was_shown_and_confirmed(open_page, author, post, clip):
    def choose_file(name):
        page.get_by_label("Upload a video").set_input_files({"name": name, "mimeType": "video/mp4", "buffer": clip})

    page, questions = open_page(author), []
    page.goto(f"/studio/posts/{post.pk}/")
    receive_file(post, io.BytesIO(clip), "first.mp4")
    wait_for(Video.objects.first)
    choose_file("stale.mp4")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")
    expect(page.get_by_title("first.mp4")).to_be_visible()

    page.once("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    choose_file("declined.mp4")
    expect(page.get_by_label("Upload a video")).to_have_value("")
    assert not Transfer.objects.exists()
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))
    choose_file("second.mp4")
    expect(page.get_by_title("second.mp4")).to_be_visible()

    page.get_by_role("button", name="Remove video").click()
    expect(page.locator(".editor-bar .badge")).to_have_text("Waiting for its video")
    assert ["original" in question for question in questions] == [True] * 3
    assert "hidden from readers" in questions[-1]
    page.get_by_label("Or link to").fill("vimeo.com/12345")
    page.get_by_role("button", name="Use link").click()
    expect(page.locator(".editor-bar .badge")).to_have_text("Published")
