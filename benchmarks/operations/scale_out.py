"""Two web servers and two workers that share no disk: `python -m benchmarks.operations.scale_out`."""

import io
import json
import random
import subprocess
import time
from contextlib import ExitStack

import httpx
import imageio_ffmpeg
from PIL import Image

from benchmarks.operations.servers import S3, Postgres, Redis, wait_for
from benchmarks.operations.site import ROOT, Site, send
from benchmarks.operations.traffic import Traffic
from common.files import read_json_lines

UNFINISHED = "common_job WHERE state IN ('waiting', 'running')"
QUEUE_ALL_POSTS = """
from posts.models import Post
from tagging.jobs import tag_document
tag_document.enqueue_many(Post.objects.values_list("pk", flat=True))
"""


def start_hosts(stack: ExitStack) -> tuple[Site, list[httpx.Client]]:
    postgres, redis, storage = stack.enter_context(Postgres()), stack.enter_context(Redis()), stack.enter_context(S3())
    site = Site(stack, DATABASE_URL=postgres.url, REDIS_URL=redis.url, **storage.new_bucket("tagvine"))
    site.spawn("scheduler", own_folder=True)
    return site, [site.serve("serve", own_folder=True) for _ in range(2)]


def do_every_job(site: Site, hosts: list[httpx.Client]) -> dict[str, int]:
    """Write through one web server and read through the other. Returns how often each job was done."""
    first, second = hosts
    traffic, dice = Traffic(first), random.Random(0)
    for number in range(90):
        traffic.write(hosts[number % 2], dice)
    picture = io.BytesIO()
    Image.new("RGB", (64, 48)).save(picture, "PNG")
    upload = first.post("/api/v1/uploads/", files={"file": ("a.png", picture.getvalue())}).raise_for_status().json()
    send(first, "posts", title="A picture", cover=upload["token"], status="published")
    second.get(upload["url"]).raise_for_status()
    video = upload_video(hosts)
    do_staff_work(site, first, second, f"surveys/{traffic.survey}")
    for host in hosts:
        rendition = host.get(video).json()["renditions"][0]["url"]
        if host.get(rendition, headers={"Range": "bytes=0-1"}).status_code != 206:
            raise RuntimeError("A web server cannot serve the video.")
    if failed := site.query("SELECT name, error FROM common_job WHERE state = 'failed'") or traffic.lost(site):
        raise RuntimeError(failed)
    return dict(site.query("SELECT name, count(*) FROM common_job WHERE state = 'done' GROUP BY name ORDER BY name"))


def do_staff_work(site: Site, first: httpx.Client, second: httpx.Client, survey: str) -> None:
    """Each file is uploaded to one server, confirmed on the other, and read by a worker."""

    def upload(path: str, name: str, content: str) -> str:
        stored = first.post(f"/api/v1/{path}/", files={"file": (name, content.encode())}).raise_for_status()
        return f"{path}/{stored.json()['id']}"

    def ask(*paths: str) -> None:
        for path in paths:
            second.post(f"/api/v1/{path}/", json={}).raise_for_status()
        wait_for(lambda: not site.count(f"{UNFINISHED} AND name != 'tagging.retrain'"), 600)

    lines = (json.dumps({"id": f"old{n}", "title": f"Oolong {n}", "tags": ["oolong"]}) for n in range(60))
    posts = upload("imports", "posts.jsonl", "\n".join(lines))
    concepts = upload("ontology/imports", "tags.txt", "Music > Jazz")
    answers = upload(f"{survey}/imports", "wave.csv", "Age,Motive\n31,sushi\n52,durian")
    catalogue = send(first, "tagging/runs", scope="all")["id"]
    ask()
    ask(f"{posts}/start", f"{concepts}/confirm", f"{answers}/confirm", f"tagging/runs/{catalogue}/apply")
    export = send(first, "exports")["id"]
    ask("tagging/measure", "ontology/inbox/refresh", f"{survey}/runs")
    second.get(f"/api/v1/exports/{export}/download/").raise_for_status()
    if site.count("posts_post WHERE title LIKE 'Oolong _'") != 10 or not site.count(
        "ontology_admin_concept WHERE name = 'Jazz'"
    ):
        raise RuntimeError("An import had no effect.")


def upload_video(hosts: list[httpx.Client]) -> str:
    """Send a clip in two pieces, each to its own server."""
    picture = "testsrc=d=1,noise=alls=60:allf=t"  # lossless noise, as a piece must be 256 KB or more
    record = [imageio_ffmpeg.get_ffmpeg_exe(), "-f", "lavfi", "-i", picture, "-qp", "0", "-f", "matroska", "-"]
    clip = subprocess.run(record, capture_output=True, check=True).stdout
    path = f"posts/{send(hosts[0], 'posts', kind='video', title='A clip', status='published')['id']}/video"
    upload, half = send(hosts[1], f"{path}/upload", name="clip.mkv", size=len(clip)), len(clip) // 2
    for host, offset, piece in zip(hosts, (0, half), (clip[:half], clip[half:]), strict=True):
        address = f"/api/v1/{path}/upload/{upload['id']}/bytes"
        host.put(address, params={"offset": offset}, content=piece).raise_for_status()
    return f"/api/v1/{path}/"


def tagging_rate(site: Site) -> float:
    """Posts tagged per second, from the first job's end to the last's."""
    site.query("DELETE FROM common_job WHERE name = 'tagging.tag'")
    site.manage("shell", "--command", QUEUE_ALL_POSTS)
    while site.count(f"{UNFINISHED} AND name = 'tagging.tag'"):
        time.sleep(1)
    ((jobs, first, last),) = site.query(
        "SELECT count(*), min(finished_at), max(finished_at) FROM common_job WHERE name = 'tagging.tag'"
    )
    return round((jobs - 1) / (last - first).total_seconds(), 1)


def main(posts: int = 1500) -> None:
    with ExitStack() as stack:
        site, hosts = start_hosts(stack)
        samples = [sample for _, sample in read_json_lines(ROOT / "blogsite/demo/posts.jsonl")]
        lines = (json.dumps(samples[n % len(samples)] | {"id": n, "title": f"Sample {n}"}) for n in range(posts))
        (site.folder / "posts.jsonl").write_text("\n".join(lines))
        site.manage("import_posts", site.folder / "posts.jsonl")
        figures: dict[str, object] = {}
        for workers in (1, 2):
            site.spawn("worker", "quick", "slow", "video", own_folder=True)
            tagging_rate(site)  # once to warm up, and to store each post's vector
            figures[f"posts tagged per second by {workers}"] = tagging_rate(site)
        print(json.dumps(figures | {"jobs done": do_every_job(site, hosts)}, indent=1))


if __name__ == "__main__":
    main()
