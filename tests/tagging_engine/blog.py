"""A small made-up blog whose habits no label gives away: posts about tents and stoves are tagged "outdoors"."""

import random
from datetime import UTC, datetime, timedelta

from tagging.engine import Concept, Document

FOOD, RICE, JASMINE, TRAVEL, OUTDOORS, CITY, CARS, JAGUAR_CAR, NATURE, JAGUAR_CAT, TEA = range(101, 112)
CONCEPTS = [
    Concept(FOOD, ["food", "อาหาร"], is_domain=True),
    Concept(RICE, ["rice", "ข้าว"], [FOOD]),
    Concept(JASMINE, ["jasmine rice"], [RICE]),
    Concept(TRAVEL, ["travel"], is_domain=True),
    Concept(OUTDOORS, ["outdoors"], [TRAVEL]),
    Concept(CITY, ["city break"], [TRAVEL]),
    Concept(CARS, ["cars"], is_domain=True),
    Concept(JAGUAR_CAR, ["Jaguar (car)"], [CARS]),
    Concept(NATURE, ["nature"], is_domain=True),
    Concept(JAGUAR_CAT, ["jaguar (animal)"], [NATURE]),
    Concept(TEA, ["tea"], [FOOD]),
]
SUBJECTS = [
    ({RICE, FOOD}, FOOD, "rice steam pot grain bowl simmer rinse หม้อ หุง"),
    ({OUTDOORS}, TRAVEL, "tent stove trail boots summit campfire rucksack เต็นท์ ภูเขา"),
    ({CITY}, TRAVEL, "museum tram hotel gallery square rooftop metro โรงแรม รถราง"),
]
FILLER = "today friend week morning little good long idea thing year people time place"
CAMPING = "We put up the tent by the trail and lit the stove"
START = datetime(2024, 1, 1, tzinfo=UTC)


def posts(count):
    """Newest first. Post n is on subject n % 3."""
    chance, made = random.Random(0), []
    for number in range(count):
        tags, domain, words = SUBJECTS[number % 3]
        text = " ".join(chance.choices(words.split(), k=10) + chance.choices(FILLER.split(), k=10))
        made.append(Document("Notes", text, id=number, tags=tags, domain=domain, date=START + timedelta(number)))
    return made[::-1]


def ask(tagger, text, limit=20, **fields):
    """The suggestions by concept, best first."""
    result = tagger.suggest([Document(text=text, **fields)], limit)[0]
    return {suggestion.concept: suggestion for suggestion in result.suggestions}


def score(tagger, text, concept, **fields):
    suggestions = ask(tagger, text, **fields)
    return suggestions[concept].score if concept in suggestions else 0
