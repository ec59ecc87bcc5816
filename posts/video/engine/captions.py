"""WebVTT and SRT captions, read into cues and written as clean WebVTT."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from common import values
from common.decoding import decode_text
from common.errors import InputError

MAX_CAPTION_BYTES = 2 * 2**20
TIME = r"(?:(\d{1,3}):)?([0-5]?\d):([0-5]?\d)(?:[.,](\d{1,3})\d{0,6})?"
ARROW = r"(?:[-\u2013\u2014]{1,3} ?>|\u2192)"  # word processors and translators alter -->
TIMING = re.compile(rf"{TIME}\s*{ARROW}\s*{TIME}(\s.*)?")
TIMING_CANDIDATE = re.compile(rf"(?:\d+\s+)?-?\d+:[\w:.,\s]{{0,30}}{ARROW}")
CLOCK_TIME = re.compile(r"\d+:\d\d\s*[^\d\s:.,]")
SETTING = re.compile(r"(?:vertical|line|position|size|align):[\w.,%-]+", re.ASCII)
HEADER = re.compile(r"WEBVTT(?:\s|$)")
WEBVTT_BLOCK = re.compile(r"NOTE(?:\s|$)|(?:STYLE|REGION)$|X-TIMESTAMP-MAP=")
TIMESTAMP_MAP = re.compile(rf"X-TIMESTAMP-MAP=(?=.*MPEGTS:(\d{{1,12}}))(?=.*LOCAL:{TIME})")
MPEGTS_TICKS_PER_MS, MPEGTS_PERIOD = 90, 2**33
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f\ufeff]")  # concatenated files have a byte-order mark each
LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
# Voices, classes, karaoke times, and the HTML tags and {\an8} codes that SRT editors add.
MARKUP = re.compile(
    r"</?(?:[cvs]|font|span|lang|ruby|\d+:[\d:.]+)(?:[\s.][^<>]{0,200})?>|\{(?:\\|[yc]:)[^{}]{0,100}\}", re.IGNORECASE
)
RUBY_TEXT = re.compile(r"<rt(?:\.[^<>]{0,200})?>([^<]*)(?:</rt>)?", re.IGNORECASE)
EMPHASIS_VARIANT = re.compile(r"<(/?)([biu]|em|strong)(?:\.[^\s<>]{0,200}|\s+\w+=[^<>]{0,200})?\s*>", re.IGNORECASE)
EMPHASIS = re.compile(r"(</?[biu]>)")


@dataclass(frozen=True)
class Cue:
    start_ms: int
    end_ms: int
    settings: str
    text: str
    """WebVTT cue text: escaped, with no tags but b, i and u."""


def read_content(file: IO[bytes]) -> bytes:
    """Read one byte more than the limit at most, which `decode` then rejects."""
    return file.read(MAX_CAPTION_BYTES + 1)


def decode(content: bytes, encoding: str | None = None) -> str:
    _check_size(len(content))
    with values.at("Captions"):
        return decode_text(content, encoding)


def parse(text: str) -> list[Cue]:
    _check_size(len(text))
    lines = [line.strip() for line in re.split(r"\r{0,2}\n|\r", CONTROL_CHARACTER.sub("", text))]
    # A cue that spans two segments of a stream appears in both.
    cues = sorted(dict.fromkeys(cue for cue in _read_cues(lines) if cue.text), key=lambda cue: cue.start_ms)
    if not cues:
        raise InputError("No captions were found. Use a WebVTT or SRT file.")
    return cues


def to_webvtt(cues: list[Cue]) -> str:
    timings = (f"{_clock(cue.start_ms)} --> {_clock(cue.end_ms)} {cue.settings}".strip() for cue in cues)
    return "WEBVTT\n" + "".join(f"\n{timing}\n{cue.text}\n" for timing, cue in zip(timings, cues, strict=True))


def spoken_text(cues: list[Cue]) -> str:
    """What is said. Rolling captions show each line two or three times; it counts once."""
    lines = [line for cue in cues for line in html.unescape(EMPHASIS.sub("", cue.text)).splitlines()]
    return " ".join(line for line, before in zip(lines, ["", *lines], strict=False) if line != before)


def _check_size(size: int) -> None:
    if size > MAX_CAPTION_BYTES:
        raise InputError(f"These captions are larger than the limit of {MAX_CAPTION_BYTES // 2**20} MB.")


def _read_cues(lines: list[str]) -> Iterator[Cue]:
    indexes = _find_timing_indexes(lines)
    if not indexes:
        return
    is_webvtt = any(HEADER.match(line) for line in lines[: indexes[0]])
    identifier = next((line for line in reversed(lines[: indexes[0]]) if line), "")
    offsets = _read_offsets(lines)
    for index, next_index in zip(indexes, [*indexes[1:], len(lines)], strict=True):
        if not (timing := TIMING.fullmatch(lines[index])):
            raise InputError(f"Captions, line {index + 1}: write the times as 00:01:02.500 --> 00:01:04.000.")
        start, end = _milliseconds(*timing.group(1, 2, 3, 4)), _milliseconds(*timing.group(5, 6, 7, 8))
        if end < start:
            raise InputError(f"Captions, line {index + 1}: this caption ends before it starts.")
        body, identifier = _split_identifier(
            lines[index + 1 : next_index], identifier, is_webvtt=is_webvtt, is_last=next_index == len(lines)
        )
        text_lines = (_clean(part) for line in _select_text_lines(body, is_webvtt) for part in LINE_BREAK.split(line))
        settings, offset = " ".join(SETTING.findall(timing[9] or "")), offsets[index]
        yield Cue(max(start + offset, 0), max(end + offset, 0), settings, "\n".join(filter(None, text_lines)))


def _find_timing_indexes(lines: list[str]) -> list[int]:
    """A malformed timing counts too, so that it is reported instead of shown as text."""
    indexes = [index for index, line in enumerate(lines) if TIMING_CANDIDATE.match(line)]
    # Among timings with milliseconds, "9:30 --> 10:00" directly below a timing or a line of text is text.
    if indexes and not CLOCK_TIME.match(lines[indexes[0]]):
        return [index for index in indexes if not (CLOCK_TIME.match(lines[index]) and _is_text(lines[index - 1]))]
    return indexes


def _is_text(line: str) -> bool:
    return bool(line) and not _is_number(line)


def _read_offsets(lines: list[str]) -> list[int]:
    """Return each line's offset in milliseconds. Concatenated HLS segments may each have a clock of their own."""
    offsets, offset, first_origin = [], 0, None
    for line in lines:
        if match := TIMESTAMP_MAP.match(line):
            origin = int(match[1]) - _milliseconds(*match.group(2, 3, 4, 5)) * MPEGTS_TICKS_PER_MS
            first_origin = origin if first_origin is None else first_origin
            ticks = (origin - first_origin + MPEGTS_PERIOD // 2) % MPEGTS_PERIOD - MPEGTS_PERIOD // 2
            offset = round(ticks / MPEGTS_TICKS_PER_MS)
        offsets.append(offset)
    return offsets


def _split_identifier(lines: list[str], identifier: str, *, is_webvtt: bool, is_last: bool) -> tuple[list[str], str]:
    """Split the lines between two timings into the body of the cue `identifier`, and the next cue's identifier."""
    filled_indexes = [index for index, line in enumerate(lines) if line]
    if not filled_indexes:
        return [], ""
    index = filled_indexes[-1]
    line, follows_text = lines[index], len(filled_indexes) > 1
    starts_block, touches_timing = index > 0 and not lines[index - 1], index == len(lines) - 1
    is_next_number = _is_number(line) and _is_number(identifier) and int(line) == int(identifier) + 1
    if is_last:  # a file may end after the number of a missing cue
        is_identifier = is_next_number and starts_block and follows_text
    elif not _is_number(line):
        is_identifier = starts_block and touches_timing and (follows_text or is_webvtt)
    elif touches_timing:
        is_identifier = starts_block or _is_number(identifier)
    else:
        is_identifier = is_next_number or (starts_block and follows_text)
    return (lines[:index], line) if is_identifier else (lines, "")


def _is_number(line: str) -> bool:
    return line.isdecimal() and len(line) < 10


def _select_text_lines(body: list[str], is_webvtt: bool) -> Iterator[str]:
    """Skip headers, notes, styles and regions. Other text after a blank line belongs to the cue, as in SRT."""
    is_skipped, starts_block = False, False
    for line in body:
        if HEADER.match(line) or (is_webvtt and starts_block and WEBVTT_BLOCK.match(line)):
            is_skipped = True
        if line and not is_skipped:
            yield line
        is_skipped, starts_block = is_skipped and bool(line), not line


def _clean(line: str) -> str:
    line = EMPHASIS_VARIANT.sub(_normalize_emphasis, MARKUP.sub("", RUBY_TEXT.sub(r"(\1)", line)))
    parts = EMPHASIS.split(line)
    # A character reference may hold a line break, which would end the cue.
    parts[::2] = [html.escape(re.sub(r"\s+", " ", html.unescape(part)), quote=False) for part in parts[::2]]
    return "".join(parts).strip()


def _normalize_emphasis(tag: re.Match[str]) -> str:
    name = tag[2].lower()
    return f"<{tag[1]}{ {'em': 'i', 'strong': 'b'}.get(name, name) }>"


def _milliseconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> int:
    return (int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)) * 1000 + int((fraction or "").ljust(3, "0"))


def _clock(milliseconds: int) -> str:
    seconds = milliseconds // 1000
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds % 1000:03}"
