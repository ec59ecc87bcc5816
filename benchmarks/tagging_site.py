"""A scratch site, driven by its management commands.

Run as a module, it times one command in a process that has started up and loaded the model, as a worker has.
"""

import io
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks.scoring import Item

ROOT = Path(__file__).resolve().parents[1]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


def run(*command: object, variables: Mapping[str, str]) -> str:
    inherited = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")}
    environment = {**inherited, **ONE_THREAD, **variables}
    done = subprocess.run(list(map(str, command)), cwd=ROOT, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-4000:])
    return done.stdout


@dataclass
class ScratchSite:
    variables: dict[str, str]

    def manage(self, *arguments: object) -> str:
        return run(sys.executable, "manage.py", *arguments, variables=self.variables)

    def suggest(self, file: Path, *options: str) -> list[Item]:
        return [json.loads(line) for line in self.manage("suggest_tags", file, *options).splitlines()]

    def timed(self, *arguments: object) -> dict[str, float]:
        """The command's CPU `seconds`, with those of `start_up` apart, and the process's peak `megabytes`."""
        return json.loads(run(sys.executable, "-m", "benchmarks.tagging_site", *arguments, variables=self.variables))


def _suggest_singly(file: str) -> None:
    """As the editor and the jobs do."""
    from common.files import read_json_lines
    from tagging.advice import advise
    from tagging.engine import Document
    from tagging.learning.tagger import current_tagger

    for _, post in read_json_lines(file):
        advise(current_tagger(), [Document(post["title"], post["text"])], 10)


def main(command: str, *arguments: str) -> None:
    import django
    from django.core.management import call_command

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "blogsite.settings")
    django.setup()
    from tagging.engine import Document
    from tagging.learning.tagger import current_tagger

    call_command("check", stdout=io.StringIO())
    current_tagger().suggest([Document("Warm", "up")])
    start = time.process_time()
    if command == "singly":
        _suggest_singly(*arguments)
    else:
        call_command(command, *arguments, stdout=io.StringIO())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps({"seconds": time.process_time() - start, "start_up": start, "megabytes": peak}))


if __name__ == "__main__":
    main(*sys.argv[1:])
