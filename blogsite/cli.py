"""The `tagvine` command, which is also `manage.py`."""

import io
import os
import signal
import sys
from importlib import import_module
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from blogsite.stop_signals import exit_on_stop_signals
from common.outages import ServiceUnavailableError
from common.redaction import redact_secrets


def main() -> None:
    try:
        # Django would hide a wrong setting behind "Unknown command".
        import_module("blogsite.settings")
    except ImproperlyConfigured as error:
        sys.exit(f"Tagvine cannot start: {error}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # results are UTF-8 in any locale
    # The web server and the workers are new interpreters, which must find this code from any folder.
    root = str(Path(__file__).resolve().parent.parent)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))
    exit_on_stop_signals()
    try:
        execute_from_command_line(sys.argv)
    except ServiceUnavailableError as error:
        sys.exit(f"CommandError: {redact_secrets(str(error))}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
