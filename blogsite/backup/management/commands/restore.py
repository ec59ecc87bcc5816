from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from blogsite.backup.restoring import restore_backup
from common.commands import SiteCommand


class Command(SiteCommand):
    help = "Make this site a copy of a backup, from either database and any earlier release. Stop the site first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `backup` wrote")
        parser.add_argument("--overwrite", action="store_true", help="replace a site that already has content")

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        with self.progress(None, "tables and files") as bar:
            totals = restore_backup(file, overwrite=overwrite, step=bar.update)
        self.stdout.write(f"Restored {totals.rows:,} rows and {totals.files:,} files from {file}.")
