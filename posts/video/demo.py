"""Three sample videos, uploaded as an author would upload them."""

import tempfile
from pathlib import Path

from common.models import User
from posts.models import Post
from posts.saving import save_post
from posts.video.captioning import set_captions
from posts.video.receiving import receive_file

SAMPLES = {
    "stars": (
        "ดาวหมุนเหนือดอยอินทนนท์",
        "ภาพวาดด้วยคอมพิวเตอร์ของคืนดูดาวบนภูเขา เมื่อโลกหมุน ดาวทุกดวงจะลากเส้นโค้งรอบขั้วฟ้าเหนือชั่วโมงละ 15 องศา "
        "หน้าหนาวในคืนเดือนมืดเหมาะกับการดูดาวที่สุด กางเต็นท์รอจนเช้าก็อาจได้เห็นทะเลหมอกด้วย",
        "th",
        ["คืนฟ้าเปิดบนดอยอินทนนท์", "ดาวทุกดวงวนรอบขั้วฟ้าเหนือ", "ดูดาวจนเช้า แล้วรอชมทะเลหมอก"],
    ),
    "fractal": (
        "Falling into the Mandelbrot set",
        "Square a number, add the one you started with, and repeat. Colour each starting point by how soon it runs "
        "away, and this fractal appears. The clip zooms in 64 times, and the spirals never run out.",
        "en",
        [
            "This is the edge of the Mandelbrot set.",
            "The zoom doubles every two seconds.",
            "A fractal has no last detail.",
        ],
    ),
    "sunset": (
        "Sunset over the Andaman Sea",
        "A computer-drawn evening off the west coast of Thailand. The sun goes down between limestone islands while "
        "a long-tail boat heads home. Near the equator a sunset is brief, so be on the beach early.",
        "en",
        ["The sun sinks between two islands.", "A long-tail boat heads home.", "In the tropics, dusk is soon over."],
    ),
}


def add_sample_videos(author: User) -> dict[str, Post]:
    return {scene: _add(author, scene, *sample) for scene, sample in SAMPLES.items()}


def _add(author: User, scene: str, title: str, text: str, language: str, lines: list[str]) -> Post:
    from posts.video.engine import scenes

    post = Post(
        kind=Post.Kind.VIDEO, status=Post.Status.PUBLISHED, title=title, text=text, author=author, is_sample=True
    )
    save_post(post, author)
    cues = (f"00:{4 * number:02}.200 --> 00:{4 * number + 3:02}.800\n{line}" for number, line in enumerate(lines))
    set_captions(post, language, "\n\n".join(cues))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{scene}.mp4"
        scenes.record(getattr(scenes, scene), path)
        with path.open("rb") as clip:
            receive_file(post, clip, path.name)
    post.refresh_from_db()
    return post
