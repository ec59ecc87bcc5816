from argparse import ArgumentParser
from typing import Any

from common.commands import SiteCommand
from ontology_admin.importing import import_file
from ontology_admin.reports import summarise_import


class Command(SiteCommand):
    help = "Add or update concepts from a SKOS, OWL or RDFS file, or from a spreadsheet."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file")
        parser.add_argument("--dry-run", action="store_true", help="show what would change, and change nothing")
        parser.add_argument("--encoding", help="the file's encoding if it is not UTF-8, such as windows-874")
        parser.add_argument("--sheet", help="the sheet to read, if several hold data")

    def handle(self, *, file: str, dry_run: bool, encoding: str | None, sheet: str | None, **options: Any) -> None:
        self.tell(f"Reading {file}…")
        report = import_file(file, dry_run=dry_run, encoding=encoding, sheet=sheet).report
        for found in report["differences"] if dry_run else ():
            details = [*(f"+ {gain}" for gain in found["gains"]), *(f"- {loss}" for loss in found["losses"])]
            self.stdout.write(f"{found['fate']}\t{found['name']}\t{'; '.join(details)}")
        for group in report["skipped"]:
            self.stdout.write(f"skipped {group['count']}\t{group['why']}\t{'; '.join(group['examples'])}")
        self.stdout.write(f"{report['concepts']} concepts: {summarise_import(report)}.")
        if dry_run:
            self.tell("This was a dry run: nothing was changed.")
