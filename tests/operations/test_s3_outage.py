import random
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest
from botocore.config import Config
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from blogsite import bulkhead, s3
from common.outages import CircuitBreaker, ServiceUnavailableError
from posts.uploads.storing import store_attachment
from tests.operations.proxy import Proxy
from tests.support.processes import database_under_test, running_site, wait_for


@pytest.fixture
def proxy(s3_storage, s3_endpoint):
    with Proxy(urlsplit(s3_endpoint).port) as proxy:
        proxy.url = f"http://127.0.0.1:{proxy.port}"
        yield proxy


def build_storage(proxy, monkeypatch, read_timeout):
    config = Config(read_timeout=read_timeout, retries={"total_max_attempts": 1})
    monkeypatch.setattr(s3, "CLIENT_CONFIG", s3.CLIENT_CONFIG.merge(config))
    return s3.GuardedS3Storage(bucket_name=default_storage.bucket_name, endpoint_url=proxy.url, file_overwrite=False)


def test_pages_are_served_while_s3_is_silent_and_files_return_with_it(
    transactional_db, s3_storage, proxy, make_post, author
):
    content = random.Random(1).randbytes(2**21)
    path = store_attachment(ContentFile(content), "file.mp4", author).get_absolute_url()
    make_post("Rice", f"[file]({path})")
    variables = s3_storage | {"TAGVINE_S3_ENDPOINT": proxy.url, "DATABASE_URL": database_under_test()}
    with (
        running_site(command="serve", **variables) as site,
        httpx.Client(base_url=site.url, trust_env=False, timeout=60) as client,
        ThreadPoolExecutor(30) as executor,
    ):
        assert "Rice" in client.get("/").text
        assert client.get(path).content == content
        proxy.is_silent = True
        downloads = [executor.submit(client.get, path) for _ in range(30)]
        wait_for(lambda: proxy.discarded_count >= 8)
        assert "Rice" in client.get("/search/?q=rice").text
        assert not any(download.done() for download in downloads)
        responses = [download.result() for download in downloads]
        assert {(response.status_code, "storage is unavailable" in response.text) for response in responses} == {
            (503, True)
        }
        proxy.is_silent = False
        assert client.get(path).content == content

        proxy.response_budget = len(content) // 2
        with pytest.raises(httpx.RemoteProtocolError):  # and not a truncated file with status 200
            client.get(path)


def test_every_operation_times_out_with_one_kind_of_error(proxy, monkeypatch):
    default_storage.save("file", ContentFile(b"Content"))
    file = (storage := build_storage(proxy, monkeypatch, read_timeout=1)).open("file")
    proxy.is_silent = True
    operations = [file.read, lambda: storage.save("new", ContentFile(b"New")), lambda: storage.delete("file")]
    for operation in [*operations, lambda: storage.open("file"), lambda: storage.listdir("")]:
        with pytest.raises(ServiceUnavailableError, match="S3 storage failed"):
            operation()
    proxy.is_silent = False
    assert file.read() == b"Content"
    with pytest.raises(FileNotFoundError):
        storage.open("missing")


def test_a_transfer_may_take_longer_than_the_timeout(proxy, monkeypatch):
    storage, content = build_storage(proxy, monkeypatch, read_timeout=1.5), random.Random(2).randbytes(2**21)
    proxy.block_delay = 0.06  # at least 32 blocks in each direction
    with storage.open(storage.save("file", ContentFile(content))) as file:
        assert file.read() == content


def test_an_open_circuit_admits_one_call_at_a_time_until_one_succeeds():
    breaker = CircuitBreaker()
    with pytest.raises(ServiceUnavailableError), breaker.guard_call():
        raise ServiceUnavailableError("Timed out.")
    with breaker.guard_call(), pytest.raises(ServiceUnavailableError, match="Timed out"), breaker.guard_call():
        pytest.fail("A second call ran beside the probe.")
    with breaker.guard_call(), breaker.guard_call():
        pass


def test_only_some_page_threads_can_wait_for_the_storage():
    is_released, holders = threading.Event(), []

    def hold_slot():
        with bulkhead.acquire_storage_slot():
            holders.append(threading.get_ident())
            is_released.wait(60)

    with ThreadPoolExecutor(8) as executor:
        calls = [executor.submit(bulkhead.call_with_storage_limit, hold_slot) for _ in range(8)]
        wait_for(lambda: sum(call.done() for call in calls) == 8 - bulkhead.MAX_STORAGE_CALLS)
        is_released.set()
    assert len(holders) == bulkhead.MAX_STORAGE_CALLS
    assert {type(call.exception()) for call in calls} == {ServiceUnavailableError, type(None)}
