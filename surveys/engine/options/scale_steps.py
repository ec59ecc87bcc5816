"""Which options of a scale are steps, and their numeric values."""

import math
import re
from collections.abc import Mapping, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from surveys.engine.options.identity import Option, normalize_text

NON_RESPONSE = re.compile(
    r"(i )?(do ?n[o']?t|did ?n[o']?t) (know|remember|recall|use|visit|try|attend|apply)( (it|this|them|yet))?"
    r"|(i )?(can ?(no|')?t|unable to) (say|tell|judge|rate|remember|recall|choose|answer)"
    r"|(i )?(have ?n[o']?t|have never) (used|tried|visited|been)( (it|this|them|there|yet))?"
    r"|(i(('| woul)d)? )?(prefer|rather) not( to)?( \w+)?|decline[ds]? to \w+|does ?n[o']?t apply( to me)?"
    r"|not (applicable|used|visited|stated)( to me)?|no (answer|idea|response|experience)"
    r"|n/?a|n\.a|dk|unknown|refused|other|none of (these|the above)"
    r"|ไม่(ทราบ|รู้|ระบุ|ตอบ|ต้องการ(ตอบ|ระบุ)|ประสงค์(จะ)?(ตอบ|ระบุ)|ได้ใช้(บริการ)?|เกี่ยวข้อง)|อื่น ?ๆ"
    r"|(je )?ne sai[st] pas|nsp|non (applicable|concernée?)|sans objet|(ich )?weiss (es )?nicht|keine angabe"
    r"|nicht zutreffend|no (lo )?s[eé]|no (sabe|contesta|aplica)|ns|nc|não (sei|sabe|se aplica)|non (lo )?so"
    r"|weet (ik )?niet|n\.?v\.?t|не знаю|затрудняюсь ответить"
    r"|(わか|分か)(らない|りません)|無回答|該当なし|不知道|不适用"
)
# These are the midpoint when steps lie on both sides of them.
UNDECIDED = re.compile(
    r"(i('m| am) )?(not sure|unsure|undecided)|(i have )?no opinion|ไม่แน่ใจ|ไม่มีความ(คิด)?เห็น|sans (avis|opinion)"
)
COMMON_NON_RESPONSES = ("don't know", "do not know", "not applicable", "prefer not to say", "prefer not to answer")
ALTERNATIVE_SEPARATOR = re.compile(r"\s*(?:(?<!\bn)/|[(),;]| - | or |หรือ)\s*")
CODE_PREFIX = re.compile(r"^-?\d+\s*[-=.:)]?\s+")


def _split_alternatives(text: str) -> list[str]:
    """Turn "9 = Don't know / Not sure" into "don't know" and "not sure"."""
    key = CODE_PREFIX.sub("", normalize_text(text).replace("’", "'")).rstrip("!")
    return [part for part in ALTERNATIVE_SEPARATOR.split(key) if part and not part.isdigit()]


def is_non_response(text: str) -> bool:
    """Whether `text` declines to rate, as "Don't know" does. Common phrases match with up to two typos."""
    parts = _split_alternatives(text)
    declines = [
        NON_RESPONSE.fullmatch(part)
        or process.extractOne(part, COMMON_NON_RESPONSES, scorer=OSA.distance, score_cutoff=2)
        for part in parts
    ]
    if not any(declines):
        return False
    return bool(declines[0]) or all(
        match or UNDECIDED.fullmatch(part) for part, match in zip(parts, declines, strict=True)
    )


def find_off_scale_texts(texts: Sequence[str]) -> set[str]:
    """Return the texts of a scale, given in order, that are not steps of it."""
    steps = [text for text in texts if not is_non_response(text)]
    # "Not sure" is the lowest step of a scale that ends in "Very sure".
    if sum(bool(re.search(r"sure\b|แน่ใจ", normalize_text(text))) for text in steps) < 2:
        for end in (-1, 0):
            while steps and (parts := _split_alternatives(steps[end])) and all(map(UNDECIDED.fullmatch, parts)):
                steps.pop(end)
    return set(texts) - set(steps)


def parse_values(texts: Sequence[str]) -> list[float | None]:
    from surveys.engine.reading.numbers import parse_numbers

    return [None if math.isnan(value) else value for value in parse_numbers(texts).values.tolist()]


def assign_values(options: Sequence[Option]) -> None:
    """Set each step's `value` if every step is a number, or was one before its text was corrected."""
    steps = [option for option in options if not option.is_off_scale]
    parsed = parse_values([step.text for step in steps])
    values = [step.value if value is None else value for step, value in zip(steps, parsed, strict=True)]
    for step, value in zip(steps, values, strict=True):
        step.value = None if None in values else value


def correct_values(options: Sequence[Option], old_texts: Mapping[int, str]) -> None:
    """Keep each `value`, unless the step's text changed from one number to another. `old_texts` is by option id."""
    steps = [option for option in options if option.value is not None and old_texts[option.id] != option.text]
    for step in steps:
        (old,), (new,) = parse_values([old_texts[step.id]]), parse_values([step.text])
        if old is not None and new is not None and old != new:
            step.value = new
