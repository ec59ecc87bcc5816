"""Unpacking ZIP and tar archives: ordinary files only, never outside the folder, never more than the disk holds."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from common.errors import InputError
from common.files import open_input

MAX_FILES = 500_000
MAX_GROWTH = 200  # unpacked bytes per packed byte; text reaches about 10
ALWAYS_ALLOWED_BYTES = 64 * 2**20
_UTF8_NAME_FLAG = 0x800
_MAX_PADDING_BYTES = 2**24
_SUFFIXES = (".zip", ".zip.gz", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    RuntimeError,
    ValueError,
    OSError,
)


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_SUFFIXES) and not path.is_dir()


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The path itself, or a folder with an archive's files. A lone top folder is entered, unless it is a year."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder.")
    if not is_archive(path):
        yield path
        return
    with TemporaryDirectory(prefix="tagvine-") as temporary:
        folder = Path(temporary, path.name)
        folder.mkdir()
        try:
            _unpack(path, folder)
        except _DAMAGE as error:
            raise InputError(
                f"{path.name}: the archive cannot be unpacked ({' '.join(str(error).split())})."
            ) from error
        inside = list(folder.iterdir())
        yield inside[0] if len(inside) == 1 and inside[0].is_dir() and not inside[0].name.isdigit() else folder


def _unpack(path: Path, folder: Path) -> None:
    room = max(ALWAYS_ALLOWED_BYTES, path.stat().st_size * MAX_GROWTH)
    for count, (name, size, stream) in enumerate(_members(path), start=1):
        room -= size
        parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
        if count > MAX_FILES:
            raise InputError(f"{path.name}: the archive holds more than {MAX_FILES:,} files.")
        if room < 0:
            raise InputError(f"{path.name}: the archive unpacks to more than {MAX_GROWTH} times its size.")
        if ".." in parts:
            raise InputError(f"{path.name}: “{name}” points outside the archive.")
        if parts and parts[0] != "__MACOSX":
            target = folder.joinpath(*parts)
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as copy:
                shutil.copyfileobj(stream, copy)


def _get_member_name(entry: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 names without the flag that says so, and `zipfile` reads those as CP437."""
    with suppress(UnicodeError):
        return entry.filename if entry.flag_bits & _UTF8_NAME_FLAG else entry.filename.encode("cp437").decode()
    return entry.filename


def _members(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    if ".zip" in path.suffixes[-2:] or path.suffix.lower() == ".zip":
        with open_input(path) as packed, zipfile.ZipFile(packed) as archive:
            for entry in archive.infolist():
                if not entry.is_dir():
                    with archive.open(entry) as stream:
                        yield _get_member_name(entry), entry.file_size, stream
    else:
        with tarfile.open(path, "r:*") as tar:
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield member.name, member.size, content
            tar.fileobj.read(_MAX_PADDING_BYTES)  # the checksum is verified only at the end of the compressed stream
