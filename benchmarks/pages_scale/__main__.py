"""Uncached response times with 100,000 posts and 10,000 concepts: `python -m benchmarks.pages_scale`."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import django
from django.db import connection

from benchmarks.pages_scale.subjects import CONCEPTS, POSTS
from benchmarks.pages_site import MANAGE, fill_site, serving, site_environment


def run(folder: Path, database_url: str, requests: int, only: str) -> int:
    environment = site_environment(folder, database_url, TAGVINE_PAGE_CACHE_MB="0")
    fill_site(environment, POSTS, CONCEPTS)
    os.environ.update(environment, DJANGO_SETTINGS_MODULE="blogsite.settings")
    django.setup()
    from benchmarks.pages_scale.activity import add_activity
    from benchmarks.pages_scale.timing import report

    add_activity()
    if database_url:
        connection.cursor().execute("VACUUM ANALYZE")  # what autovacuum does within minutes of an import
    with serving([*MANAGE, "serve"], environment) as server:
        return report(server, requests, only)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="Keep the site here, for later runs.")
    parser.add_argument("--database", default="", help="The address of an empty PostgreSQL database to use.")
    parser.add_argument("--requests", type=int, default=40, help="For each row.")
    parser.add_argument("--only", default="", help="A regular expression that chooses rows by name.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        missed = run((options.folder or Path(scratch)).resolve(), options.database, options.requests, options.only)
    sys.exit(f"Rows that missed their aim: {missed}." if missed else 0)


if __name__ == "__main__":
    main()
