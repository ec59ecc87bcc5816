"""Sending a stored file, once a view has decided that the request may have it."""

import os
import re
from typing import IO, Any

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import get_conditional_response

# Several ranges, or a malformed one, get the whole file, as HTTP allows.
ONE_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})", re.ASCII | re.IGNORECASE)


class StoredFile:
    """A file on disk or in S3, of which only the selected bytes are fetched, and only when they are read."""

    def __init__(self, name: str) -> None:
        self._file = default_storage.open(name)
        # Reading django-storages' file would first download all of it, so ask S3 through its boto3 object.
        self._s3_object: Any = getattr(self._file, "obj", None)
        self._stream: IO[bytes] | None = None
        self.size: int = self._file.size
        self.selected = range(self.size)

    @property
    def etag(self) -> str:
        if self._s3_object:
            return self._s3_object.e_tag
        return f'"{os.fstat(self._file.fileno()).st_mtime_ns:x}-{self.size:x}"'

    def read(self, size: int) -> bytes:
        if not self.selected:
            return b""
        self._stream = self._stream or self._open_selection()
        block = self._stream.read(min(size, len(self.selected)))
        self.selected = self.selected[len(block) :]
        return block

    def _open_selection(self) -> IO[bytes]:
        if self._s3_object:
            return self._s3_object.get(Range=f"bytes={self.selected[0]}-{self.selected[-1]}")["Body"]
        self._file.seek(self.selected.start)
        return self._file

    def close(self) -> None:
        if self._stream:
            self._stream.close()
        self._file.close()


class BlockResponse(FileResponse):
    block_size = 256 * 1024


def send_file(
    request: HttpRequest, name: str, content_type: str, *, public: bool, download_as: str = ""
) -> HttpResponseBase:
    """Answers conditional and `Range` requests. The front sends the bytes, holding none of Django's threads."""
    try:
        file = StoredFile(name)
    except FileNotFoundError:
        raise Http404 from None
    etag, wanted = file.etag, _wanted_range(request, file)
    response: HttpResponseBase | None = get_conditional_response(request, etag=etag)
    if response is None and wanted is not None and not wanted:
        response = HttpResponse(status=416, headers={"Content-Range": f"bytes */{file.size}"})
    if response is None:
        response = BlockResponse(file, content_type=content_type, as_attachment=bool(download_as), filename=download_as)
        if wanted:
            file.selected, response.status_code = wanted, 206
            response["Content-Range"] = f"bytes {wanted[0]}-{wanted[-1]}/{file.size}"
        response["Content-Length"] = len(file.selected)
    else:
        file.close()
    response["Accept-Ranges"], response["ETag"] = "bytes", etag
    if response.status_code < 400:
        # Caches must revalidate, so that a withdrawn post's files disappear with it.
        response["Cache-Control"] = "public, no-cache" if public else "private, no-cache"
    return response


def _wanted_range(request: HttpRequest, file: StoredFile) -> range | None:
    """The bytes asked for: None for the whole file, and empty if they lie past its end."""
    asked = ONE_RANGE.fullmatch(request.headers.get("Range", ""))
    if not asked or not any(asked.groups()) or request.headers.get("If-Range", file.etag) != file.etag:
        return None
    first, last = asked.groups()
    if not first:
        return range(max(file.size - int(last), 0), file.size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, file.size) if last else file.size)
