import signal
import subprocess
import sys

from tests.support.processes import ROOT

SIGNAL_IN_FINALIZER = """
import signal, time
from blogsite.stop_signals import exit_on_stop_signals

class Resource:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

exit_on_stop_signals()
try:
    Resource()
    time.sleep(60)
finally:
    print("cleaned up")
"""


def test_a_stop_signal_that_arrives_in_a_finalizer_still_stops_the_process():
    result = subprocess.run([sys.executable, "-c", SIGNAL_IN_FINALIZER], cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (128 + signal.SIGTERM, "cleaned up\n", "")
