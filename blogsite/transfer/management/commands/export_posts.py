from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from blogsite.transfer.engine.sources import media_beside
from blogsite.transfer.exporting import export_posts
from common.commands import SiteCommand


class Command(SiteCommand):
    help = "Write all posts, public or not, in a form that import_posts reads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="posts.jsonl, posts.jsonl.gz, site.zip or, for Markdown, a folder")
        parser.add_argument("--markdown", action="store_true", help="write a Markdown file for each post")
        parser.add_argument("--no-media", action="store_true", help="leave out pictures, videos and attachments")
        parser.add_argument("--no-originals", action="store_true", help="leave out the files as they were uploaded")

    def handle(self, *args: Any, file: Path, markdown: bool, no_media: bool, **options: Any) -> None:
        with self.progress(None, "posts") as bar:

            def show(done: int, total: int) -> None:
                bar.total = total
                bar.update()

            result = export_posts(
                file,
                markdown=markdown,
                with_media=not no_media,
                with_originals=not options["no_originals"],
                progress=show,
            )
        self.tell(f"Exported to {file}. Posts: {result.posts:,}. Files: {result.files:,}.")
        if result.files and not markdown and file.suffix.lower() != ".zip":
            self.tell(f"The files are in {media_beside(file)}. Keep that folder beside the export.")
        for member in result.missing:
            self.tell(f"Missing from the site's storage: {member}")
