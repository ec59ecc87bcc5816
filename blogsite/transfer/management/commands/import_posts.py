from argparse import ArgumentParser
from pathlib import Path
from textwrap import fill
from typing import Any

from blogsite.transfer.engine.dates import DATE_ORDERS
from blogsite.transfer.importing import import_posts
from blogsite.transfer.report import PLACES_KEPT, Report
from blogsite.transfer.transfers import UNSEEN_LOCKS
from common.commands import SiteCommand
from common.errors import InputError
from common.models import User

PLACES_SHOWN = 3


class Command(SiteCommand):
    help = "Import JSON Lines, a WordPress or Ghost export, or a folder of Markdown. Running it twice adds nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a file, a folder, or a ZIP or tar archive")
        parser.add_argument("--dry-run", action="store_true", help="report what would happen, and change nothing")
        parser.add_argument("--media", type=Path, help="the old site's uploads: a folder or an archive")
        parser.add_argument("--author", metavar="USERNAME", help="who gets the posts that name no author")
        parser.add_argument(
            "--publish-doubtful",
            action="store_true",
            help="publish the posts that a membership plug-in may have closed, though the export does not show it",
        )
        parser.add_argument("--keep-private", action="store_true", help="import all that would be public as private")
        parser.add_argument("--encoding", metavar="NAME", default="", help="the encoding of text that is not UTF-8")
        parser.add_argument("--date-order", choices=DATE_ORDERS, default="", help="how to read 01/02/2024")

    def handle(
        self, *args: Any, path: Path, dry_run: bool, media: Path | None, author: str | None, **options: Any
    ) -> None:
        user = User.objects.find_by_username(author) if author else None
        if author and not user:
            raise InputError(f"Nobody has the username “{author}”.")
        with self.progress(None, "posts") as bar:

            def show(done: int, total: int) -> None:
                bar.total = total or None
                bar.set_description("Writing" if total else "Checking", refresh=False)
                bar.last_print_n = min(bar.last_print_n, done)
                bar.update(done - bar.n)

            publish, in_full = options["publish_doubtful"], options["verbosity"] > 1
            report = import_posts(
                path,
                media=media,
                user=user,
                dry_run=dry_run,
                publish_doubtful=publish,
                keep_private=options["keep_private"],
                encoding=options["encoding"],
                date_order=options["date_order"],
                max_places=None if in_full else PLACES_KEPT,
                progress=show,
            )
        self.stdout.write("\n".join(report.lines(is_preview=dry_run)))
        self._write_notes(report, in_full)
        if dry_run and report.doubtful and not publish:
            self.tell("To publish the rest, make the members' posts private in WordPress, and add --publish-doubtful.")
        if dry_run and report.public_count:
            caution = f"{UNSEEN_LOCKS} " if report.format in ("WordPress", "Markdown") else ""
            self.tell(f"{caution}With --keep-private, nothing becomes public.")

    def _write_notes(self, report: Report, in_full: bool) -> None:
        for note in report.notes:
            lines = note["places"] if in_full else note["places"][:PLACES_SHOWN]
            if len(lines) < note["count"]:
                lines.append(f"and {note['count'] - len(lines):,} more")
            if note["names"] and note["count"] > PLACES_SHOWN:
                names = ", ".join(f"{name['name']} ({name['count']:,})" for name in note["names"])
                lines.append(fill(f"In all: {names}", 110, subsequent_indent="    ", break_on_hyphens=False))
            self.stdout.write("\n  ".join([f"{note['reason']} ({note['count']:,}):", *lines]))
        if not in_full and any(note["count"] > PLACES_SHOWN for note in report.notes):
            self.tell("Add -v 2 to list every place.")
