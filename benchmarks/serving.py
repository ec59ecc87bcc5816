"""Stalled transfers, a 1 GB video and the cost of a page, on a throwaway site: `python -m benchmarks.serving`."""

import os
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import psutil

MEGABYTE = 2**20
VIDEO_BYTES = 2**30
STALLED = 8
PATIENCE_SECONDS = 3
SERVERS = {
    "Tagvine's front": ["--interface", "asginl", "blogsite.front:application"],
    "granian WSGI, 8 threads": [
        "--interface",
        "wsgi",
        "--blocking-threads",
        "8",
        "--factory",
        "django.core.wsgi:get_wsgi_application",
    ],
    "Django's ASGI handler": ["--interface", "asginl", "--factory", "django.core.asgi:get_asgi_application"],
}


class Server:
    def __init__(self, process: subprocess.Popen[bytes], port: int, client: httpx.Client) -> None:
        self.port, self.client = port, client
        for _ in range(600):
            with suppress(httpx.TransportError):
                client.get("/healthz")
                break
            time.sleep(0.1)
        self.web = max(psutil.Process(process.pid).children(), key=lambda child: child.memory_info().rss)

    def cpu_seconds(self) -> float:
        return sum(self.web.cpu_times()[:2])

    def stall(self, line: str, *headers: str, body: bytes = b"") -> socket.socket:
        connection = socket.create_connection(("127.0.0.1", self.port))
        connection.sendall("\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode() + body)
        return connection


@contextmanager
def serving(options: list[str]) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        "granian",
        "--no-ws",
        "--no-log",
        "--workers-kill-timeout",
        "2",
        "--port",
        str(port),
    ]
    with (
        subprocess.Popen([*command, *options]) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=300) as client,
    ):
        try:
            yield Server(process, port, client)
        finally:
            process.terminate()


@contextmanager
def measuring(server: Server, label: str) -> Iterator[None]:
    """Prints the web process's CPU time, and its highest memory above where it began."""

    def watch() -> None:
        while not done.wait(0.005):
            sizes.append(server.web.memory_info().rss)

    done, sizes, cpu = threading.Event(), [server.web.memory_info().rss], server.cpu_seconds()
    threading.Thread(target=watch, daemon=True).start()
    yield
    done.set()
    print(f"{label}: +{(max(sizes) - sizes[0]) / MEGABYTE:.0f} MB, {server.cpu_seconds() - cpu:.1f} CPU-s", flush=True)


def make_video(path: Path) -> None:
    """Lossless noise: a real H.264 file that stays as large when it is copied."""
    import imageio_ffmpeg

    noise = ["-f", "lavfi", "-i", "color=gray:s=640x360:d=1,noise=alls=100:allf=t", "-preset", "ultrafast", "-qp", "1"]
    second, ffmpeg = path.with_stem("second"), [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error"]
    subprocess.run([*ffmpeg, *noise, "-pix_fmt", "yuv420p", second], check=True)
    subprocess.run(
        [*ffmpeg, "-stream_loop", str(VIDEO_BYTES // second.stat().st_size), "-i", second, "-c", "copy", path],
        check=True,
    )


def begin_upload(server: Server, post: Any, token: str, size: int) -> str:
    uploads, file = f"/api/v1/posts/{post.pk}/video/upload/", {"name": "clip.mp4", "size": size}
    response = server.client.post(uploads, json=file, headers={"Authorization": token})
    if response.status_code == 409:
        replacement = file | {"replaces": response.json()["ids"]}
        response = server.client.post(uploads, json=replacement, headers={"Authorization": token})
    return f"{uploads}{response.json()['id']}/bytes"


def large_video(server: Server, post: Any, token: str, path: Path) -> str:
    """Upload, convert and download it. Gives its address."""
    from common.jobs import runner
    from posts.video.processing import prepare_video

    size, headers = path.stat().st_size, {"Authorization": token}
    address = begin_upload(server, post, token, size)
    with measuring(server, f"Receiving {size // MEGABYTE} MB in 8 MB pieces"), path.open("rb") as file:
        for offset in range(0, size, 8 * MEGABYTE):
            server.client.put(
                f"{address}?offset={offset}", content=file.read(8 * MEGABYTE), headers=headers
            ).raise_for_status()
    address = begin_upload(server, post, token, size)
    with measuring(server, "Receiving it in one request"), path.open("rb") as file:
        upload = server.client.put(address, content=file, headers=headers).raise_for_status().json()
    started = sum(os.times()[:4])
    runner.run(prepare_video.rows(upload["id"]).get().pk)
    print(f"Making it playable: {sum(os.times()[:4]) - started:.1f} CPU-s in the worker")
    [rendition] = server.client.get(f"/api/v1/posts/{post.pk}/video/").json()["renditions"]
    with measuring(server, "Serving it"), server.client.stream("GET", rendition["url"]) as answer:
        assert sum(map(len, answer.iter_raw())) == rendition["bytes"] > 0.99 * VIDEO_BYTES
    return str(rendition["url"])


def page_delay(server: Server, page: str) -> str:
    """Each address is new, so that no page comes from the cache."""
    delays = []
    try:
        for _ in range(100):
            answer = server.client.get(f"{page}?{time.time_ns()}", timeout=PATIENCE_SECONDS).raise_for_status()
            delays.append(answer.elapsed.total_seconds() * 1000)
    except httpx.TimeoutException:
        return f"no answer in {PATIENCE_SECONDS} s"
    return f"median {statistics.median(delays):.1f} ms, slowest {max(delays):.0f} ms"


def compare(name: str, server: Server, post: Any, token: str, video: str | None) -> None:
    page = post.get_absolute_url()
    page_delay(server, page)
    cpu = server.cpu_seconds()
    for _ in range(3000):
        server.client.get(page)
    print(f"\n{name}\nA cached page: {(server.cpu_seconds() - cpu) / 3000 * 1e6:.0f} µs of CPU")
    print(f"A page with nothing stalled: {page_delay(server, page)}")
    piece, sizes = (
        begin_upload(server, post, token, MEGABYTE),
        (f"Authorization: {token}", f"Content-Length: {MEGABYTE}"),
    )
    stalls = {"uploads": lambda: server.stall(f"PUT {piece}", *sizes, body=bytes(1000))}
    if video:
        stalls["downloads"] = lambda: server.stall(f"GET {video}")
    for kind, stall in stalls.items():
        with ExitStack() as connections:
            for _ in range(STALLED):
                connections.enter_context(stall())
            time.sleep(1)
            print(f"A page during {STALLED} stalled {kind}: {page_delay(server, page)}", flush=True)


def main(folder: Path) -> None:
    os.environ.update(DJANGO_SETTINGS_MODULE="blogsite.settings", TAGVINE_DATA_DIR=str(folder), DATABASE_URL="")
    os.environ.update(REDIS_URL="", TAGVINE_S3_BUCKET="", TAGVINE_SITE_URL="")
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", verbosity=0)
    from knox.models import AuthToken

    from common.models import User
    from posts.models import Post
    from posts.saving import save_post

    author = User.objects.create(username="author", role="author")
    token = f"Bearer {AuthToken.objects.create(author)[1]}"
    post = save_post(Post(kind="video", status="published", title="Noise", author=author), author)
    make_video(folder / "large.mp4")
    with serving(SERVERS["Tagvine's front"]) as server:
        page_delay(server, post.get_absolute_url())
        video = large_video(server, post, token, folder / "large.mp4")
    for name, options in SERVERS.items():
        with serving(options) as server:
            # Django's ASGI handler would read all eight copies of the video into memory.
            compare(name, server, post, token, None if "ASGI" in name else video)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
