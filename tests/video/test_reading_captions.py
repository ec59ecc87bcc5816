import html
import random

import pytest

from common.errors import AmbiguousInputError, InputError
from posts.video.engine import captions

SRT = "1\n00:00:01,000 --> 00:00:02,500\nSoak the <i>rice</i>\novernight.\n\n2\n00:00:03,000 --> 00:00:04,000\n{}\n"
WEBVTT = (
    "WEBVTT\n\n00:00:01.000 --> 00:00:02.500\nSoak the <i>rice</i>\novernight.\n\n00:00:03.000 --> 00:00:04.000\n{}\n"
)


def convert(content, encoding=None):
    return captions.to_webvtt(captions.parse(captions.decode(content, encoding)))


@pytest.mark.parametrize(
    ("line", "encoding"),
    [("แช่ข้าวเหนียวไว้ข้ามคืน", "utf-8-sig"), ("Café crème", "utf-8"), ("42", "utf-16")],
)
def test_srt_becomes_webvtt_however_it_was_saved(line, encoding):
    assert convert(SRT.format(line).replace("\n", "\r\n").encode(encoding)) == WEBVTT.format(line)


@pytest.mark.parametrize("gap", ["\n", "\n\n\n"])
def test_missing_or_extra_empty_lines_change_nothing(gap):
    assert convert(SRT.format("Steam it.").replace("\n\n", gap).encode()) == WEBVTT.format("Steam it.")


def test_webvtt_keeps_its_placing_and_loses_notes_names_and_styles():
    text = (
        "WEBVTT title\n\nSTYLE\n::cue { color: red }\n\nfirst\n00:01.000 --> 00:02.000 line:0 bad:1\n<v Cook>Hello\n\n"
        "NOTE check this\n\nsecond\n00:03.000 --> 00:04.000\n<c.loud>again</c>"
    )
    assert convert(text.encode()) == (
        "WEBVTT\n\n00:00:01.000 --> 00:00:02.000 line:0\nHello\n\n00:00:03.000 --> 00:00:04.000\nagain\n"
    )


def test_text_stays_text():
    cues = captions.parse(SRT.format("<script>a < b &amp; c --> d</script>"))
    assert cues[1].text == "&lt;script&gt;a &lt; b &amp; c --&gt; d&lt;/script&gt;"
    assert captions.spoken_text(cues) == "Soak the rice overnight. <script>a < b & c --> d</script>"


def test_rolling_captions_count_each_line_once():
    assert captions.spoken_text(captions.parse(SRT.format("overnight.\nSteam it."))).count("overnight") == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Just words", "No captions"),
        ("1\n00:00:05,000 --> 00:00:01,000\nHi", "line 2: this caption ends before"),
        ("1\n00:00:01,000 --> 00:00:02,000\nHi\n\n2 00:00:03,000 --> 00:00:04,000\nHo", "line 5: write the times"),
        ("1\n00:00:01,000 --> 00:00:02,000\nHi\n\n2\n-00:00:03,000 --> 00:00:04,000\nHo", "line 6: write the times"),
        ("1\n00:00:05,000 --> soon\nHi", "line 2: write the times"),
    ],
)
def test_bad_captions_are_refused_with_the_place(text, cause):
    with pytest.raises(InputError, match=cause):
        captions.parse(text)


