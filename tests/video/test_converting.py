import random
import struct
from dataclasses import replace

import pytest
from PIL import Image

from common.errors import InputError
from posts.video.engine import convert, ffmpeg
from posts.video.engine.probe import probe
from tests.video import clips
from tests.video.clips import HEVC, WEBM, convert_best


def pictures(path):
    return clips.ffmpeg("-i", path, "-map", "0:v", "-f", "md5", "-").stdout


@pytest.mark.parametrize("codec", [(), (*HEVC, "-pix_fmt", "yuv420p")], ids=["copied", "encoded"])
def test_a_turned_clip_plays_upright_with_an_upright_poster_and_no_position(tmp_path, codec):
    source = clips.from_a_phone(tmp_path / "phone.mov", *codec)
    assert b"13.7563" in source.read_bytes()
    output, made = convert_best(source)
    convert.make_poster(output, made, tmp_path / "poster.jpg")
    poster = Image.open(tmp_path / "poster.jpg")
    assert (made.width, made.height) == poster.size == (360, 640)
    assert poster.getpixel((180, 100))[0] > 200
    assert poster.getpixel((180, 540))[2] > 200
    assert b"13.7563" not in output.read_bytes() + (tmp_path / "poster.jpg").read_bytes()
    assert "location" not in clips.report(output)


def test_an_odd_sized_silent_444_recording_becomes_even_sized_420(tmp_path):
    source = clips.make(tmp_path / "screen.mkv", "-c:v", "libx264", "-pix_fmt", "yuv444p", size="321x241", sound=False)
    assert (probe(source).width, probe(source).pixel_format) == (321, "yuv444p")
    _, made = convert_best(source)
    assert (made.width, made.height, made.pixel_format, made.audio) == (320, 240, "yuv420p", None)


def test_h264_is_copied_and_starts_fast(tmp_path):
    source = clips.make(tmp_path / "plain.mp4")
    output, _ = convert_best(source)
    assert pictures(output) == pictures(source) != b""
    assert output.read_bytes().index(b"moov") < output.read_bytes().index(b"mdat")


def test_a_browser_recording_that_states_no_length_is_measured_and_encoded(tmp_path):
    source = clips.make(tmp_path / "tab.webm", *WEBM, "-live", "1", seconds=3)
    assert "Duration: N/A" in clips.report(source)
    _, made = convert_best(source)
    assert (made.video.stream.codec, made.audio.stream.codec, round(made.seconds)) == ("h264", "aac", 3)


def test_a_recording_whose_clock_starts_late_is_not_taken_for_incomplete(tmp_path):
    _, made = convert_best(clips.make(tmp_path / "late.mkv", *clips.H264, "-output_ts_offset", "100", seconds=3))
    assert round(made.seconds) == 3


def test_a_recording_that_understates_its_length_is_kept_whole(tmp_path):
    source = clips.make(tmp_path / "long.mkv", seconds=20, sound=False)
    source.write_bytes(source.read_bytes().replace(struct.pack(">d", 20_000), struct.pack(">d", 1000)))
    assert "Duration: 00:00:01" in clips.report(source)
    assert round(convert_best(source)[1].seconds) == 20


def test_high_dynamic_range_is_mapped_to_what_every_screen_shows(tmp_path):
    hlg = "setparams=color_primaries=bt2020:color_trc=arib-std-b67:colorspace=bt2020nc"
    source = clips.make(tmp_path / "hdr.mov", *HEVC, "-vf", hlg, "-pix_fmt", "yuv420p10le")
    assert probe(source).high_dynamic_range
    _, made = convert_best(source)
    assert (made.high_dynamic_range, made.pixel_format) == (False, "yuv420p")


