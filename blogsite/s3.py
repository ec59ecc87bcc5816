"""S3 storage with timeouts, whose failures are all `ServiceUnavailableError`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from s3transfer.exceptions import RetriesExceededError
from storages.backends.s3 import S3File, S3Storage
from storages.utils import clean_name
from urllib3.exceptions import HTTPError

from blogsite.bulkhead import acquire_storage_slot
from common.outages import CircuitBreaker, ServiceUnavailableError

# The timeouts limit each wait for the socket and not a whole transfer, which may take any time.
RETRIES: Any = {"mode": "standard", "total_max_attempts": 2}
CLIENT_CONFIG = Config(connect_timeout=3, read_timeout=5, retries=RETRIES, max_pool_connections=32)
# urllib3 sends the body under connect_timeout, and a server may be silent while it joins an upload's parts.
LARGE_UPLOAD_CONFIG = Config(connect_timeout=20, read_timeout=60, retries=RETRIES)
LARGE_UPLOAD_BYTES = 256 * 1024

CLIENT_ERRORS = (Boto3Error, BotoCoreError, ClientError, HTTPError, RetriesExceededError)


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except CLIENT_ERRORS as error:
        raise ServiceUnavailableError(f"The S3 storage failed: {error}") from error


def _may_be_large(content: File[Any]) -> bool:
    try:
        return content.size > LARGE_UPLOAD_BYTES
    except AttributeError, OSError:  # the stream is not seekable
        return True


class GuardedS3File(S3File):
    def _get_file(self) -> IO[bytes]:
        """Download the object on first use. A failed download leaves no partial content for a later read."""
        if self._file is not None:
            return self._file
        try:
            with self._storage.guard_call():
                return super()._get_file()
        except BaseException:
            self.close()
            raise

    file = property(_get_file, S3File._set_file)
    _file: IO[bytes] | None


class GuardedS3Storage(S3Storage):
    def __init__(self, **options: Any) -> None:
        transfer_config = TransferConfig(num_download_attempts=2)
        super().__init__(client_config=CLIENT_CONFIG, transfer_config=transfer_config, **options)
        self._large_upload_storage = S3Storage(client_config=LARGE_UPLOAD_CONFIG, **options)
        self._circuit_breaker = CircuitBreaker()

    @contextmanager
    def guard_call(self) -> Iterator[None]:
        with acquire_storage_slot(), self._circuit_breaker.guard_call(), _translate_errors():
            yield

    def _open(self, name: str, mode: str = "rb") -> GuardedS3File:
        with self.guard_call():
            try:
                return GuardedS3File(self._normalize_name(clean_name(name)), mode, self)
            except ClientError as error:
                if error.response["ResponseMetadata"]["HTTPStatusCode"] == 404:
                    raise FileNotFoundError(f"File does not exist: {name}") from error
                raise

    def _save(self, name: str, content: File[Any]) -> str:
        with self.guard_call():
            save = self._large_upload_storage._save if _may_be_large(content) else super()._save
            return str(save(name, content))

    def overwrite(self, name: str, content: File[Any]) -> None:
        """Replace the object `name` atomically. `save` would choose another name."""
        self._save(name, content)

    def delete(self, name: str) -> None:
        with self.guard_call():
            super().delete(name)

    def exists(self, name: str) -> bool:
        with self.guard_call():
            return bool(super().exists(name))

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with self.guard_call():
            return super().listdir(name)

    def size(self, name: str) -> int:
        with self.guard_call():
            return int(super().size(name))

    def get_modified_time(self, name: str) -> Any:
        with self.guard_call():
            return super().get_modified_time(name)
