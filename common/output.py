"""Writing a file that appears whole or not at all."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from common.errors import InputError

DRAFT_PREFIX = ".unfinished-tagvine-"


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A stream whose bytes become `path` when the block ends well. Only its owner may read the file."""
    try:
        if path.exists() and (path.is_symlink() or not path.is_file()):  # such as /dev/stdout, which must stay
            with path.open("wb") as stream:
                yield stream
            return
        _delete_abandoned_drafts(path.parent)
        with TemporaryDirectory(prefix=DRAFT_PREFIX, dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.touch(0o600)
            with draft.open("wb") as stream:
                with suppress(OSError):  # the file system may have no locks
                    fcntl.flock(stream, fcntl.LOCK_EX)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
                draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def _delete_abandoned_drafts(directory: Path) -> None:
    """Delete the drafts of killed processes. A live writer locks its draft before it writes the first byte."""
    for draft in directory.glob(f"{DRAFT_PREFIX}*/*"):
        with suppress(OSError), draft.open("r+b") as stream:
            if draft.stat().st_size:
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(draft.parent)
