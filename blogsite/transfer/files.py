"""Bringing along the pictures and other files that imported posts show."""

import io
import mimetypes
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from html import escape
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from blogsite.transfer.engine.media import (
    ORIGINALS_DIRECTORY,
    MediaFolders,
    addresses_in,
    file_path,
    names_a_file,
    replace_addresses,
)
from blogsite.transfer.engine.records import Entry
from blogsite.transfer.models import OLD_FILES, OldFileAddress
from common import values
from common.errors import InputError
from common.models import User
from posts.addresses import address_key
from posts.models import Post, Upload
from posts.uploads.storing import UPLOAD_ADDRESS, store_attachment, store_picture

_PICTURES = {".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".jfif"}
_MEDIA = _PICTURES | {".svg", ".pdf", ".mp3", ".m4a", ".ogg", ".wav", ".mp4", ".webm", ".mov", ".zip"}
_GENERATED_DIRECTORIES = {
    "themes",
    "public",
    "resources",
    "_site",
    "vendor",
    "_vendor",
    "layouts",
    "media",
}
_SHOWN = re.compile(r"""!\[[^\]\n]{0,1000}\]\([^\n]{0,1000}?\)(?!\.\w)|(?:src|poster) *= *(?:"[^"\n]*|'[^'\n]*|\S*)""")
_EXTERNAL_URL = re.compile(r"//|[a-z]+:|www\.", re.IGNORECASE)


class FileImporter:
    """Only the files that a post names are stored, each once. Nothing is fetched from the old site."""

    def __init__(self, folders: list[Path], owner: User | None) -> None:
        self.folders = folders
        self.owner = owner
        self.found: set[str] = set()
        self.stored: dict[str, Upload] = {}

    @cached_property
    def media(self) -> MediaFolders:
        return MediaFolders(self.folders)

    def locate(self, entry: Entry, missing: Callable[[str], object]) -> dict[str, str]:
        """The local file for each address in the post that has one."""
        own_files = [entry.cover, entry.video.get("file")]
        embedded = addresses_in("\n".join(_SHOWN.findall(entry.text)))
        shown = {*own_files, *(url for url in embedded if not file_path(url).endswith(".js"))}
        files = {}
        for address in dict.fromkeys(filter(None, [*own_files, *addresses_in(entry.text)])):
            is_upload = UPLOAD_ADDRESS.match(address) or OLD_FILES.search(address)
            if not (is_upload or names_a_file(address)):
                continue
            if file := self.media.find(address, entry.folder):
                files[address] = str(file)
            elif (is_upload or address in shown or _is_local_media(address)) and not _own_upload(address):
                missing(address)
        self.found.update(files.values())
        return files

    def find_original(self, path: str) -> Path | None:
        """Return the file at `path` in a Tagvine export, if it is among the originals."""
        for directory in self.folders:
            with suppress(OSError, ValueError):
                file = (directory / path).resolve(strict=True)
                if file.is_file() and file.is_relative_to(directory.resolve() / ORIGINALS_DIRECTORY):
                    return file
        return None

    def find_unused(self, site_directory: Path) -> Iterator[str]:
        """Yield the paths of a static site's pictures, recordings and documents that `locate` has not returned."""
        files = (file for candidates in self.media.by_name.values() for _, file in candidates)
        for file in sorted(file for file in files if file.suffix.lower() in _MEDIA and str(file) not in self.found):
            if file.is_relative_to(site_directory):
                path = file.relative_to(site_directory)
                if path.parts[0] not in _GENERATED_DIRECTORIES:
                    yield values.text(path.as_posix(), "name")

    def attach(
        self, post: Post, files: dict[str, str], cover: str, cover_alt: str, failed: Callable[[str], object]
    ) -> None:
        """Store the post's files, and point its text and cover at them."""
        uploads, owner = {}, post.author or self.owner
        for address, file in files.items():
            try:
                uploads[address] = self.stored[file] = self.stored.get(file) or self._store(address, Path(file), owner)
            except InputError as error:
                failed(str(error))
        moved = {address_key(file_path(old)): upload for old, upload in uploads.items() if OLD_FILES.search(old)}
        rows = (OldFileAddress(path=path, upload=upload) for path, upload in moved.items())
        OldFileAddress.objects.bulk_create(rows, ignore_conflicts=True)
        post.text = replace_addresses(post.text, lambda old: uploads[old].get_absolute_url() if old in uploads else old)
        upload = uploads.get(cover) or _own_upload(cover)
        if upload and upload.width:
            post.cover = upload
        elif cover and cover not in post.text:  # a cover must be a file of ours, but the text can show any address
            post.text = f'<figure><img src="{escape(cover)}" alt="{escape(cover_alt)}"></figure>\n\n{post.text}'

    def _store(self, address: str, file: Path, owner: User | None) -> Upload:
        if not (file.is_file() and os.access(file, os.R_OK)):
            raise InputError(f"{file.name}: the file cannot be read.")
        if own := UPLOAD_ADDRESS.match(address):
            return _own_upload(address) or self._put_back(own[1], file, owner)
        with file.open("rb") as stream:
            store = store_picture if file.suffix.lower() in _PICTURES else store_attachment
            return store(stream, file.name, owner)

    def _put_back(self, token: str, file: Path, owner: User | None) -> Upload:
        """A file from a Tagvine export keeps its address and its bytes."""
        content_type = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
        upload = Upload(token=token, name=file.name[-200:], content_type=content_type, owner=owner)
        with file.open("rb") as stream:
            if file.suffix == ".webp":
                _add_smaller_pictures(upload, stream)
            default_storage.delete(upload.storage_name())
            default_storage.save(upload.storage_name(), stream)
        self._put_back_original(upload)
        upload.save()
        return upload

    def _put_back_original(self, upload: Upload) -> None:
        pattern = f"{ORIGINALS_DIRECTORY}/{upload.token}/[!.]*"
        paths = (str(file.relative_to(directory)) for directory in self.folders for file in directory.glob(pattern))
        if original := next(filter(None, map(self.find_original, paths)), None):
            upload.original_name = values.line(original.name[-200:], "name")
            default_storage.delete(upload.original_storage_name)
            with original.open("rb") as stream:
                default_storage.save(upload.original_storage_name, stream)


def _add_smaller_pictures(upload: Upload, stream: io.BufferedReader) -> None:
    from posts.engine.images import prepare_picture

    picture = prepare_picture(stream, upload.name)
    upload.content_type, upload.width, upload.height = "image/webp", picture.width, picture.height
    upload.smaller_widths = list(picture.smaller)
    for width, content in picture.smaller.items():
        default_storage.delete(upload.storage_name(width))
        default_storage.save(upload.storage_name(width), ContentFile(content))


def _is_local_media(address: str) -> bool:
    return not _EXTERNAL_URL.match(address) and Path(file_path(address)).suffix.lower() in _MEDIA


def _own_upload(address: str) -> Upload | None:
    own = UPLOAD_ADDRESS.match(address)
    return Upload.objects.filter(token=own[1]).first() if own else None
