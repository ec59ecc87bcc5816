"""A rendition holds everything that a player shows of its source, and nothing else."""

import struct
from dataclasses import replace

import pytest

from common.errors import InputError
from posts.video.engine import convert, encoding
from posts.video.engine.probe import probe
from tests.video import clips
from tests.video.clips import H264, HEVC, OPEN_GOP, WEBM, build_inputs, convert_best, decode_frames, write_file

BLUE, RED = "color=blue:s=64x48:r=10", "color=red:s=64x48:r=10"
ONE_GOP = (*H264, "-g", 100, "-sc_threshold", 0)
SPARSE_TIMESTAMPS = ("-vf", "settb=1/1000,setpts='if(lt(N,10),N*0.013,N*3)/TB'", "-fps_mode", "passthrough")


def has_red(frames):
    return frames[..., 0].max() > 100


def find_audible_seconds(path):
    return [bool(peak > 0.05) for peak in clips.measure_audio_peaks(path)]


@pytest.mark.parametrize(("video_seconds", "audio_seconds"), [(1, 12), (12, 1)])
def test_streams_of_different_durations_are_both_complete(tmp_path, video_seconds, audio_seconds):
    inputs = build_inputs(f"{BLUE}:d={video_seconds}", f"sine=d={audio_seconds}")
    output, rendition = convert_best(write_file(tmp_path / "tab.webm", *inputs, *WEBM, "-live", 1))
    assert round(rendition.declared_seconds) == 12
    assert len(decode_frames(output)) == 10 * video_seconds
    assert find_audible_seconds(output) == [True] * audio_seconds


@pytest.mark.parametrize("flags", ["faststart", "frag_keyframe+delay_moov"])
def test_frames_and_audio_trimmed_from_the_start_are_removed(tmp_path, flags):
    inputs = build_inputs(f"{RED}:d=2[a];{BLUE}:d=2[b];[a][b]concat", "sine=d=1.9,apad=whole_dur=4")
    whole = write_file(tmp_path / "whole.mp4", *inputs, *ONE_GOP)
    source = write_file(tmp_path / "trimmed.mov", "-ss", 2, "-i", whole, "-c", "copy", "-movflags", flags)
    assert has_red(decode_frames(source))
    assert any(find_audible_seconds(source))
    output, _ = convert_best(source)
    frames = decode_frames(output)
    assert (len(frames), has_red(frames), find_audible_seconds(output)) == (20, False, [False, False])


@pytest.mark.parametrize("ranges", [[(0, 1)], [(0, 1), (2, 1)]], ids=["end", "middle"])
def test_frames_that_an_edit_list_skips_are_removed(tmp_path, ranges):
    inputs = build_inputs(f"{BLUE}:d=1[a];{RED}:d=1[b];{BLUE}:d=1[c];[a][b][c]concat=3")
    source = write_file(tmp_path / "edited.mp4", *inputs, *ONE_GOP, "-video_track_timescale", 1000)
    clips.set_edit_list(source, ranges, time_scale=1000)
    assert has_red(decode_frames(source))
    output, rendition = convert_best(source)
    assert (has_red(decode_frames(output)), rendition.declared_seconds) == (False, len(ranges))


