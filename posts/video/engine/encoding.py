"""ffmpeg options that select, filter and encode a source's streams, independent of the output container."""

import re

from posts.video.engine.copying import can_copy_audio
from posts.video.engine.probe import Color, Probe, Track

MAX_FRAME_RATE = 60
KEYFRAME_SECONDS = 4
SPARSE_INTERVAL_SECONDS = 0.5
MAX_ERROR_RATE = 0.1  # the share of packets that may fail to decode
ASPECT_RATIO_TOLERANCE = 0.03
ALPHA_FORMAT = re.compile(r"yuva|gbrap|ya\d|ayuv|vuya|rgba|bgra|argb|abgr|pal8")
RGB_FORMAT = re.compile(r"rgb|bgr|gbr|pal8")
TONE_MAPPING = (
    "zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,tonemap=mobius:desat=0,zscale=t=bt709:m=bt709:r=tv"
)
# Phones store the location in metadata, action cameras in a data track, and dashcams in H.264 SEI messages.
NO_METADATA = ("-map_metadata", "-1", "-map_chapters", "-1")
SLICES_AND_PARAMETER_SETS = "filter_units=pass_types=1|5|7|8"


def build_input_options(media: Probe) -> list[str]:
    """Shift the timestamps so that playback starts at 0. Trimmed content then has negative ones."""
    offset = ["-copyts", "-itsoffset", f"{-media.start:.6f}"]
    return ["-max_error_rate", str(MAX_ERROR_RATE), *offset, *media.video.stream.decoder_options]


def build_video_copy_options(media: Probe) -> list[str]:
    return ["-map", media.video.stream.specifier, "-c:v", "copy", "-bsf:v", SLICES_AND_PARAMETER_SETS, "-tag:v", "avc1"]


def build_video_options(media: Probe, width: int, height: int, max_kilobits: int) -> list[str]:
    frame_rate = min(max(round(media.frame_rate), 1), MAX_FRAME_RATE)
    return [
        *("-map", media.video.stream.specifier, "-vf", ",".join(_build_video_filters(media, width, height))),
        # The default time base is the guessed frame rate, which drops frames of variable-rate video.
        *("-fps_mode", "vfr", "-enc_time_base:v", "1/90000", "-x264-params", f"fps={frame_rate}"),
        *("-c:v", "libx264", "-preset", "veryfast", "-crf", "23", "-a53cc", "0", *_build_sparse_video_options(media)),
        *("-maxrate", f"{max_kilobits}k", "-bufsize", f"{2 * max_kilobits}k"),
        *("-force_key_frames", f"expr:if(isnan(prev_forced_t),1,gte(t,prev_forced_t+{KEYFRAME_SECONDS}))"),
    ]


def build_audio_options(media: Probe) -> list[str]:
    if (audio := media.audio) is None:
        return []
    if can_copy_audio(audio):
        return ["-map", audio.stream.specifier, "-c:a", "copy"]
    # async=1 fills gaps in the timestamps with silence.
    filters = ["atrim=start=0", *_build_downmix_filters(audio), "aresample=48000:async=1"]
    return ["-map", audio.stream.specifier, "-af", ",".join(filters), "-c:a", "aac", "-ac", "2", "-b:a", "128k"]


def _build_sparse_video_options(media: Probe) -> list[str]:
    """Preserve the duration of video that holds some frames for long, such as a screen recording or a slide show."""
    timeline = media.video.timeline
    if timeline.max_interval_seconds < SPARSE_INTERVAL_SECONDS:
        return []
    # MP4 derives durations from decode times, which B-frames distort. The encoder also resets the last frame's.
    remaining = f"{timeline.end - media.start:.6f}/TB-PTS"
    return ["-bf", "0", "-bsf:v", f"setts=duration='if(eq(NEXT_PTS,NOPTS),max({remaining},0.01/TB),DURATION)'"]


def _build_video_filters(media: Probe, width: int, height: int) -> list[str]:
    filters = ["trim=start=0"] if media.video.timeline.hidden_packet_count else []
    if media.interlaced:
        filters.append("bwdif=mode=send_frame")
    if media.frame_rate > MAX_FRAME_RATE + 1:
        filters.append(f"fps={MAX_FRAME_RATE}")
    has_alpha = bool(ALPHA_FORMAT.match(media.pixel_format))
    if has_alpha:  # Dropping the alpha channel would reveal the colors of transparent pixels.
        filters += ["format=gbrap", "premultiply=inplace=1", "format=gbrp"]
    is_rgb = (has_alpha or bool(RGB_FORMAT.search(media.pixel_format))) and not media.high_dynamic_range
    filters.append(_build_scale_filter(media, width, height) + (":out_color_matrix=bt709" if is_rgb else ""))
    if media.high_dynamic_range:
        filters += [*_build_hdr_default_filters(media.color), TONE_MAPPING]
    return [*filters, "format=yuv420p", f"pad={width}:{height}:-1:-1", "setsar=1"]


def _build_scale_filter(media: Probe, width: int, height: int) -> str:
    """Scale to `width` by `height`. If a recording changes shape midway, fit its later frames inside that size."""
    has_same_shape = f"lt(abs(dar*{media.height}/{media.width}-1),{ASPECT_RATIO_TOLERANCE})"
    fitted_width = f"if({has_same_shape},{width},min({width},2*ceil({height}*dar/2)))"
    fitted_height = f"if({has_same_shape},{height},min({height},2*ceil({width}/dar/2)))"
    return f"scale=w='{fitted_width}':h='{fitted_height}':out_range=tv"


def _build_hdr_default_filters(color: Color) -> list[str]:
    """zscale fails on unspecified colorimetry. BT.2100 defines HDR video as BT.2020."""
    defaults = {"color_primaries=bt2020": color.primaries, "colorspace=bt2020nc": color.matrix}
    return [f"setparams={default}" for default, value in defaults.items() if value in ("unknown", "reserved")]


def _build_downmix_filters(audio: Track) -> list[str]:
    """Mix down the layouts that ffmpeg has no matrix for."""
    layout = audio.stream.channel_layout
    if layout.startswith("ambisonic"):
        return ["pan=stereo|c0=c0|c1=c0"]  # the omnidirectional channel
    if not (match := re.match(r"(\d+) channels", layout)):
        return []
    channels = [f"c{index}" for index in range(int(match[1]))]
    left, right = "+".join(channels[::2]), "+".join(channels[1::2] or channels)
    # Most channels of a multitrack recording are silent, so an average would be too quiet.
    return ["aformat=sample_fmts=fltp", f"pan=stereo|c0={left}|c1={right}", "alimiter=level=0:latency=1"]
