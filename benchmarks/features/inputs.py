"""The files that fill a site of the usual size, or of a multiple of it."""

import csv
import random
import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import imageio_ffmpeg

from benchmarks import pages_corpus
from benchmarks.pages_corpus import CHILDREN, ENGLISH, label
from benchmarks.scoring import write_lines
from surveys.sample import QUESTIONS, sample_answers

POSTS = 500
CONCEPTS = 500
COMMENTS_PER_POST = 3
THREAD = 500  # comments under one popular post
RESPONDENTS = 1000
NEW_POSTS = 20
VIDEO_SECONDS = 2


def _comments(count: int, text: str, chance: random.Random) -> Iterator[dict[str, Any]]:
    """They quote the post. A fifth are replies, and one in twenty waits for a moderator."""
    words = text.split()
    for number in range(count):
        start = chance.randrange(len(words))
        yield {
            "id": f"c{number}",
            "parent": f"c{number - 1}" if number % 5 == 2 else "",
            "author": f"guest{chance.randrange(1000)}",
            "text": " ".join(words[start : start + 4] + chance.choices(ENGLISH[:1500], k=chance.randint(4, 30))),
            "status": "pending" if chance.random() < 0.05 else "approved",
        }


def _posts(scale: int, chance: random.Random) -> Iterator[dict[str, Any]]:
    """Each names its tags, so there is something to learn. Some lack one, and some have one that the ontology lacks."""
    for post in pages_corpus.posts((POSTS + NEW_POSTS) * scale, CONCEPTS * scale):
        post["text"] += "\n\n" + " ".join(f"**{tag}**, {tag}." for tag in post["tags"])
        if chance.random() < 0.1:
            post["tags"].pop()
        if chance.random() < 0.1:
            post["tags"].append(f"{chance.choice(ENGLISH[20_000:])} {label(chance.randrange(CONCEPTS * scale))}")
        comments = list(_comments(COMMENTS_PER_POST, post["text"], chance))
        yield post | {"domain": label(chance.randint(1, CHILDREN)), "comments": comments}


def write_inputs(folder: Path, scale: int) -> None:
    chance = random.Random(8)
    pages_corpus.write_concepts(folder / "concepts.csv", CONCEPTS * scale)
    posts = _posts(scale, chance)
    write_lines(folder / "posts.jsonl", islice(posts, POSTS * scale))
    write_lines(folder / "new.jsonl", new := list(posts))
    thread = list(_comments(THREAD * scale, new[0]["text"], chance))
    write_lines(folder / "comments.jsonl", thread)
    write_lines(folder / "thread.jsonl", [{"id": "thread", "comments": [comment["text"] for comment in thread]}])
    with (folder / "survey.csv").open("w", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(title for title, *_ in QUESTIONS)
        for _, answers in sample_answers(RESPONDENTS * scale, seed=8):
            table.writerow(answer if isinstance(answer, str) else ";".join(answer) for answer in answers)
    picture = ["-f", "lavfi", "-i", f"testsrc2=s=640x360:d={VIDEO_SECONDS * scale}", "-c:v", "mpeg4", "-q:v", "5"]
    subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", *picture, folder / "clip.mkv"], check=True)
