"""Which imported answers may appear on a public form. An export does not mark what a respondent typed."""

import re

from surveys.engine.options.identity import normalize_text
from surveys.engine.options.scale_steps import COMMON_NON_RESPONSES, UNDECIDED

MIN_RESPONDENT_COUNT = 5
MIN_RESPONDENT_SHARE = 0.02
# With more of its answers withheld, a question was probably open-ended, or its options are incomplete.
MAX_WITHHELD_SHARE = 0.15
RATING_WORDS = (
    "not at all|very|slightly|somewhat|moderately|fairly|mostly|strongly|extremely|completely|totally|not|neither|nor"
    "|never|rarely|seldom|occasionally|sometimes|often|usually|always"
    "|yearly|monthly|weekly|daily|neutral|for me|to me|critical|essential|poor|bad|fair"
    "|average|good|excellent|low|medium|high|(dis|un)?(agree|satisfied|likely|important|helpful|interested|useful|relevant|familiar|happy)"
)
RATING = re.compile(rf"(({RATING_WORDS}) ?){{1,4}}")
AMOUNT = r"[$€£¥฿]?(\d{1,3}|\d{1,3},?000|\d{1,3},?999)k?"
BAND = re.compile(
    rf"-?\d|10|{AMOUNT} ?(-|–|to) ?{AMOUNT}|(<|>|under|over) ?{AMOUNT}|{AMOUNT} ?(\+|(or|and) (more|over))"
)


def is_widely_chosen(respondent_count: int, answered_count: int) -> bool:
    return respondent_count >= max(MIN_RESPONDENT_COUNT, MIN_RESPONDENT_SHARE * answered_count)


def is_standard_step(text: str) -> bool:
    """Whether `text` is wholly a stock phrase of scales, such as "Very poor", "3", "18-29" or "Don't know"."""
    from surveys.engine.reading.scales import LADDERS  # imported late, because it loads NumPy

    key = normalize_text(text).replace("’", "'")
    if any(key in map(normalize_text, ladder) for ladder in LADDERS):
        return True
    return any(pattern.fullmatch(key) for pattern in (RATING, BAND, UNDECIDED)) or key in (*COMMON_NON_RESPONSES, "n/a")
