"""Making a poster and fast-starting H.264 renditions, which hold only what a player shows of the source."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from common.errors import InputError
from posts.video.engine import encoding, ffmpeg
from posts.video.engine.container import DAMAGED
from posts.video.engine.copying import can_copy_bitstream, can_copy_video
from posts.video.engine.probe import Probe, probe
from posts.video.engine.verification import TOLERANCE_SECONDS, verify_rendition

# A quality is the shorter side of a 16:9 frame, so that a portrait clip gets as many pixels as a landscape one.
QUALITIES = (1080, 720, 360)
MAX_COPIED_QUALITY = 2160
POSTER_QUALITY = 720
MAX_KILOBITS = {1080: 6000, 720: 3000, 360: 900}


@dataclass(frozen=True)
class Target:
    width: int
    height: int
    copied: bool = False

    @property
    def quality(self) -> int:
        return quality_of(self.width, self.height)


def quality_of(width: int, height: int) -> int:
    return max(min(width, height), round(max(width, height) * 9 / 16))


def best_target(video: Probe) -> Target:
    """Return a copy of the video stream if that is possible, else an encoding of up to 1080p."""
    is_copied = can_copy_video(video) and quality_of(video.width, video.height) <= MAX_COPIED_QUALITY
    return Target(video.width, video.height, copied=True) if is_copied else _fit(video, QUALITIES[0])


def smaller_targets(video: Probe) -> list[Target]:
    """The standard sizes that are clearly below this one, smallest (and so quickest) first."""
    own = quality_of(video.width, video.height)
    return [_fit(video, quality) for quality in sorted(QUALITIES) if quality <= own * 0.8]


def _fit(video: Probe, quality: int) -> Target:
    scale = min(1, quality / quality_of(video.width, video.height))
    width, height = (max(2, round(side * scale) // 2 * 2) for side in (video.width, video.height))
    return Target(width, height)


def make_best_rendition(source: Path, video: Probe, output: Path, progress: ffmpeg.Progress | None = None) -> Probe:
    """Copy the video stream if possible. Encode it otherwise, or if the copy fails verification."""
    if (target := best_target(video)).copied:
        with suppress(InputError):
            if can_copy_bitstream(source, video.video):
                copy = make_rendition(source, video, target, output, progress)
                # Sparse B-frames can inflate a copy's duration, and MP4 hides a last frame that has no duration.
                is_inflated = copy.declared_seconds > video.seconds + TOLERANCE_SECONDS
                if not (is_inflated or copy.video.timeline.hidden_packet_count):
                    return copy
    return make_rendition(source, video, _fit(video, QUALITIES[0]), output, progress)


def make_rendition(
    source: Path, video: Probe, target: Target, output: Path, progress: ffmpeg.Progress | None = None
) -> Probe:
    """Write an MP4, verify it against `video` and return its description. `progress` receives the completed share."""
    if target.copied:
        video_options = encoding.build_video_copy_options(video)
    else:
        max_kilobits = MAX_KILOBITS[min((q for q in QUALITIES if q >= target.quality), default=QUALITIES[0])]
        video_options = encoding.build_video_options(video, target.width, target.height, max_kilobits)
    # -t bounds the output of a file that decodes to more than its timestamps cover.
    container = ("-t", f"{video.seconds + 5:.2f}", "-movflags", "+faststart", "-f", "mp4", f"file:{output}")
    result = ffmpeg.run(
        source,
        [*video_options, *encoding.build_audio_options(video), *encoding.NO_METADATA, *container],
        before=encoding.build_input_options(video),
        time_limit=600 + 20 * video.seconds,
        progress=progress and (lambda seconds: progress(min(1, seconds / (video.seconds or 1)))),
    )
    if not result.succeeded:
        raise InputError(DAMAGED)
    rendition = probe(output)
    verify_rendition(video, rendition, (target.width, target.height))
    return rendition


def make_poster(source: Path, video: Probe, output: Path) -> None:
    """Write a JPEG of a typical frame from a little way in, past any fade from black."""
    size = _fit(video, POSTER_QUALITY)
    frame = f"scale={size.width}:{size.height}:out_color_matrix=bt601,setsar=1,thumbnail=12"
    jpeg = ["-map", "0:V:0", "-map_metadata", "-1", "-vf", frame, "-frames:v", "1", "-q:v", "4", "-f", "mjpeg"]
    # Variable-rate video may have no frame after the first position.
    for start in (min(video.video.timeline.end / 4, 30), 0):
        result = ffmpeg.run(source, [*jpeg, f"file:{output}"], before=["-ss", f"{start:.2f}"], time_limit=120)
        if result.succeeded and output.stat().st_size:
            return
    raise InputError(DAMAGED)
