from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from blogsite.backup.making import make_backup
from common.commands import SiteCommand


class Command(SiteCommand):
    help = "Write the whole site, data and media, to one file. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the backup to write, a ZIP file")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with self.progress(None, "tables and files") as bar:
            totals = make_backup(file, bar.update)
        self.stdout.write(f"Backed up {totals.rows:,} rows and {totals.files:,} files to {file}.")
