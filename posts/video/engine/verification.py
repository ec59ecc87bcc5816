"""Comparing a rendition with its source before it is published. ffmpeg can lose content and still exit with 0."""

from common.errors import InputError
from posts.video.engine.packets import Timeline
from posts.video.engine.probe import Probe

TOLERANCE_SECONDS = 0.5
MIN_AUDIO_SHARE = 0.95


def verify_rendition(source: Probe, rendition: Probe, size: tuple[int, int]) -> None:
    """Raise `InputError` unless `rendition` has the expected `size`, and all of the video and audio of `source`."""
    if (rendition.width, rendition.height) != size:
        raise _build_error(f"it is {rendition.width}x{rendition.height}, expected {size[0]}x{size[1]}")
    if source.video.timeline.hidden_packet_count and rendition.video.timeline.hidden_packet_count:
        raise _build_error("it contains trimmed frames")
    _verify_end("video", source.video.timeline, rendition.video.timeline, source.start)
    # Players show the declared duration, and stop there.
    last_audio_packet_start = source.audio.timeline.last_packet_start if source.audio else 0
    min_seconds = max(source.video.timeline.end, last_audio_packet_start) - source.start - TOLERANCE_SECONDS
    if rendition.declared_seconds < min_seconds:
        raise _build_error(f"it lasts {rendition.declared_seconds:.1f} seconds, expected {source.seconds:.1f}")
    if source.audio is None:
        return
    if rendition.audio is None:
        raise _build_error("it has no audio")
    expected, actual = source.audio.timeline, rendition.audio.timeline
    _verify_end("audio", expected, actual, source.start)
    if abs(shift := actual.start - (expected.start - source.start)) > TOLERANCE_SECONDS:
        raise _build_error(f"its audio is shifted by {shift:.1f} seconds")
    # The resampler drops audio whose timestamps overlap, and the end still matches.
    if actual.total_packet_seconds < expected.total_packet_seconds * MIN_AUDIO_SHARE - TOLERANCE_SECONDS:
        raise _build_error(
            f"it has {actual.total_packet_seconds:.1f} of {expected.total_packet_seconds:.1f} seconds of audio"
        )


def _verify_end(media_type: str, expected: Timeline, actual: Timeline, offset: float) -> None:
    """The last packets must overlap. Their ends may differ, because some containers store no packet durations."""
    is_short = actual.end < expected.last_packet_start - offset - TOLERANCE_SECONDS
    is_long = actual.last_packet_start > expected.end - offset + TOLERANCE_SECONDS
    if is_short or is_long:
        raise _build_error(f"its {media_type} ends at {actual.end:.1f} seconds, expected {expected.end - offset:.1f}")


def _build_error(difference: str) -> InputError:
    return InputError(
        f"The converted video does not match the upload: {difference}. The file may be damaged. Export it again."
    )