def test_the_size_limit():
    assert convert(SRT.format("a " * (captions.MAX_CAPTION_BYTES // 2 - 100)).encode())
    with pytest.raises(InputError, match="limit of 2 MB"):
        convert(b"a" * 10 * captions.MAX_CAPTION_BYTES)


def test_mangled_captions_are_refused_or_survive_a_round_trip():
    chance, read = random.Random(3), 0
    for _ in range(500):
        text = list(SRT.format("Steam it."))
        for _ in range(chance.randrange(1, 5)):
            text[chance.randrange(len(text))] = chance.choice(["", "\n", "-->", "<", "&#10;", "9", ":", "\0", "ข"])
        try:
            cues = captions.parse("".join(text))
        except InputError:
            continue
        read += 1
        assert captions.parse(captions.to_webvtt(cues)) == cues
    assert read > 50


@pytest.mark.parametrize(
    ("line", "encoding"),
    [("แช่ข้าว", "cp874"), ("Café crème", "cp1252"), ("Промойте рис.", "cp1251"), ("Rice", "utf-16le")],
)
def test_another_encoding_is_never_guessed(line, encoding):
    content = SRT.format(line).encode(encoding)
    with pytest.raises(AmbiguousInputError, match=r"Captions: line \d"):
        convert(content)
    assert convert(content, encoding) == WEBVTT.format(line)


def test_binary_content_is_rejected():
    with pytest.raises(InputError, match="not UTF-8 text"):
        captions.decode(bytes(range(256)) * 4)


FIRST, SECOND = "00:00:01,000 --> 00:00:02,000", "00:00:03,000 --> 00:00:04,000"
SEGMENT_HEADER = "WEBVTT\nX-TIMESTAMP-MAP=MPEGTS:{},LOCAL:00:00:00.000\n\n"
HEADER = SEGMENT_HEADER.format(180_000)


@pytest.mark.parametrize(
    "text",
    [
        f"1\n\n{FIRST}\nSoak it.\n\n2\n\n{SECOND}\nSteam it.\n",
        f"1\n\n{FIRST}\n\nSoak it.\n\n\n\n7\n\n{SECOND}\n\nSteam it.\n",
        f"1\n{FIRST}\nSoak it.\n2\n\n{SECOND}\nSteam it.\n\n3\n",
        f"1\r\r\n{FIRST}\r\r\nSoak it.\r\r\n\r\r\n2\r\r\n{SECOND}\r\r\nSteam it.\x1a",
        f"\ufeff1\n{FIRST}\nSoak it.\n\ufeff1\n{SECOND}\nSteam it.",
        f"1\n{FIRST}\nSoak it.\n\n2\n{FIRST}\n\n3\n{SECOND.replace('-->', '->')}\nSteam it.",
        f"{HEADER}{FIRST}\nSoak it.\n\n{HEADER}{FIRST}\nSoak it.\n{HEADER}{HEADER}{SECOND}\nSteam it.\n\n{HEADER}",
        "WEBVTT\n\nfirst\n00:01 --> 00:02\nSoak it.\n\nsecond\n00:03 --> 00:04\nSteam it.",
        f"{HEADER}{FIRST}\nSoak it.\n\n{SEGMENT_HEADER.format(360_000)}{FIRST}\nSteam it.",
        f"WEBVTT\n\n{FIRST}\nSoak it.\n\nWEBVTT\nKind: captions\n\nSTYLE\n::cue {{}}\n\nb\n{SECOND}\nSteam it.",
    ],
)
def test_numbers_and_headers_do_not_become_text(text):
    assert captions.parse(text) == [captions.Cue(1000, 2000, "", "Soak it."), captions.Cue(3000, 4000, "", "Steam it.")]


@pytest.mark.parametrize("line", ["2", "42", "Count:\n2", "NOTE the steam", "9:30 --> 10:00", "I <3 rice > all"])
@pytest.mark.parametrize("numbers", [("1\n", "2\n"), ("", "")])
def test_text_that_resembles_structure_is_kept(line, numbers):
    cues = captions.parse(f"{numbers[0]}{FIRST}\n{line}\n\n{numbers[1]}{SECOND}\n{line}\n")
    assert [html.unescape(cue.text) for cue in cues] == [line, line]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("<i.loud.slow>Steam</i> <B.x>it</B>", "<i>Steam</i> <b>it</b>"),
        ('<span class="a"><em>Steam</em></span><br/><v.first Cook>it<00:00:03.500>', "<i>Steam</i>\nit"),
        ("{\\an8}<ruby>米<rt>こめ</rt></ruby>", "米(こめ)"),
    ],
)
def test_markup_does_not_become_text(line, expected):
    assert captions.parse(SRT.format(line))[1].text == expected
