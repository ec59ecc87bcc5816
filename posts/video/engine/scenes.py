"""Three short clips for the demo, drawn from arithmetic so that no footage has to be shipped."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

WIDTH, HEIGHT = 854, 480
SECONDS, FRAME_RATE = 12, 15
MOMENTS = np.linspace(0, 1, SECONDS * FRAME_RATE)
HORIZON = 310

Scene = Callable[[], Iterator[Image.Image]]


def record(scene: Scene, path: Path) -> None:
    writer = imageio_ffmpeg.write_frames(
        str(path), (WIDTH, HEIGHT), fps=FRAME_RATE, macro_block_size=2, quality=None,
        output_params=["-preset", "superfast", "-crf", "24", "-g", str(2 * FRAME_RATE)],
    )  # fmt: skip
    writer.send(None)
    for frame in scene():
        writer.send(frame.tobytes())
    writer.close()


def sunset() -> Iterator[Image.Image]:
    early = _gradient((64, 92, 168), (240, 150, 120), (255, 214, 140), (226, 140, 110), (30, 62, 110))
    late = _gradient((24, 26, 78), (150, 62, 110), (255, 128, 72), (110, 52, 90), (12, 20, 52))
    islands = _ridge(
        HORIZON - 130 * _bump(110, 62) - 76 * _bump(225, 38) - 58 * _bump(690, 30) - 104 * _bump(790, 56), HORIZON
    )
    sun = _smooth_mask(lambda draw: draw.circle((160, 160), 156, 255), (80, 80))
    boat = _smooth_mask(_draw_boat, (130, 50))
    ripples = np.random.default_rng(1).random((60, 3))
    for moment in MOMENTS:
        frame, glow = Image.blend(early, late, moment), (255, int(244 - 60 * moment), int(200 - 100 * moment))
        sea = frame.crop((0, HORIZON, WIDTH, HEIGHT))
        frame.paste(glow, (420, int(170 + 115 * moment)), sun)
        frame.paste(sea, (0, HORIZON))
        for depth, phase, length in ripples:
            x = 460 + (14 + 60 * depth) * math.sin(phase * 40 + moment * 9)
            y, half = HORIZON + 2 + 150 * depth**1.6, (6 + 26 * length) * (1.1 - 0.6 * moment)
            ImageDraw.Draw(frame).line((x - half, y, x + half, y), glow, 1 + int(depth > 0.5))
        frame.paste((38, 28, 62), (0, 0), islands)
        frame.paste((16, 14, 34), (int(170 + 360 * moment), 335), boat)
        yield frame


def stars() -> Iterator[Image.Image]:
    sky = _gradient((6, 10, 34), (16, 28, 72), (40, 58, 112), (88, 84, 132), (150, 110, 130))
    x = np.arange(WIDTH)
    far = _ridge(372 - 62 * _bump(600, 170, 2) + 12 * np.sin(x / 47) + 4 * np.sin(x / 13), HEIGHT)
    near = _ridge(432 - 50 * _bump(110, 190, 2) + 9 * np.sin(x / 61 + 2) + 2 * np.sin(x / 9), HEIGHT)
    distance, angle, brightness, warmth = np.random.default_rng(2).random((4, 1100))
    radius = 720 * np.sqrt(distance)
    light = (
        np.stack([190 + 65 * warmth, 215 + 0 * warmth, 255 - 75 * warmth], axis=1)
        * (0.4 + 0.6 * brightness**3)[:, None]
    )
    pixels = np.array(sky)
    for moment in MOMENTS:
        for step in (0, 0.33, 0.67):
            turn = 2 * np.pi * angle - 0.42 * (moment + step / len(MOMENTS))
            columns, rows = (300 + radius * np.cos(turn)).astype(int), (150 + radius * np.sin(turn)).astype(int)
            seen = (columns >= 0) & (columns < WIDTH) & (rows >= 0) & (rows < HEIGHT)
            pixels[rows[seen], columns[seen]] = np.maximum(pixels[rows[seen], columns[seen]], light[seen])
        frame = Image.fromarray(pixels)
        frame.paste((22, 26, 58), (0, 0), far)
        frame.paste((7, 10, 26), (0, 0), near)
        ImageDraw.Draw(frame).polygon([(628, 452), (650, 424), (672, 452)], (255, 176, 82))
        yield frame


def fractal() -> Iterator[Image.Image]:
    """Each doubling of the zoom is computed once, and the frames between are cut from it."""
    doublings = 6
    levels = [_mandelbrot(0.6 / 2**level) for level in range(doublings)]
    for depth in MOMENTS * (doublings - 1e-6):
        level, margin = levels[int(depth)], (1 - 0.5 ** (depth % 1)) / 2
        left, top, right, bottom = (side * edge for edge in (margin, 1 - margin) for side in level.size)
        yield level.resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR, (left, top, right, bottom))


def _mandelbrot(span: float) -> Image.Image:
    across, down = np.meshgrid(np.linspace(-1, 1, WIDTH), np.linspace(-1, 1, HEIGHT) * HEIGHT / WIDTH)
    points = (-0.7453 + 0.1127j + span / 2 * (across + 1j * down)).astype(np.complex64).ravel()
    orbit, places, escape = points.copy(), np.arange(points.size), np.zeros(points.size)
    for step in range(0, 240, 3):
        for _ in range(3):
            orbit = orbit * orbit + points
        gone = np.abs(orbit) > 8
        escape[places[gone]] = step + 8 - np.log2(np.log(np.abs(orbit[gone])))
        orbit, points, places = orbit[~gone], points[~gone], places[~gone]
    colours = 128 + 120 * np.cos(np.sqrt(escape)[:, None] * 0.9 + np.array([3.0, 3.6, 4.2]) - 2)
    colours[escape == 0] = (10, 12, 30)
    return Image.fromarray(colours.reshape(HEIGHT, WIDTH, 3).astype(np.uint8))


def _gradient(*colours: tuple[int, int, int]) -> Image.Image:
    stops = (0, HORIZON * 0.7, HORIZON, HORIZON + 1, HEIGHT)
    column = np.stack([np.interp(np.arange(HEIGHT), stops, channel) for channel in zip(*colours, strict=True)], axis=1)
    return Image.fromarray(column[:, None].astype(np.uint8)).resize((WIDTH, HEIGHT))


def _bump(centre: int, width: int, steepness: int = 4) -> NDArray[np.float64]:
    return np.exp(-(((np.arange(WIDTH) - centre) / width) ** steepness))


def _ridge(heights: NDArray[np.float64], foot: int) -> Image.Image:
    rows = np.arange(HEIGHT)[:, None]
    return Image.fromarray((np.clip(rows - heights, 0, 1) * (rows <= foot) * 255).astype(np.uint8))


def _smooth_mask(paint: Callable[[ImageDraw.ImageDraw], None], size: tuple[int, int]) -> Image.Image:
    large = Image.new("L", (size[0] * 4, size[1] * 4))
    paint(ImageDraw.Draw(large))
    return large.reduce(4)


def _draw_boat(draw: ImageDraw.ImageDraw) -> None:
    draw.polygon([(90, 150), (400, 145), (505, 50), (470, 135), (410, 190), (110, 190)], 255)
    draw.rectangle((170, 70, 330, 82), 255)
    for line in ((182, 80, 182, 150), (318, 80, 318, 150), (140, 125, 5, 190)):
        draw.line(line, 255, 6)
