"""Whether a stream can be copied without re-encoding: every browser must play it, and it must hide nothing."""

import re
from pathlib import Path

from posts.video.engine import ffmpeg
from posts.video.engine.packets import scan_packets
from posts.video.engine.probe import Probe, Track

H264_PROFILES = ("Constrained Baseline", "Baseline", "Main", "High")
AAC_PROFILES = ("LC", "HE-AAC", "HE-AACv2")
AAC_LAYOUTS = ("mono", "stereo", "5.1")
MAX_MEAN_KEYFRAME_INTERVAL = 1000  # frames that a seek may have to decode
MAX_AUDIO_PRIMING_SECONDS = 0.07  # AAC encoders prepend up to three packets, which the edit list skips
MAX_AUDIO_GAP_SECONDS = 0.05  # browsers close gaps, which shifts the audio against the video
MACROBLOCK_PIXELS = 16
CONTAINER_CROP = re.compile(r"Frame cropping: [0/]*[1-9]", re.IGNORECASE)
ROTATION = re.compile(r"rotation of (-?[\d.]+) degrees")
BITSTREAM_CROP = re.compile(r"frame_crop_(left|right|top|bottom)_offset +[01]+ = (\d+)")


def can_copy_audio(audio: Track) -> bool:
    return (
        audio.stream.codec == "aac"
        and audio.stream.profile in AAC_PROFILES
        and audio.stream.channel_layout in AAC_LAYOUTS
        and audio.timeline.hidden_seconds <= MAX_AUDIO_PRIMING_SECONDS
        and audio.timeline.max_gap_seconds <= MAX_AUDIO_GAP_SECONDS
        and not audio.timeline.changes_parameters
    )


def can_copy_video(media: Probe) -> bool:
    """Judge by `media` alone. `can_copy_bitstream` must also hold."""
    stream, timeline = media.video.stream, media.video.timeline
    rotation = ROTATION.search(stream.details)
    is_playable = (
        stream.codec == "h264"
        and stream.profile in H264_PROFILES
        and media.pixel_format in ("yuv420p", "yuvj420p")
        and media.square_pixels
        and not (media.interlaced or media.high_dynamic_range or media.width % 2 or media.height % 2)
        and not (rotation and float(rotation[1]) % 90)
        and not timeline.changes_parameters
    )
    is_seekable = (
        timeline.starts_with_keyframe and timeline.packet_count <= timeline.keyframe_count * MAX_MEAN_KEYFRAME_INTERVAL
    )
    hides_content = timeline.hidden_packet_count or CONTAINER_CROP.search(stream.details)
    return is_playable and is_seekable and not hides_content


def can_copy_bitstream(path: Path, video: Track) -> bool:
    """Inspect the H.264 bitstream for cropped areas, size changes and keyframes that are not IDR frames.

    An open GOP's keyframes are marked by SEI messages, which a copy drops, so it could not be seeked.
    """
    trace = ["-map", video.stream.specifier, "-c", "copy", "-bsf:v", "trace_headers", "-frames:v", "1"]
    log = ffmpeg.run(path, [*trace, "-f", "null", "-"], time_limit=ffmpeg.PROBE_TIMEOUT).log
    for edge, offset in BITSTREAM_CROP.findall(log):
        # Encoders pad the right and bottom edges to whole macroblocks. An offset counts pairs of pixels.
        if 2 * int(offset) >= (MACROBLOCK_PIXELS if edge in ("right", "bottom") else 1):
            return False
    unit_filters = ["filter_units=pass_types=5", "filter_units=pass_types=7"]
    idr_frames, parameter_sets = scan_packets(path, [video.stream] * 2, unit_filters).timelines
    has_constant_parameters = not parameter_sets.packet_count or (
        len(parameter_sets.first_checksums) == 1 and parameter_sets.start == idr_frames.start
    )
    return has_constant_parameters and idr_frames.keyframe_count == video.timeline.keyframe_count
