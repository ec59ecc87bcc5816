import os
import random
import subprocess
import sys

import pytest

from common.language.normalise import fold
from common.language.thai import compound_parts
from common.language.words import is_stop_word, language_of, spans, stems, tokens, words


@pytest.mark.parametrize(
    "spellings",
    [
        ("Été", "ÉTÉ", "e\u0301te\u0301"),
        ("machine learning", " Machine\u00a0 learning\n", "ＭＡＣＨＩＮＥ learning"),
        ("น้ำตก", "นํ้าตก", "นำ้ตก", "น้ำ\u200bตก", "น้้ำตก"),
        ("แมว", "เเมว", "แแมว", "เ\u200bเมว"),
        ("ม้า", "มา\u0e49", "ม\u0e49\u0e49า", "ม\u0e48\u0e49า", "มา\u200b\u0e49", "ม้าา", "ม้ๅ"),
        ("จ๊ะ", "จะ\u0e4a"),
        ("ค่ำ", "ค\u0e4dา\u0e48", "ค\u0e48า\u0e4d", "ค\u0e4d\u0e48ำ"),
        ("ผึ้ง", "ผ\u0e34\u0e4d\u0e49ง", "ผ\u0e49\u0e36\u0e49ง"),
        ("ฤๅษี", "ฤาษี"),
        ("ต่างๆ", "ต่าง ๆ"),
        ("ที่ 5", "ท\u0e48\u0e35 ๕"),
        ("เด็กๆ", "เด็ก ๆ"),
        ("❤", "❤\ufe0f"),
    ],
)
def test_spellings_of_one_tag_share_a_key(spellings):
    assert len({fold(spelling) for spelling in spellings}) == 1
    assert len({tuple(words(spelling)) for spelling in spellings}) == 1


def test_folding_is_idempotent_for_any_order_of_thai_signs():
    generator = random.Random(1)
    for _ in range(5000):
        key = fold("".join(generator.choices("กฤเแาำํ้่ีิึุๅะ์\u200b ๆ", k=generator.randrange(8))))
        assert fold(key) == key


def test_spans_stay_aligned_after_reordered_thai_signs():
    text = "ม้าาดื่มน\u0e4d\u0e49ากินขา\u0e49วกับปลา"
    written = {span.token.word: text[span.start : span.end] for span in spans(text)}
    assert (written["ม้า"], written["ปลา"]) == ("ม้าา", "ปลา")


def test_different_tags_keep_different_keys():
    tags = ["ข่าว", "ข้าว", "ขาว", "🎬", "C", "C++", "C#", "été", "ete", "👩\u200d🍳", "👩🍳"]
    assert len({fold(tag) for tag in tags}) == len(tags)


def test_a_pile_of_accents_is_kept_whole():
    assert len(fold("ก" + "\u0301\u0323" * 200_000)) == 400_001


def test_names_with_symbols_stay_whole():
    assert words("C++, C#/F# and (ASP.NET). Wait...what") == ["c++", "c#", "f#", "and", "asp.net", "wait", "what"]


def test_stems_leave_out_stop_words():
    assert stems("The chef’s recipes และร้านอาหารไทย") == ["chef", "recip", "ร้านอาหาร", "ไทย"]
    assert is_stop_word("และ") and is_stop_word("the") and not is_stop_word("rice")


def test_spans_point_into_the_text_as_it_was_written():
    text = "ไปเที่ยวเชียง\u200bใหม่ดูเเมว, ÉTÉ!"
    found = {span.token.word: text[span.start : span.end] for span in spans(text)}
    assert (found["เชียงใหม่"], found["แมว"], found["été"]) == ("เชียง\u200bใหม่", "เเมว", "ÉTÉ")


def test_spans_and_tokens_agree_on_any_text():
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices("aB1 .+#'\n\u200b\u0301กนเาำํ้ี๕ๆ東🎬ﬁ\x00", k=chance.randrange(30)))
        found = list(spans(text))
        assert [span.token for span in found] == tokens(text)
        assert all(text[span.start : span.end] == span.token.written and span.token.word for span in found)


def test_thai_compounds_come_apart():
    assert compound_parts("ร้านอาหาร") == ["ร้าน", "อาหาร"]
    assert compound_parts("แมว") == []


@pytest.mark.parametrize(
    ("text", "language"),
    [("รีวิว iPhone 15 Pro", "th"), ("We ate ส้มตำ at a stall by the river in Bangkok", "en"), ("", "en")],
)
def test_language_follows_the_main_script(text, language):
    assert language_of(text) == language


def test_thai_loads_late_and_leaves_the_home_folder_alone(tmp_path):
    script = (
        "import sys; from common.language.words import words; words('rice');"
        "assert 'pythainlp' not in sys.modules; words('ข้าว'); assert 'pythainlp' in sys.modules"
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHAINLP")}
    subprocess.run([sys.executable, "-c", script], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []
