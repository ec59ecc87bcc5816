"""Finding the order of a scale: from its numbers ("18-29", "5 - Agree") or from the usual rating words."""

import re
from collections.abc import Mapping, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from common.errors import InputError
from surveys.engine.columns import answer_key, usual_spellings
from surveys.engine.reading.numbers import MULTIPLIERS, ONE_GROUP, parse_numbers

MAX_STEPS = 16
MAX_GIVEN_STEPS, MAX_STEP_LENGTH = 100, 500
# Low to high. `|` parts the wordings of one step.
LADDERS = [
    "never|rarely|seldom|occasionally|sometimes|often|usually|very often|always".split("|"),
    "never|yearly|monthly|weekly|daily".split("|"),
    "very poor|very bad|poor|bad|fair|average|good|very good|excellent".split("|"),
    "very low|low|lower middle|medium|middle|upper middle|high|very high".split("|"),
    "beginner|intermediate|advanced|expert".split("|"),
    "น้อยที่สุด|น้อย|ปานกลาง|มาก|มากที่สุด".split("|"),
    "แย่มาก|แย่|ควรปรับปรุง|พอใช้|ปานกลาง|ดี|ดีมาก|ดีเยี่ยม".split("|"),
    "ไม่พอใจมาก|ไม่พอใจ|เฉยๆ|ปานกลาง|พอใจ|พอใจมาก|พอใจมากที่สุด".split("|"),
    "ไม่เห็นด้วยอย่างยิ่ง|ไม่เห็นด้วย|ไม่แน่ใจ|เฉยๆ|เห็นด้วย|เห็นด้วยอย่างยิ่ง".split("|"),
    "とても不満|不満|やや不満|どちらでもない|普通|やや満足|満足|とても満足".split("|"),
]
STRENGTHS = {
    "not at all": -4, "not very": -1, "not so": -1, "not": -2, "slightly": 0.5, "somewhat": 1, "moderately": 1.5,
    "fairly": 1.5, "": 2, "mostly": 2.5, "very": 3, "strongly": 3, "extremely": 4, "completely": 4, "totally": 4,
}  # fmt: skip
RATING = re.compile(
    rf"(?:({'|'.join(filter(None, STRENGTHS))}) )?(dis|un)?"
    r"(?:agree|approve|satisfied|favou?rabl[ey]|likely|important|useful|helpful|interested|happy|familiar"
    r"|relevant|(critical|essential))(?: (?:for|to) me)?"
)
NEUTRAL = re.compile(r"neutral|undecided|neither .* nor .*")
NO_OPINION = re.compile(
    r".*(n/a|not applicable|do(n.?t| not) know|not sure|no opinion|prefer not|no answer|refused|無回答|ไม่ระบุ|ไม่ทราบ"
    r"|ne sai[st] pas|weiss nicht|keine angabe|no sabe|ns/nc).*"
)
AMOUNT = re.compile(r"((?<![\w.])-)?\d(?:[\d,.]|[ '](?=\d{3}(?!\d)))*(?<![,.])")
BELOW = re.compile(r"<|under|less|below|up to|未満|以下|ต่ำกว่า|น้อยกว่า|ไม่เกิน|unter|moins|menos")
ABOVE = re.compile(r">|over|more|above|\+|以上|มากกว่า|ขึ้นไป|über|plus|más")
TIME_UNIT = re.compile(
    r"min|hour|day|night|week|month|year|วัน|สัปดาห์|เดือน|ปี|ชั่วโมง|นาที|時間|週|[ヶか]月"
    r"|\b(?:stunde|tag|woche|monat|jahr|heure|jour|semaine|mois|hora|día|semana|mes|año)(?=(?:e?[ns]?)\b)"
)
MULTIPLIER = re.compile(rf" ?({'|'.join(MULTIPLIERS)}|m)(?![a-z])")


def scale_order(counts: Mapping[str, int], min_steps: int = 3) -> list[str] | None:
    """The answers from low to high, without "Don't know" and its like; None if they have no plain order."""
    spellings = {key: text for key, text in usual_spellings(dict(counts)).items() if not NO_OPINION.fullmatch(key)}
    if not min_steps <= len(spellings) <= MAX_STEPS:
        return None
    ladders = [{answer_key(step): place for place, step in enumerate(ladder)} for ladder in LADDERS]
    for places in [*ladders, _ratings(list(spellings)), _amounts(list(spellings))]:
        if all(key in places for key in spellings) and len({places[key] for key in spellings}) == len(spellings):
            return [spellings[key] for key in sorted(spellings, key=places.__getitem__)]
    return None


def validate_scale_order(title: str, steps: Sequence[str]) -> None:
    """Raise `InputError` unless `steps` can be the options of a scale."""
    keys = list(map(answer_key, steps))
    if not 2 <= len(steps) <= MAX_GIVEN_STEPS or not all(keys) or max(map(len, steps)) > MAX_STEP_LENGTH:
        limits = f"2 to {MAX_GIVEN_STEPS} steps, each of 1 to {MAX_STEP_LENGTH} characters"
        raise InputError(f"The order of “{title[:60]}” needs {limits}.")
    if repeated := next((step for step, key in zip(steps, keys, strict=True) if keys.count(key) > 1), ""):
        raise InputError(f"The order of “{title[:60]}” lists “{repeated[:40]}” twice.")


def _ratings(keys: list[str]) -> Mapping[str, float]:
    places: dict[str, float] = {key: 0 for key in keys if NEUTRAL.fullmatch(key)}
    for key in keys:
        first, space, rest = key.partition(" ")
        misspelt = process.extractOne(first, STRENGTHS.keys(), scorer=OSA.distance, score_cutoff=1)
        if parts := RATING.fullmatch(misspelt[0] + space + rest if misspelt and len(first) > 6 else key):
            places[key] = STRENGTHS["extremely" if parts[3] else parts[1] or ""] * (-1 if parts[2] else 1)
    return places


def _amounts(keys: list[str]) -> Mapping[str, float]:
    """Bands go by their first number. Codes such as "Q1" or "Route 66" have no order, so a band needs a sign of one."""
    places: dict[str, float] = {}
    if any(re.search(r"\d ?km\b", key) for key in keys) and any(re.search(r"\d ?m\b", key) for key in keys):
        return places
    if len({unit for key in keys for unit in TIME_UNIT.findall(key)}) > 1:  # "3 days" is less than "1 week".
        return places
    for key in keys:
        amounts = list(AMOUNT.finditer(key))
        if not amounts:
            continue
        first = amounts[0]
        edge = 0 if len(amounts) > 1 else -1 if BELOW.search(key) else 1 if ABOVE.search(key) else 0
        if edge or not key[: first.start()].strip("$€£¥฿ ") or key.endswith(f"({first[0]})") or len(amounts) > 1:
            value = _parse_lower_bound(key, amounts)
            if value == value:
                places[key] = value + edge * 1e-6
    return places


def _parse_lower_bound(key: str, amounts: list[re.Match[str]]) -> float:
    """No band is bounded in thousandths, so 1.000 is a thousand. "30-60k" starts at 30,000, but "500-1k" at 500."""
    texts = [re.sub("[.,]", "", one[0]) if ONE_GROUP.fullmatch(one[0]) else one[0] for one in amounts[:2]]
    values = [float(parse_numbers([text]).values[0]) for text in texts]
    suffixes = [MULTIPLIER.match(key, one.end()) for one in amounts[:2]]
    suffix = suffixes[0] or (suffixes[-1] if values[0] <= values[-1] else None)
    return values[0] * (MULTIPLIERS.get(suffix[1], MULTIPLIERS["million"]) if suffix else 1)
