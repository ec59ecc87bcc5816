"""What a column can hold. This module is light, so that web code can import it at once."""

from enum import StrEnum

# A multiple choice is a tuple, empty when the question was seen and nothing was ticked. No answer is "".
Answer = str | tuple[str, ...]


class Kind(StrEnum):
    NUMBER = "number"
    SINGLE = "single"
    MULTIPLE = "multiple"
    SCALE = "scale"
    WORD = "word"
    TEXT = "text"
    ID = "id"
    TIMESTAMP = "timestamp"
    CONTACT = "contact"
    METADATA = "metadata"


CLUSTERED_KINDS = (Kind.NUMBER, Kind.SINGLE, Kind.MULTIPLE, Kind.SCALE, Kind.WORD)
QUESTION_KINDS = (*CLUSTERED_KINDS, Kind.TEXT)
CHOICE_KINDS = (Kind.SINGLE, Kind.MULTIPLE, Kind.SCALE)
MAX_SEGMENTS = 20
MAX_COLUMN_WEIGHT = 10
# Follows a question's title in an export, on the column of options that each respondent was not offered.
NOT_OFFERED_SUFFIX = " (not offered)"
METHOD_NAMES = ("default", "paper")


def answer_text(answer: Answer | list[str]) -> str:
    return answer if isinstance(answer, str) else "; ".join(answer)
