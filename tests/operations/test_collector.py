import subprocess
import sys

from tests.support.processes import ROOT, site_environment

SCRIPT = """
import gc, django
django.setup()
counts = []
for step in ("pass", "gc.freeze()", "import wave", "kept = [[] for _ in range(5000)]"):
    exec(step)
    gc.collect()
    counts.append(gc.get_freeze_count())
never, at_first, after_an_import, after_other_work = counts
assert 0 == never < at_first < after_an_import and after_other_work <= after_an_import, counts
"""


def test_only_imports_are_hidden_from_the_collector_and_only_where_code_was_frozen():
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=site_environment(), cwd=ROOT, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
