import pytest

from common.errors import InputError
from posts.saving import save_post
from posts.video.captioning import MAX_TRACKS, set_captions
from posts.video.demo import add_sample_videos
from posts.video.showing import link_video
from tests.video import clips

SRT = "1\n00:00:00,000 --> 00:00:01,000\nแช่ข้าวเหนียวไว้ข้ามคืน\n"


def addresses(api, post):
    video = api.get(f"/api/v1/posts/{post.pk}/video/").json()
    return [video["poster"], *(each["url"] for each in video["renditions"] + video["captions"])]


@pytest.mark.parametrize("status", ["draft", "private", "binned"])
def test_an_unpublished_videos_files_are_for_its_author_and_editors(
    post, clip, give_video, api_for, author, other_author, reader, editor, status
):
    set_captions(post, "th", SRT)
    files = [*addresses(api_for(), give_video(post, clip)), f"/api/v1/posts/{post.pk}/video/"]
    assert [api_for().get(address).status_code for address in files] == [200] * 4
    post.status = status
    save_post(post, author)
    for user, expected in ((None, 404), (reader, 404), (other_author, 404), (author, 200), (editor, 200)):
        assert [api_for(user).get(address).status_code for address in files] == [expected] * 4
    assert all("private" in api_for(author).get(address)["Cache-Control"] for address in files[:3])


def test_nothing_served_holds_the_phones_position(post, give_video, api_for, tmp_path):
    give_video(post, clips.from_a_phone(tmp_path / "phone.mov").read_bytes())
    served = [api_for().get(address).getvalue() for address in addresses(api_for(), post)]
    assert len(served) == 2
    assert not any(b"13.7563" in content for content in served)
    assert (post.cover.width, post.cover.height) == (360, 640)


def test_the_page_has_a_player_that_needs_no_script(post, clip, give_video, client):
    assert "not ready yet" in client.get(post.get_absolute_url()).text
    set_captions(post, "th", SRT)
    page = client.get(give_video(post, clip).get_absolute_url()).text
    assert f'<source src="{post.video.sources[0]["url"]}"' in page
    assert 'srclang="th" label="ภาษาไทย"' in page


def test_the_number_of_caption_languages_is_limited(post):
    for number in range(MAX_TRACKS):
        set_captions(post, f"en-{number:03}", SRT)
    set_captions(post, "en-000", SRT)
    with pytest.raises(InputError, match="at most 20"):
        set_captions(post, "th", SRT)


def test_a_linked_video_loads_nothing_from_its_host_until_it_is_clicked(post, author, api_for, client):
    answer = api_for(author).put(f"/api/v1/posts/{post.pk}/video/", {"link": " youtu.be/abcDEF123_- "})
    assert answer.json()["link"] == "https://youtu.be/abcDEF123_-"
    page = client.get(post.get_absolute_url()).text
    assert 'data-player="https://www.youtube-nocookie.com/embed/abcDEF123_-' in page
    assert "<iframe" not in page


@pytest.mark.parametrize("link", ["", "javascript://youtu.be/abcDEF123_-", "https://example.org/clip.mp4"])
def test_other_links_are_refused(post, link):
    with pytest.raises(InputError, match="YouTube, Vimeo or PeerTube"):
        link_video(post, link)


def test_the_demo_clips_go_through_the_real_jobs(author, convert):
    posts = add_sample_videos(author)
    convert()
    for post in posts.values():
        post.refresh_from_db()
    assert [(post.duration, bool(post.cover), post.is_sample) for post in posts.values()] == [(12, True, True)] * 3
