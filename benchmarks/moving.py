"""The time and memory that importing, exporting, backing up and restoring take, on made-up blogs.

python -m benchmarks.moving [--posts 100000] [--wxr-mb 200]
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

MANAGE = Path(__file__).resolve().parent.parent / "manage.py"
CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices("bcdfghklmnprst", k=2)) + "".join(CHANCE.choices("aeiounr", k=4)) for _ in range(5000)]
COMMENT = "<wp:comment><wp:comment_content>{}</wp:comment_content><wp:comment_approved>1</wp:comment_approved>"
COMMENT += "</wp:comment>"
WXR_START = """<?xml version="1.0" encoding="UTF-8"?>
<rss xmlns:wp="http://wordpress.org/export/1.2/" xmlns:content="http://purl.org/rss/1.0/modules/content/"
xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><wp:wxr_version>1.2</wp:wxr_version><link>https://old.example</link>
"""


def words(number: int) -> str:
    return " ".join(CHANCE.choices(WORDS, k=number))


def lines(posts: int) -> Iterator[str]:
    """Posts of 200 words, with 3 of 1,000 tags and a comment."""
    for number in range(posts):
        post = {"id": number, "title": words(6), "text": "\n\n".join(words(50) for _ in range(4))}
        post |= {"date": f"{2010 + number % 14}-05-01", "tags": CHANCE.sample(WORDS[:1000], 3), "comments": [words(20)]}
        yield json.dumps(post) + "\n"


def wxr_items(size: int) -> Iterator[str]:
    """Posts of 800 words in HTML, with 3 of 1,000 tags and 3 comments."""
    for number in count():
        body = "".join(
            f"<p>{words(48)} <em>{words(1)}</em> <a href='/{number}'>{words(1)}</a></p>\n" for _ in range(16)
        )
        tags = (
            f'<category domain="post_tag" nicename="{tag}">{tag}</category>' for tag in CHANCE.sample(WORDS[:1000], 3)
        )
        item = (
            f"<item><title>{words(6)}</title><link>https://old.example/{number}/</link><dc:creator>cook</dc:creator>"
            f"<content:encoded><![CDATA[{body}]]></content:encoded><wp:post_id>{number}</wp:post_id>"
            "<wp:post_date_gmt>2020-05-01 10:00:00</wp:post_date_gmt><wp:status>publish</wp:status>"
            f"{''.join(tags)}{''.join(COMMENT.format(words(30)) for _ in range(3))}</item>\n"
        )
        yield item
        if (size := size - len(item)) <= 0:
            return


def run(label: str, site: Path, *arguments: object) -> None:
    environment = os.environ | {"TAGVINE_DATA_DIR": str(site), "DATABASE_URL": "", "TAGVINE_S3_BUCKET": ""}
    command = [sys.executable, str(MANAGE), *map(str, arguments)]
    quiet = subprocess.DEVNULL
    _, status, usage = os.wait4(subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet).pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed.")
    if label:
        print(f"| {label} | {usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss / 1024:.0f} |", flush=True)


def measure_lines(folder: Path, posts: int) -> None:
    site, source = folder / "lines", folder / "posts.jsonl"
    with source.open("w") as stream:
        stream.writelines(lines(posts))
    run("", site, "migrate")
    run(f"Import {posts:,} posts from JSON Lines", site, "import_posts", source)
    run("The same again", site, "import_posts", source)
    run("Export them", site, "export_posts", folder / "out.jsonl")
    run("Export them as Markdown", site, "export_posts", folder / "out.zip", "--markdown")
    run("Back up", site, "backup", folder / "backup.zip")
    run("Restore", folder / "restored", "restore", folder / "backup.zip")


def measure_wxr(folder: Path, megabytes: int) -> None:
    site, source = folder / "wordpress", folder / "blog.xml"
    with source.open("w") as stream:
        stream.write(WXR_START)
        stream.writelines(wxr_items(megabytes * 2**20))
        stream.write("</channel></rss>")
    run("", site, "migrate")
    run(f"Import {megabytes} MB from WordPress", site, "import_posts", source)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=100_000)
    parser.add_argument("--wxr-mb", type=int, default=200)
    options = parser.parse_args()
    print("| Work | CPU seconds | Peak memory, MB |\n|---|---|---|")
    for measure, size in ((measure_lines, options.posts), (measure_wxr, options.wxr_mb)):
        if size:
            with TemporaryDirectory() as folder:
                measure(Path(folder), size)


if __name__ == "__main__":
    main()
