"""The parts of `benchmarks.surveys` that run inside the site's process. Each prints one JSON object."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import django
import numpy as np

from surveys.engine.clustering.segmenter import METHODS
from surveys.engine.features import Feature, features_of
from surveys.engine.kinds import CLUSTERED_KINDS
from surveys.engine.reading.survey import read_survey

PEER_BINS = 5


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = time.process_time()
    result = work(*arguments)
    if getattr(result, "status_code", 200) >= 400:
        sys.exit(f"Refused: {arguments}")
    return round(time.process_time() - start, 3)


def features_in(path: Path) -> list[Feature]:
    from surveys.meanings import load_meanings

    columns = read_survey(path, meanings := load_meanings("ontology")).columns
    return [f for c in columns if c.kind in CLUSTERED_KINDS and c.title != "class" for f in features_of(c, meanings)]


def cluster(path: Path, k: int, _python: str) -> dict[str, float]:
    features = features_in(path)
    return {name: seconds(lambda method: method(features).segment(k), method) for name, method in METHODS.items()}


def peer(path: Path, k: int, python: str) -> Any:
    """StepMix gets the same columns, with synonyms and typos merged and numbers in quintiles."""

    def coded(feature: Feature) -> np.ndarray:
        codes = feature.codes
        if feature.ordered and feature.size > PEER_BINS:
            edges = np.quantile(codes[codes >= 0], np.arange(1, PEER_BINS) / PEER_BINS)
            codes = np.searchsorted(np.unique(edges), codes)
        return np.where(feature.codes < 0, np.nan, codes)

    with tempfile.TemporaryDirectory() as folder:
        np.save(answers := Path(folder, "answers.npy"), np.column_stack([coded(f) for f in features_in(path)]))
        command = [python, "-P", str(Path(__file__).with_name("peer.py")), str(answers), str(k)]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def pages(path: Path, k: int, _python: str) -> dict[str, float]:
    from django.core.management import call_command
    from django.test import Client

    from common.jobs import runner
    from common.models import Job, Role, User
    from surveys.importing.uploads import confirm_upload
    from surveys.models import Survey

    def job(name: str) -> None:
        runner.run(Job.objects.filter(name=name, state=Job.State.WAITING).latest("pk").pk)

    call_command("collectstatic", interactive=False, verbosity=0)
    survey, client = Survey.objects.create(title="Benchmark"), Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create(username="analyst", role=Role.ANALYST))
    client.get(base := survey.get_absolute_url())
    with path.open("rb") as stream:
        timed = {"preview": seconds(client.post, f"{base}imports/", {"file": stream})}
    file = survey.imports.get()
    confirm_upload(file, {len(file.columns) - 1: {"kind": "skip"}})
    timed |= {"import job": seconds(job, "surveys.import"), "segment job": seconds(job, "surveys.refresh")}
    timed["dashboard"] = seconds(client.get, base)
    timed["new cut"] = seconds(lambda: client.post(survey.runs.get().get_absolute_url(), {"segments": k}, follow=True))
    return timed | {
        page: seconds(client.get, base + page) for page in ("words/", "respondents.csv", "respondents.xlsx")
    }


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "blogsite.settings")
    django.setup()
    task, path, k, python = sys.argv[1:]
    print(json.dumps({"cluster": cluster, "peer": peer, "pages": pages}[task](Path(path), int(k), python)))
