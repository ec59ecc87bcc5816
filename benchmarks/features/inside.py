"""Runs the tour, or the parts of it that are named, in a site's process. Prints a JSON line for each figure."""

import gc
import sys
from pathlib import Path

import django
from django.core.management import call_command

if __name__ == "__main__":
    django.setup()
    from benchmarks.features.tour import PARTS, Tour

    call_command("collectstatic", interactive=False, verbosity=0)
    tour = Tour(Path(sys.argv[1]))
    for part in sys.argv[2:] or PARTS:
        gc.freeze()  # what earlier parts loaded would be in other processes, and should not slow this one's collections
        getattr(tour, part)()
