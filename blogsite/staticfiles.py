"""Hashed, compressed static files, collected into the data folder when they change."""

import hashlib
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.management import call_command
from whitenoise.storage import CompressedManifestStaticFilesStorage

from common.locks import lock_file

# Parts of our dependencies' static folders that no page uses.
UNUSED = ["datasets", "widgetbundle.js", "redoc", "*.map", "swagger-ui-es-*", "ext"]


class HashedStaticFiles(CompressedManifestStaticFilesStorage):
    # Only stylesheets are rewritten: scripts name no other file, except source maps that we leave out.
    patterns = (("*.css", (r"""(?P<matched>url\(['"]{0,1}\s*(?P<url>.*?)["']{0,1}\))""",)),)

    def stored_name(self, name: str) -> str:
        """Commands and tests render pages before anything has been collected."""
        return str(super().stored_name(name)) if self.hashed_files else name


def collect_if_changed() -> None:
    sources = sorted(Path(storage.path(name)) for finder in get_finders() for name, storage in finder.list(UNUSED))
    stamp = hashlib.sha256(repr([(str(path), path.stat().st_mtime_ns) for path in sources]).encode()).hexdigest()
    stamp_file = settings.DATA_DIR / "static-stamp"
    with lock_file(settings.DATA_DIR / "static.lock"):
        collected = (Path(settings.STATIC_ROOT) / HashedStaticFiles.manifest_name).exists()
        if not (collected and stamp_file.exists() and stamp_file.read_text() == stamp):
            stamp_file.unlink(missing_ok=True)  # so that an interrupted run is repeated
            call_command("collectstatic", interactive=False, clear=True, ignore_patterns=UNUSED, verbosity=0)
            stamp_file.write_text(stamp)
