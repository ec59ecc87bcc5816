"""Made-up answers from five kinds of visitor, worded with the starter ontology's motives and lodging."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from surveys.engine.kinds import Answer, Kind

COMPANY = ("Alone", "Partner", "Family", "Friends", "Colleagues")
SOURCES = ("Search engine", "Social media", "Word of mouth", "Travel agent", "Blog")
RATINGS = ("Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied")
QUESTIONS = [
    ("Main reason for the trip", Kind.WORD, ()),
    ("Where did you stay?", Kind.WORD, ()),
    ("Who came with you?", Kind.SINGLE, COMPANY),
    ("Nights", Kind.NUMBER, ()),
    ("Age", Kind.NUMBER, ()),
    ("How did you hear of us?", Kind.MULTIPLE, SOURCES),
    ("How was your visit?", Kind.SCALE, RATINGS),
    ("Anything to add?", Kind.TEXT, ()),
]
OFF_TOPIC = ("just curious", "my partner chose", "a good massage", "cheap flight")
REMARKS = ("More buses from the station, please.", "The signs could be clearer.", "We will come again.")


@dataclass(frozen=True)
class Visitor:
    share: float
    reasons: str
    lodging: str
    company: tuple[int, ...]
    nights: float
    age: int
    sources: tuple[float, ...]
    rating: float


VISITORS = [
    Visitor(
        0.28, "relaxation, unwinding, sunbathing, beach holiday, family holiday, short break, staycation, honeymoon",
        "villa, pool villa, bungalow, holiday apartment, cottage, beach hut",
        (1, 6, 14, 2, 0), 7, 41, (0.7, 0.3, 0.3, 0.4, 0.1), 3.2,
    ),
    Visitor(
        0.23, "backpacking, rock climbing, bouldering, paragliding, ziplining, mountain climbing, adventure",
        "hostel, youth hostel, capsule hotel, backpacker hostel, campsite, cheap hotel",
        (7, 3, 0, 11, 0), 5, 26, (0.4, 0.85, 0.4, 0.02, 0.5), 3.3,
    ),
    Visitor(
        0.19, "conference, seminar, trade fair, client meeting, business trip, team building, expo",
        "business hotel, airport hotel, hotel, luxury hotel, boutique hotel",
        (9, 1, 0, 0, 10), 2, 43, (0.4, 0.05, 0.2, 0.55, 0.02), 2.4,
    ),
    Visitor(
        0.17, "spa, Thai massage, yoga, meditation, hot springs, wellness retreat, onsen",
        "spa resort, health resort, eco-lodge, resort hotel, beach resort",
        (7, 11, 1, 3, 0), 6, 53, (0.5, 0.4, 0.3, 0.3, 0.5), 3.7,
    ),
    Visitor(
        0.13, "visiting family, wedding, reunion, visiting friends, homecoming",
        "staying with relatives, staying with friends, guesthouse, homestay, B&B",
        (5, 5, 10, 1, 0), 3, 48, (0.1, 0.1, 0.9, 0.02, 0.02), 3.0,
    ),
]  # fmt: skip


def sample_answers(respondents: int, seed: int = 0) -> Iterator[tuple[int, list[Answer]]]:
    """Each respondent's kind of visitor, and their answers in the order of QUESTIONS."""
    chance = random.Random(seed)
    for kind in chance.choices(range(len(VISITORS)), [visitor.share for visitor in VISITORS], k=respondents):
        visitor = VISITORS[kind]
        answers: list[Answer] = [
            chance.choice(OFF_TOPIC) if chance.random() < 0.04 else _word(_usually(visitor, chance).reasons, chance),
            _word(_usually(visitor, chance).lodging, chance),
            chance.choices(COMPANY, _usually(visitor, chance).company)[0],
            str(max(1, round(visitor.nights * chance.lognormvariate(0, 0.45)))),
            str(min(85, max(18, round(chance.gauss(visitor.age, 9))))),
            tuple(source for source, rate in zip(SOURCES, visitor.sources, strict=True) if chance.random() < rate),
            RATINGS[min(4, max(0, round(chance.gauss(visitor.rating, 0.9))))],
            chance.choice(REMARKS) if chance.random() < 0.1 else "",
        ]
        yield kind, ["" if chance.random() < 0.03 else answer for answer in answers]


def _usually(visitor: Visitor, chance: random.Random) -> Visitor:
    return visitor if chance.random() < 0.85 else chance.choice(VISITORS)


def _word(words: str, chance: random.Random) -> str:
    word, luck = chance.choice(words.split(", ")), chance.random()
    if luck < 0.03 and len(word) > 6:
        return word[:3] + word[4:]
    return word.capitalize() if luck < 0.3 else word
