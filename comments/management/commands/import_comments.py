from argparse import ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

from comments.engine.dates import DATE_ORDERS
from comments.engine.readers import ReadOptions
from comments.importing import import_file
from common.commands import SiteCommand
from common.errors import InputError
from posts.models import Post


class Command(SiteCommand):
    help = "Add a video's comments from a JSON file or a table. Running it twice adds nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the last part of the post's address")
        parser.add_argument("file", type=Path)
        parser.add_argument("--encoding", metavar="NAME", help="for text that is not UTF-8, such as windows-874")
        parser.add_argument("--sheet", metavar="NAME", help="for a workbook of several sheets")
        parser.add_argument("--video", metavar="ID", help="for a file of several videos' comments: one id, or `all`")
        parser.add_argument("--date-order", choices=DATE_ORDERS, help="for dates such as 02/05/2024")

    def handle(self, *args: Any, slug: str, file: Path, **options: Any) -> None:
        post = Post.objects.exclude(kind=Post.Kind.PAGE).filter(slug=slug).first()
        if post is None:
            raise InputError(f"No post has the address /posts/{slug}/.")
        read_options = ReadOptions(**{field.name: options[field.name] for field in fields(ReadOptions)})
        self.write_json(import_file(post, file, read_options))
