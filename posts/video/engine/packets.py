"""Measuring streams from their packets, without decoding. A header's duration can be missing or wrong."""

import math
import re
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from common.errors import InputError
from posts.video.engine import ffmpeg
from posts.video.engine.container import DAMAGED
from posts.video.engine.streams import Stream

KEY_FLAG, DISCARD_FLAG = 0x1, 0x4
NO_TIMESTAMP = -(2**63)
# Decode times go backwards at each cut of an edit list. The muxer would then overwrite the presentation times.
MONOTONIC_DTS = "setts=pts='if(eq(PTS,NOPTS),DTS,PTS)':dts=N-1e12"
TIME_BASE = re.compile(r"#tb (\d+): (\d+/[1-9]\d*)")
PACKET = re.compile(r"(\d+), *-?\d+, *(-?\d+), *(-?\d+), *\d+, (0x\w+)(?:, F=0x(\w+))?")
DEMUXER_ERROR = re.compile(r"^\[(?:in#0/)?(?:matroska|mov),", re.MULTILINE)


@dataclass
class Timeline:
    """One stream's packets. Times are seconds on the file's clock, and cover only the packets that a player shows."""

    start: float = math.inf
    last_packet_start: float = 0
    end: float = 0
    packet_count: int = 0
    total_packet_seconds: float = 0
    max_gap_seconds: float = 0
    max_interval_seconds: float = 0
    max_rewind_seconds: float = 0
    hidden_packet_count: int = 0
    hidden_seconds: float = 0
    keyframe_count: int = 0
    starts_with_keyframe: bool = False
    changes_parameters: bool = False
    first_checksums: set[str] = field(default_factory=set)
    """Up to two distinct values, which show whether all packets are identical."""

    def add_packet(self, start: float, seconds: float, flags: int) -> None:
        # An edit list's trimmed packets are flagged, except in a fragmented MP4, where they precede time 0.
        if flags & DISCARD_FLAG or (start < 0 and start + seconds <= 0):
            self.hidden_packet_count += 1
            self.hidden_seconds += seconds
            return
        if self.packet_count:
            self.max_gap_seconds = max(self.max_gap_seconds, start - self.end)
            self.max_interval_seconds = max(self.max_interval_seconds, start - self.last_packet_start)
        else:
            self.starts_with_keyframe = bool(flags & KEY_FLAG)
        if flags & KEY_FLAG:  # other frames may be stored out of order
            self.max_rewind_seconds = max(self.max_rewind_seconds, self.last_packet_start - start)
        self.start = min(self.start, max(start, 0))
        if start >= self.last_packet_start or not self.packet_count:  # packets arrive in decode order
            self.last_packet_start, self.end = start, start + seconds
        self.max_interval_seconds = max(self.max_interval_seconds, seconds)
        self.packet_count += 1
        self.total_packet_seconds += seconds
        self.keyframe_count += flags & KEY_FLAG


@dataclass(frozen=True)
class Scan:
    timelines: list[Timeline]
    has_demuxer_errors: bool


def scan_packets(path: Path, streams: Sequence[Stream], bitstream_filters: Sequence[str] = ()) -> Scan:
    """Return a timeline for each of `streams`, applying `bitstream_filters[index]` to a video stream if given."""
    options = ["-c", "copy", "-copyinkf", "-max_interleave_delta", "1"]
    for index, stream in enumerate(streams):
        options += ["-map", stream.specifier]
        if stream.is_video:  # ffmpeg takes an audio packet's presentation time from its decode time
            options += [f"-bsf:{index}", ",".join([*bitstream_filters[index : index + 1], MONOTONIC_DTS])]
    with tempfile.NamedTemporaryFile("r", errors="replace") as listing:
        result = ffmpeg.run(
            path,
            [*options, "-f", "framecrc", f"file:{listing.name}"],
            before=["-loglevel", "error", "-copyts"],
            time_limit=ffmpeg.PROBE_TIMEOUT,
        )
        if not result.succeeded:
            raise InputError(DAMAGED)
        return Scan(_parse_listing(listing, len(streams)), bool(DEMUXER_ERROR.search(result.log)))


def _parse_listing(lines: Iterable[str], stream_count: int) -> list[Timeline]:
    timelines, time_bases = [Timeline() for _ in range(stream_count)], [0.0] * stream_count
    for line in lines:
        if packet := PACKET.match(line):
            index, pts, duration = map(int, packet.group(1, 2, 3))
            timeline, time_base = timelines[index], time_bases[index]
            start = timeline.end if pts == NO_TIMESTAMP else pts * time_base
            timeline.changes_parameters |= "New Extradata" in line and timeline.packet_count > 0
            timeline.add_packet(start, duration * time_base, int(packet[5], 16) if packet[5] else KEY_FLAG)
            if len(timeline.first_checksums) < 2:
                timeline.first_checksums.add(packet[4])
        elif header := TIME_BASE.match(line):
            time_bases[int(header[1])] = float(Fraction(header[2]))
    return timelines
