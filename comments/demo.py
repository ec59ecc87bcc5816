"""Sample conversations under the sample videos, enough to draw a map."""

import json
from collections.abc import Iterator, Mapping
from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from comments.bulk import import_comments
from comments.engine.records import Remark
from posts.models import Post

VIEWERS = 12
WAITING = "This one waits in the moderation queue, so the miner has not read it."


def add_sample_threads(videos: Mapping[str, Post]) -> None:
    """`videos` is what `posts.video.demo.add_sample_videos` returns."""
    threads = json.loads(Path(__file__).with_name("sample_threads.json").read_text("utf-8"))
    for scene, post in videos.items():
        import_comments({post.pk: list(_remarks(threads[scene]))})


def _remarks(threads: list[list[str]]) -> Iterator[Remark]:
    now = timezone.now()
    for number, texts in enumerate(threads):
        for place, text in enumerate(texts):
            yield Remark(
                text,
                key=f"sample-{number}-{place}",
                parent=f"sample-{number}-{place - 1}" if place else "",
                author=f"Sample viewer {(number + 5 * place) % VIEWERS + 1}",
                date=now - timedelta(minutes=10 * (number + 1) - place),
            )
    yield Remark(WAITING, key="sample-waiting", author="Sample newcomer", date=now, status="pending")