@pytest.mark.parametrize("location", ["container", "bitstream"])
def test_a_cropped_area_is_removed(tmp_path, location):
    crop = ("-bsf:v", "h264_metadata=crop_left=96") if location == "bitstream" else ()
    source = clips.make(tmp_path / "cropped.mp4", *H264, *crop, size="160x96", sound=False)
    if location == "container":
        clean_aperture = struct.pack(">I4s8i", 40, b"clap", 64, 1, 96, 1, 48, 1, 0, 1)
        ancestors = [b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"]
        clips.insert_box(source, ancestors, b"pasp", clean_aperture)
    assert has_red(decode_frames(source, "-apply_cropping", "none"))
    output, rendition = convert_best(source)
    assert (rendition.width, has_red(decode_frames(output, "-apply_cropping", "none"))) == (64, False)


@pytest.mark.parametrize(("name", "codec"), [("a.mov", "qtrle"), ("a.webm", "libvpx-vp9")])
def test_transparent_pixels_become_black(tmp_path, name, codec):
    inputs = build_inputs(f"{RED}:d=0.3,format=rgba,colorchannelmixer=aa=0,format=yuva420p")
    output, _ = convert_best(write_file(tmp_path / name, *inputs, "-c:v", codec))
    assert decode_frames(output).max() < 10


@pytest.mark.parametrize("name", ["tracks.mp4", "tracks.mkv"])
def test_only_the_default_tracks_are_published(tmp_path, name):
    inputs = build_inputs(f"{RED}:d=1", f"{BLUE}:d=1", "anullsrc=d=3", "sine=d=1")
    maps = [argument for index in range(4) for argument in ("-map", index)]
    defaults = ("-disposition:0", 0, "-disposition:1", "default", "-disposition:2", 0, "-disposition:3", "default")
    output, _ = convert_best(write_file(tmp_path / name, *inputs, *maps, *H264, *defaults))
    assert (has_red(decode_frames(output)), find_audible_seconds(output)) == (False, [True])
    assert clips.report(output).count("Stream #") == 2


def test_a_disabled_audio_track_is_not_published(tmp_path):
    source = clips.make(tmp_path / "muted.mp4")
    content = bytearray(source.read_bytes())
    content[content.rindex(b"tkhd") + 7] &= ~1
    source.write_bytes(content)
    assert "Audio" in clips.report(source)
    assert convert_best(source)[1].audio is None


def test_subtitles_and_attachments_are_dropped_and_do_not_count_as_duration(tmp_path):
    (tmp_path / "notes.srt").write_text("1\n00:00:00,000 --> 00:00:40,000\nPrivate note\n")
    attachment = ("-attach", tmp_path / "notes.srt", "-metadata:s:t", "mimetype=text/plain")
    inputs = (*build_inputs(f"{BLUE}:d=1"), "-i", tmp_path / "notes.srt")
    source = write_file(tmp_path / "a.mkv", *inputs, *H264, "-c:s", "srt", *attachment)
    assert "Duration: 00:00:40" in clips.report(source)
    output, rendition = convert_best(source)
    assert (rendition.seconds, b"Private note" in output.read_bytes()) == (1, False)


@pytest.mark.parametrize("start", [0, 1.5])
def test_open_gop_video_can_be_seeked(tmp_path, start):
    whole = write_file(tmp_path / "whole.mp4", *build_inputs("testsrc2=s=64x48:r=10:d=4"), *OPEN_GOP)
    output, _ = convert_best(write_file(tmp_path / "cut.mp4", "-ss", start, "-i", whole, "-c", "copy"))
    assert len(decode_frames(output)) == 40 - 10 * start
    assert len(decode_frames(output, "-ignore_editlist", 0, "-ss", 2)) == 20 - 10 * start


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_without_primaries_is_tone_mapped(tmp_path, transfer):
    options = ("-vf", f"format=yuv420p10le,setparams=color_trc={transfer}")
    source = clips.make(tmp_path / "hdr.mp4", *HEVC, *options, sound=False)
    assert (probe(source).high_dynamic_range, probe(source).color.primaries) == (True, "unknown")
    output, rendition = convert_best(source)
    assert (rendition.color.transfer, has_red(decode_frames(output))) == ("bt709", True)


@pytest.mark.parametrize(
    ("name", "layout", "codec"),
    [("a.mov", "9C|c8=c0", "pcm_s16le"), ("a.mkv", "6C|c3=c0", "pcm_s16le"), ("a.mp4", "7.1|c0=c0|c1=c0", "aac")],
)
def test_multichannel_audio_is_mixed_to_audible_stereo(tmp_path, name, layout, codec):
    output, rendition = convert_best(clips.make(tmp_path / name, *H264, "-af", f"pan={layout}", "-c:a", codec))
    assert (rendition.audio.stream.channel_layout, find_audible_seconds(output)) == ("stereo", [True])


def test_a_gap_in_the_audio_becomes_silence(tmp_path):
    gap = ("-af", "asetpts='PTS+gte(T,1)*2/TB'", "-c:a", "aac")
    output, _ = convert_best(clips.make(tmp_path / "muted.mkv", *H264, *gap, seconds=2))
    assert find_audible_seconds(output) == [True, False, False, True]


@pytest.mark.parametrize(("name", "options"), [("a.webm", WEBM), ("a.mkv", ("-pix_fmt", "yuv420p"))])
def test_variable_rate_video_keeps_every_frame_and_its_duration(tmp_path, name, options):
    inputs = build_inputs("testsrc2=s=64x48:r=10:d=2")
    source = write_file(tmp_path / name, *inputs, *SPARSE_TIMESTAMPS, "-enc_time_base", "1/1000", *options)
    _, rendition = convert_best(source)
    assert (rendition.video.timeline.packet_count, round(rendition.declared_seconds)) == (20, 57)


def test_a_held_last_frame_keeps_its_duration(tmp_path):
    hold = ("-bsf:v", "setts=duration='if(eq(N,9),10/TB,DURATION)'")
    source = clips.make(tmp_path / "slides.mov", "-c:v", "mjpeg", *hold, sound=False)
    assert round(convert_best(source)[1].declared_seconds) == 11


def test_a_recording_that_changes_shape_is_letterboxed(tmp_path):
    parts = [
        write_file(tmp_path / "a.h264", *build_inputs(f"color=red:s={size}:r=10:d=1"), *H264).read_bytes()
        for size in ("96x48", "48x96")
    ]
    (tmp_path / "a.h264").write_bytes(b"".join(parts))
    output, _ = convert_best(write_file(tmp_path / "resized.mkv", "-r", 10, "-i", tmp_path / "a.h264", "-c", "copy"))
    first, last = decode_frames(output)[[0, -1], 4]
    assert (has_red(first[0]), has_red(last[0]), has_red(last[4])) == (True, False, True)


@pytest.mark.parametrize("options", [("-vf", "setfield=tff", "-flags", "+ilme+ildct"), ("-qp", 0)])
def test_interlaced_and_lossless_h264_become_progressive_high_profile(tmp_path, options):
    source = clips.make(tmp_path / "a.mp4", "-pix_fmt", "yuv420p", *options, size="64x48", sound=False)
    assert not convert.best_target(probe(source)).copied
    _, rendition = convert_best(source)
    assert (rendition.interlaced, rendition.video.stream.profile) == (False, "High")


@pytest.mark.parametrize(
    ("extra_options", "difference"),
    [
        (["-an"], "it has no audio"),
        (["-c:a", "aac", "-af", "atrim=end=1"], "its audio ends at 1.0 seconds, expected 3.0"),
        (["-c:a", "aac", "-af", "atrim=start=1"], "its audio is shifted by 1.0 seconds"),
        (["-vf", "trim=end=1"], "its video ends at 1.0 seconds, expected 3.0"),
        (["-vf", "scale=32:32,setsar=1"], "it is 32x32, expected 160x90"),
    ],
)
def test_a_rendition_that_differs_from_its_source_is_rejected(tmp_path, monkeypatch, extra_options, difference):
    source = clips.make(tmp_path / "a.mp4", seconds=3)
    media = probe(source)
    monkeypatch.setattr(encoding, "NO_METADATA", extra_options)
    with pytest.raises(InputError, match=difference):
        convert.make_rendition(source, media, replace(convert.best_target(media), copied=False), tmp_path / "b.mp4")


def test_a_copy_that_contains_trimmed_frames_is_rejected(tmp_path):
    source = write_file(tmp_path / "cut.mp4", "-ss", 1, "-i", clips.make(tmp_path / "a.mp4", seconds=2), "-c", "copy")
    with pytest.raises(InputError, match="trimmed frames"):
        convert.make_rendition(source, probe(source), convert.Target(160, 90, copied=True), tmp_path / "b.mp4")


def test_audio_with_overlapping_timestamps_is_rejected_instead_of_halved(tmp_path):
    source = clips.make(tmp_path / "a.mkv", *H264, "-c:a", "flac", "-bsf:a", "setts=ts=TS/2", seconds=4)
    with pytest.raises(InputError, match=r"it has 2\.\d of 4\.0 seconds of audio"):
        convert_best(source)


def test_concatenated_recordings_are_rejected_instead_of_halved(tmp_path):
    source = clips.make(tmp_path / "twice.webm", *WEBM, "-live", 1, seconds=2)
    source.write_bytes(source.read_bytes() * 2)
    with pytest.raises(InputError, match="timestamps restart"):
        convert_best(source)
