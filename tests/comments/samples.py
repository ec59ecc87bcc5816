"""Small threads of our own."""

import random

COOKING = ["lemongrass", "galangal", "coconut milk", "fish sauce", "coriander", "chilli"]
CODING = ["ASP.NET", "C#", "debugger", "compiler", "database", "middleware"]
TRAVEL = ["ferry", "snorkel", "island", "hostel", "reef", "backpack"]
FRAMES = [
    "The {} made it for me, and so did the {}.",
    "Where did you find that {}? Mine came with the {}",
    "never thought about {} next to {} before",
    "Great video! More on the {}, less on the {} please",
    "{} first, then {}. Thanks, awesome overall",
    "Is a {} any good without the {}?",
    "lol my {} and my {}",
]


def chatter(subjects, count=40, seed=0):
    """Comments that each name two of the subjects, with a few words of their own so that none is a copy."""
    chance = random.Random(seed)

    def aside():
        return " ".join(
            "".join(chance.choices("bcdfgklmnprstvz", k=2)) + "o" + chance.choice("bdgkmnpt") for _ in range(4)
        )

    return [f"{chance.choice(FRAMES).format(*chance.sample(subjects, 2))} ({aside()})" for _ in range(count)]
