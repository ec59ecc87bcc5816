"""Describing what a player shows of a video file: its default streams, after edit lists, cropping and rotation."""

import re
from dataclasses import dataclass
from pathlib import Path

from common.errors import InputError
from posts.video.engine import ffmpeg
from posts.video.engine.container import DAMAGED, check_container
from posts.video.engine.packets import Timeline, scan_packets
from posts.video.engine.streams import Stream, read_header

DECLARED_DURATION_TOLERANCE = 1.0
MAX_REWIND_SECONDS = 1.0
FRAME = re.compile(r"^\[Parsed_showinfo.* fmt:(\w+) .*?sar:(\d+)/(\d+) s:(\d+)x(\d+) i:(\w)", re.MULTILINE)
COLOR = re.compile(r"color_space:(\S+) color_primaries:(\S+) color_trc:(\S+)")
FIELD_ORDER = re.compile(r"(?:top|bottom) (?:coded )?first")
HDR_TRANSFERS = ("smpte2084", "arib-std-b67")


@dataclass(frozen=True)
class Track:
    stream: Stream
    timeline: Timeline


@dataclass(frozen=True)
class Color:
    matrix: str = "unknown"
    primaries: str = "unknown"
    transfer: str = "unknown"


@dataclass(frozen=True)
class Probe:
    """`width` and `height` are the display size: upright, in square pixels. Playback begins at `start`."""

    width: int
    height: int
    start: float
    seconds: float
    declared_seconds: float
    video: Track
    audio: Track | None
    pixel_format: str
    square_pixels: bool
    interlaced: bool
    color: Color

    @property
    def frame_rate(self) -> float:
        """The mean rate, which a header misstates for variable-rate video."""
        timeline = self.video.timeline
        span = timeline.last_packet_start - timeline.start
        return (timeline.packet_count - 1) / span if span > 0 else 1

    @property
    def high_dynamic_range(self) -> bool:
        return self.color.transfer in HDR_TRANSFERS

    @property
    def is_still_image(self) -> bool:
        return self.video.timeline.packet_count == 1 and self.audio is None


def probe(path: Path) -> Probe:
    check_container(path)
    header = read_header(path)
    log = _decode_first_frame(path, header.video)
    streams = [header.video, header.audio] if header.audio else [header.video]
    scan = scan_packets(path, streams)
    video, *audio = map(Track, streams, scan.timelines, strict=True)
    if not (frame := FRAME.search(log)) or not video.timeline.packet_count:
        raise InputError(DAMAGED)
    if video.timeline.max_rewind_seconds > MAX_REWIND_SECONDS:
        raise InputError("This file's timestamps restart, as in concatenated recordings. Join them in a video editor.")
    start = min(timeline.start for timeline in scan.timelines)
    for timeline in scan.timelines:
        if timeline.last_packet_start < start + header.declared_seconds < timeline.end:
            timeline.end = start + header.declared_seconds  # an edit list can end within the last packet
    end = max(timeline.end for timeline in scan.timelines)
    # The declared duration also covers subtitles and other tracks, so a shortfall alone does not imply damage.
    if scan.has_demuxer_errors and end < header.declared_seconds - DECLARED_DURATION_TOLERANCE:
        raise InputError(f"This file is incomplete: it ends after {end:.0f} of {header.declared_seconds:.0f} seconds.")
    pixel_width, pixel_height, width, height = map(int, frame.group(2, 3, 4, 5))
    pixel_aspect_ratio = pixel_width / pixel_height if pixel_width and pixel_height else 1
    color = COLOR.search(log, frame.end())
    return Probe(
        width=max(round(width * pixel_aspect_ratio), 1),
        height=height,
        start=start,
        seconds=end - start,
        declared_seconds=header.declared_seconds,
        video=video,
        audio=next((track for track in audio if track.timeline.packet_count), None),
        pixel_format=frame[1],
        square_pixels=pixel_aspect_ratio == 1,
        interlaced=frame[6] != "P" or bool(FIELD_ORDER.search(header.video.description)),
        color=Color(*color.groups()) if color else Color(),
    )


def _decode_first_frame(path: Path, stream: Stream) -> str:
    """Return ffmpeg's log of the frame. It is rotated and cropped already, whichever way the file specifies that."""
    output = ["-map", stream.specifier, "-frames:v", "1", "-vf", "showinfo", "-f", "null", "-"]
    log = ffmpeg.run(path, output, before=stream.decoder_options, time_limit=ffmpeg.PROBE_TIMEOUT).log
    if "exceeds specified max pixel count" in log:
        raise InputError("This video's picture is larger than the limit of 8K.")
    return log
