"""Store a small site as this release keeps it: `python -m tests.backup.make_stored_site`.

It writes a backup, and beside it the API's responses at that time, which every later version must still give.
Run it once for each release, and never change an earlier release's files.
"""

import json
import os
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from tests.support.processes import ROOT

STORED = Path(__file__).with_name("stored")
PASSWORD = "the stored site's passphrase"


def main():
    with TemporaryDirectory() as directory:
        os.environ |= {"TAGVINE_DATA_DIR": directory, "DATABASE_URL": "", "REDIS_URL": "", "TAGVINE_S3_BUCKET": ""}
        os.environ |= {"DJANGO_SETTINGS_MODULE": "blogsite.settings", "TAGVINE_ENCODER": "none"}
        django.setup()
        from django.core.management import call_command

        from tests.backup.stored_content import SiteBuilder

        call_command("migrate", verbosity=0)
        record = SiteBuilder(Path(directory), PASSWORD).build()
        version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
        call_command("backup", STORED / f"{version}.zip")
        (STORED / f"{version}.json").write_text(json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
