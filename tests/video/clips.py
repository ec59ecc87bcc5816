"""Small clips like those that phones and screen recorders make."""

import struct
import subprocess

import imageio_ffmpeg
import numpy as np

from posts.video.engine import convert
from posts.video.engine.probe import probe

POSITION = "+13.7563+100.5018/"
H264 = ("-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p")
HEVC = ("-c:v", "libx265", "-preset", "ultrafast", "-x265-params", "log-level=none")
WEBM = ("-c:v", "libvpx", "-deadline", "realtime", "-pix_fmt", "yuv420p", "-c:a", "libopus")
OPEN_GOP = ("-pix_fmt", "yuv420p", "-x264-params", "open-gop=1:keyint=10:scenecut=0:bframes=3:b-adapt=0")


def ffmpeg(*arguments):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-hide_banner", "-nostdin", "-y", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=False)


def make(path, *options, size="160x90", seconds=1, sound=True, rate=10):
    """The left half is red and the right half blue, so that a test can tell which way is up."""
    picture = f"color=blue:s={size}:r={rate}:d={seconds},format=yuv444p,scale={size},drawbox=w=iw/2:h=ih:c=red:t=fill"
    tone = ("-f", "lavfi", "-i", f"sine=d={seconds}") if sound else ()
    made = ffmpeg("-f", "lavfi", "-i", picture, *tone, *(options or H264), path)
    assert made.returncode == 0, made.stderr.decode()
    return path


def from_a_phone(path, *options):
    """640x360, flagged as turned a quarter clockwise, with the position wherever cameras put it."""
    level = make(path.with_stem("level"), *options, size="640x360")
    sei = () if options else ("-bsf:v", f"h264_metadata=sei_user_data=086f3693-b7b3-4f2c-9653-21492feee5b8+N{POSITION}")
    tags = [f"location={POSITION}", f"com.apple.quicktime.location.ISO6709={POSITION}"]
    made = ffmpeg(
        *("-display_rotation", "-90", "-i", level, "-c", "copy", *sei, "-movflags", "use_metadata_tags"),
        *("-metadata", tags[0], "-metadata", tags[1], "-metadata:s:v", f"handler_name={POSITION}", path),
    )
    assert made.returncode == 0, made.stderr.decode()
    return path


def report(path):
    return ffmpeg("-i", path).stderr.decode()


def padded(clip, size):
    """The same MP4, grown to `size` bytes by a box that players skip."""
    padding = size - len(clip)
    return clip + padding.to_bytes(4) + b"free" + bytes(padding - 8)


def write_file(path, *arguments):
    result = ffmpeg(*arguments, path)
    assert result.returncode == 0, result.stderr.decode()
    return path


def build_inputs(*filter_graphs):
    return [argument for graph in filter_graphs for argument in ("-f", "lavfi", "-i", graph)]


def convert_best(source):
    """Return the best rendition's path and its probe."""
    output = source.with_name("best.mp4")
    return output, convert.make_best_rendition(source, probe(source), output)


def decode_frames(path, *input_options):
    """Return an RGB array of 8x8 frames, including those that an edit list hides."""
    output = ("-vf", "scale=8:8", "-fps_mode", "passthrough", "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
    pixels = ffmpeg("-ignore_editlist", 1, *input_options, "-i", path, *output).stdout
    return np.frombuffer(pixels, np.uint8).reshape(-1, 8, 8, 3)


def measure_audio_peaks(path):
    """Return the peak amplitude of each whole second, including audio that an edit list hides."""
    output = ffmpeg("-ignore_editlist", 1, "-i", path, "-ac", 1, "-ar", 8000, "-f", "s16le", "-").stdout
    samples = np.abs(np.frombuffer(output, np.int16) / 2**15)
    return samples[: len(samples) // 8000 * 8000].reshape(-1, 8000)[:, 2000:6000].max(axis=1)


def insert_box(path, ancestors, following_box, content):
    """Insert `content` before the first `following_box`, in an MP4 whose `moov` box is last."""
    data = bytearray(path.read_bytes())
    index = data.rindex(b"moov")
    for box_type in ancestors:
        index = data.index(box_type, index)
        data[index - 4 : index] = (int.from_bytes(data[index - 4 : index]) + len(content)).to_bytes(4)
    index = data.index(following_box, index) - 4 if following_box else index + 12
    path.write_bytes(data[:index] + content + data[index:])


def set_edit_list(path, ranges, time_scale):
    """Make a one-track MP4 play only `ranges`, each a start and a duration in seconds."""
    data = bytearray(path.read_bytes())
    index = data.rindex(b"elst")
    movie_time_scale = int.from_bytes(data[data.rindex(b"mvhd") + 16 :][:4])
    entries = [struct.pack(">III", seconds * movie_time_scale, start * time_scale, 2**16) for start, seconds in ranges]
    data[index + 8 : index + 24] = len(entries).to_bytes(4) + entries[-1]
    path.write_bytes(data)
    insert_box(path, [b"moov", b"trak", b"edts", b"elst"], None, b"".join(entries[:-1]))
