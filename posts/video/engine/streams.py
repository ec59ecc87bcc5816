"""The streams that a file's header lists. The ffmpeg package has no ffprobe, so this parses ffmpeg's log."""

import re
from dataclasses import dataclass
from pathlib import Path

from common.errors import InputError
from posts.video.engine import ffmpeg
from posts.video.engine.container import DAMAGED

DURATION = re.compile(r"^  Duration: (\d+):(\d\d):([\d.]+)", re.MULTILINE)
STREAM = re.compile(r"^  Stream #0:(\d+)[^:\n]*: (Video|Audio): (.*)((?:\n    .*)*)", re.MULTILINE)
IMAGE_DISPOSITIONS = re.compile(r"\((?:attached pic|timed thumbnails|still image)\)")
LIBVPX_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}


@dataclass(frozen=True)
class Stream:
    index: int
    is_video: bool
    description: str
    """Such as `aac (LC) (mp4a / 0x6134706D), 44100 Hz, mono, fltp, 69 kb/s (default)`."""
    details: str
    """The metadata and side data lines."""

    @property
    def specifier(self) -> str:
        return f"0:{self.index}"

    @property
    def codec(self) -> str:
        return re.split(r"\W", self.description, maxsplit=1)[0]

    @property
    def profile(self) -> str:
        match = re.match(r"\w+ \(([^()/]+)\)", self.description)
        return match[1] if match else ""

    @property
    def channel_layout(self) -> str:
        match = re.search(r" Hz, ([^,]+)", self.description)
        return match[1] if match else ""

    @property
    def is_default(self) -> bool:
        return "(default)" in self.description

    @property
    def decoder_options(self) -> list[str]:
        """Input options for decoding this stream. Only libvpx reads WebM's alpha channel."""
        if self.codec in LIBVPX_DECODERS and re.search(r"(?i)alpha_mode *: 1", self.details):
            return [f"-c:{self.index}", LIBVPX_DECODERS[self.codec]]
        return []


@dataclass(frozen=True)
class Header:
    """The streams that a player selects by default, and the declared duration, which is 0 if there is none."""

    video: Stream
    audio: Stream | None
    declared_seconds: float


def read_header(path: Path) -> Header:
    log = ffmpeg.run(path, [], time_limit=ffmpeg.PROBE_TIMEOUT).log
    streams: dict[str, list[Stream]] = {"Video": [], "Audio": []}
    for index, media_type, description, details in STREAM.findall(log):
        if not IMAGE_DISPOSITIONS.search(description):
            streams[media_type].append(Stream(int(index), media_type == "Video", description, details))
    if not streams["Video"]:
        raise InputError("This file has sound but no picture." if streams["Audio"] else DAMAGED)
    video, audio_streams = _select_default(streams["Video"]), streams["Audio"]
    if "Input #0, mov" in log and video.is_default:
        # In MP4 the flag means "enabled", and players do not play a disabled track.
        audio_streams = [stream for stream in audio_streams if stream.is_default]
    duration = DURATION.search(log)
    return Header(
        video=video,
        audio=_select_default(audio_streams) if audio_streams else None,
        declared_seconds=int(duration[1]) * 3600 + int(duration[2]) * 60 + float(duration[3]) if duration else 0,
    )


def _select_default(streams: list[Stream]) -> Stream:
    """Return the first default stream, preferring those whose codec ffmpeg knows."""
    stream = min(streams, key=lambda stream: (stream.codec == "none", not stream.is_default))
    if stream.codec == "none":
        raise InputError(f"Stream {stream.index} of this video has an unsupported codec. Export it as H.264 and AAC.")
    return stream
