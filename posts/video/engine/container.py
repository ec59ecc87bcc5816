"""Checks on an MP4 or Matroska file's outer structure, which ffmpeg tolerates or does not report."""

import os
from pathlib import Path
from typing import IO

from common.errors import InputError

SIGNATURE_BYTES = 16
MATROSKA = b"\x1a\x45\xdf\xa3"
MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
QUICKTIME_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot")
MEDIA_BOXES = (b"moov", b"moof", b"mdat")
# AVIF, HEIF and Canon's raw format share MP4's box structure.
IMAGE_BRANDS = (b"avif", b"avis", b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1", b"crx ")
PLAYLISTS = (b"#extm3u", b"ffconcat", b"[playlist]", b"file ", b"<mpd", b"<asx")
MAX_BOX_COUNT = 2_000_000  # two boxes for each frame of a four-hour fragmented file

DAMAGED = "This video cannot be read: the file is damaged or incomplete. Export it again."
STILL_IMAGE = "This file is an image, not a video."


def check_signature(head: bytes) -> None:
    """Reject a file whose first bytes are not those of a supported video container."""
    if head.removeprefix(b"\xef\xbb\xbf").lower().startswith(PLAYLISTS):
        raise InputError("This is a playlist that names other files. Upload the video itself.")
    if not head.startswith(MATROSKA) and head[4:8] not in QUICKTIME_BOXES:
        raise InputError("This file is not an MP4, MOV, WebM or MKV video.")
    if head[4:8] == b"ftyp" and head[8:12] in IMAGE_BRANDS:
        raise InputError(STILL_IMAGE)


def check_container(path: Path) -> None:
    """Reject a file with an unsupported signature, or with fewer bytes than its container declares."""
    with path.open("rb") as file:
        head = file.read(SIGNATURE_BYTES)
        check_signature(head)
        declared_size = _read_matroska_size(file) if head.startswith(MATROSKA) else _read_mp4_size(file)
    if (size := path.stat().st_size) < declared_size:
        raise InputError(f"This file is damaged or incomplete: it has {size:,} of at least {declared_size:,} bytes.")


def _read_mp4_size(file: IO[bytes]) -> int:
    """Return the end offset of the last media box. Cameras append trailers that are not boxes."""
    offset = media_end = 0
    file_size = file.seek(0, os.SEEK_END)
    for _ in range(MAX_BOX_COUNT):
        if offset + 8 > file_size:
            break
        file.seek(offset)
        header = file.read(16)
        box_size = int.from_bytes(header[:4])
        box_size = int.from_bytes(header[8:]) if box_size == 1 else box_size
        if box_size < 8:  # 0 means that the box extends to the end of the file
            break
        offset += box_size
        media_end = offset if header[4:8] in MEDIA_BOXES else media_end
    return media_end


def _read_matroska_size(file: IO[bytes]) -> int:
    """Return the end offset of the segment, or 0 for a live recording, which declares none."""
    file.seek(len(MATROSKA))
    header_size = _read_element_size(file)
    file.seek(min(header_size or 0, 2**20), os.SEEK_CUR)
    segment_size = _read_element_size(file) if file.read(4) == MATROSKA_SEGMENT else None
    return file.tell() + segment_size if segment_size else 0


def _read_element_size(file: IO[bytes]) -> int | None:
    """Read an EBML variable-length integer. All value bits set means an unknown size."""
    first_byte = file.read(1)
    length = 9 - int.from_bytes(first_byte).bit_length()
    mask = 2 ** (7 * length) - 1
    size = int.from_bytes(first_byte + file.read(length - 1)) & mask
    return None if size == mask else size