def test_stretched_pixels_become_square_and_slow_motion_rates_are_capped(tmp_path):
    _, made = convert_best(clips.make(tmp_path / "wide.mp4", *clips.H264, "-vf", "setsar=2", rate=240))
    assert (made.width, made.height, made.square_pixels, round(made.frame_rate)) == (320, 90, True, 60)


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ((3840, 2160), [(640, 360), (1280, 720), (1920, 1080)]),
        ((1080, 1920), [(360, 640), (720, 1280)]),
        ((1366, 768), [(640, 360)]),
        ((640, 360), []),
    ],
)
def test_smaller_renditions_keep_the_shape_and_never_enlarge(tmp_path, size, expected):
    video = replace(probe(clips.make(tmp_path / "any.mp4")), width=size[0], height=size[1])
    assert [(target.width, target.height) for target in convert.smaller_targets(video)] == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{other}\n#EXT-X-ENDLIST\n", "playlist"),
        ("ffconcat version 1.0\nfile other.mp4\n", "playlist"),
        ("Dear diary", "not an MP4"),
        ("", "not an MP4"),
        ("\0\0\0\x18ftypisom and then nothing", "damaged"),
    ],
)
def test_what_is_not_a_video_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "upload.mp4").write_text(content.format(other=clips.make(tmp_path / "other.mp4")))
    with pytest.raises(InputError, match=cause):
        probe(tmp_path / "upload.mp4")


def test_ffmpeg_itself_follows_no_playlist(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clips.make(tmp_path / "other.mp4")
    (tmp_path / "list").write_text("ffconcat version 1.0\nfile other.mp4\n")
    assert clips.ffmpeg("-i", "list", "-f", "null", "-").returncode == 0
    result = ffmpeg.run(tmp_path / "list", ["-f", "null", "-"], time_limit=30)
    assert not result.succeeded
    assert "not on whitelist" in result.log


def test_sound_alone_is_refused(tmp_path):
    with pytest.raises(InputError, match="no picture"):
        probe(clips.make(tmp_path / "memo.mp4", "-vn"))


FAST_START = ("-movflags", "+faststart")
FRAGMENTED = ("-movflags", "frag_keyframe+empty_moov")


@pytest.mark.parametrize(("name", "options"), [("a.mp4", FAST_START), ("a.mp4", FRAGMENTED), ("a.mkv", ())])
@pytest.mark.parametrize("share", [0.5, 0.95])
def test_a_truncated_file_is_rejected(tmp_path, name, options, share):
    source = clips.make(tmp_path / name, *clips.H264, *options, seconds=3)
    source.write_bytes(source.read_bytes()[: int(source.stat().st_size * share)])
    with pytest.raises(InputError, match=r"incomplete: it has [\d,]+ of at least [\d,]+ bytes"):
        probe(source)


@pytest.mark.parametrize(("name", "options"), [("a.mp4", FAST_START), ("a.mkv", ())])
def test_a_preallocated_download_that_ends_in_zeros_is_rejected(tmp_path, name, options):
    source = clips.make(tmp_path / name, *clips.H264, *options, seconds=6)
    content = source.read_bytes()
    source.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    with pytest.raises(InputError, match="incomplete"):
        convert_best(source)


def test_a_camera_trailer_and_an_interrupted_live_recording_are_accepted(tmp_path):
    camera = clips.make(tmp_path / "camera.mp4")
    camera.write_bytes(camera.read_bytes() + b"vendor trailer, not a box")
    assert round(convert_best(camera)[1].seconds) == 1
    live = clips.make(tmp_path / "live.webm", *WEBM, "-live", "1", seconds=3)
    live.write_bytes(live.read_bytes()[:-100])
    assert round(convert_best(live)[1].seconds) == 3


def test_audio_with_cover_art_is_rejected(tmp_path):
    inputs = clips.build_inputs("sine=d=1", "color=s=32x32:r=1:d=1")
    song = clips.write_file(tmp_path / "a.m4a", *inputs, "-c:v", "png", "-disposition:v", "attached_pic")
    with pytest.raises(InputError, match="no picture"):
        probe(song)


def test_a_run_is_stopped_at_its_time_limit(tmp_path):
    source = clips.make(tmp_path / "any.mp4")
    with pytest.raises(InputError, match="longer than the limit"):
        ffmpeg.run(source, ["-f", "null", "-"], before=["-re", "-stream_loop", "-1"], time_limit=0.3)


def test_damaged_files_are_converted_or_clearly_refused(tmp_path):
    whole, chance, refused = clips.make(tmp_path / "whole.mp4").read_bytes(), random.Random(5), 0
    for _ in range(12):
        damaged = bytearray(whole)
        for _ in range(chance.choice([3, 200])):
            damaged[chance.randrange(16, len(damaged))] = chance.randrange(256)
        (tmp_path / "damaged").write_bytes(damaged)
        try:
            assert convert_best(tmp_path / "damaged")[1].video.stream.codec == "h264"
        except InputError:
            refused += 1
    assert 0 < refused < 12
