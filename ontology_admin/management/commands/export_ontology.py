import gzip
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from common.commands import SiteCommand
from common.errors import InputError
from common.files import plain_suffix
from ontology_admin.exporting import export_ontology


class Command(SiteCommand):
    help = "Write the ontology as SKOS or OWL (.ttl, .rdf, .owl, .jsonld, .nt) or as a spreadsheet (.csv, .xlsx)."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="its extension chooses the syntax; add .gz to compress it")
        parser.add_argument("--owl", action="store_true", help="write OWL classes instead of SKOS concepts")

    def handle(self, *, file: Path, owl: bool, **options: Any) -> None:
        content = export_ontology(plain_suffix(file).removeprefix("."), owl=owl)
        try:
            file.write_bytes(gzip.compress(content, 6) if file.suffix.lower() == ".gz" else content)
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}.") from error
        self.tell(f"Wrote {file}.")
