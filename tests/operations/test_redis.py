from unittest.mock import Mock

import pytest
import redis
from django.core.exceptions import ImproperlyConfigured
from kombu import Connection

from benchmarks.operations.servers import Redis
from blogsite import celery
from blogsite.cache import ForgivingRedisCache
from blogsite.settings.services import _build_redis_url
from common.jobs import dispatch
from common.models import Job
from tests.operations.certificates import create_loopback_certificate
from tests.operations.proxy import Proxy

pytestmark = pytest.mark.skipif(not Redis.program, reason="Redis is not installed.")


class TLSRedis(Redis):
    def __init__(self, directory):
        super().__init__()
        self.certificate, self.key = create_loopback_certificate(directory)

    def command(self):
        tls_options = ["--tls-port", str(self.port), "--tls-cert-file", self.certificate, "--tls-key-file", self.key]
        return [*super().command(), "--port", "0", *tls_options, "--tls-auth-clients", "no"]


def ping_as_broker(url):
    with Connection(url, transport_options={"max_retries": 0}) as connection:
        return connection.channel().client.ping()


def ping_as_cache(url):
    return ForgivingRedisCache(url, {})._cache.get_client().ping()


@pytest.mark.parametrize("ping", [ping_as_broker, ping_as_cache])
def test_the_certificate_and_host_name_are_verified(ping, tmp_path, monkeypatch):
    def build_url(host, query):
        monkeypatch.setenv("REDIS_URL", f"rediss://{host}:{server.port}/0?{query}")
        return _build_redis_url()

    with TLSRedis(tmp_path) as server:
        private_ca = f"ssl_ca_certs={server.certificate}"
        assert ping(build_url("127.0.0.1", private_ca))
        assert ping(build_url("127.0.0.1", f"{private_ca}&ssl_cert_reqs=CERT_REQUIRED"))
        with pytest.raises(redis.ConnectionError, match="self-signed"):
            ping(build_url("127.0.0.1", ""))
        with pytest.raises(redis.ConnectionError, match="mismatch"):
            ping(build_url("localhost", private_ca))


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("rediss://127.0.0.1?ssl_cert_reqs=none", "cannot turn off"),
        ("rediss://127.0.0.1?ssl_check_hostname=false", "cannot turn off"),
        ("rediss://127.0.0.1?ssl_ca_certs=/missing.pem", "cannot load"),
        ("redis://127.0.0.1?ssl_ca_certs=/ca.pem", "rediss://"),
        ("redis://user:123/456@127.0.0.1", "percent-encoded"),
    ],
)
def test_an_unsafe_url_stops_the_start(url, message, monkeypatch):
    monkeypatch.setenv("REDIS_URL", url)
    with pytest.raises(ImproperlyConfigured, match=message):
        _build_redis_url()


@pytest.mark.parametrize("scheme", ["redis", "rediss"])
def test_a_silent_server_costs_the_cache_and_the_broker_one_timeout_each(scheme, settings, monkeypatch):
    settings.CACHES = settings.CACHES | {"local": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
    monkeypatch.setattr(ForgivingRedisCache, "down_until", 0)
    monkeypatch.setattr("blogsite.cache.RETRY_SECONDS", 600)
    monkeypatch.setattr(celery, "RETRY_SECONDS", 600)
    monkeypatch.setattr(celery, "_publishing_resumes_at", 0)
    with Redis() as server, Proxy(server.port) as proxy:
        proxy.is_silent = True
        monkeypatch.setenv("REDIS_URL", f"{scheme}://127.0.0.1:{proxy.port}/0")
        url = _build_redis_url()
        monkeypatch.setattr(celery.app, "connection_for_write", lambda **options: Connection(url, **options))
        monkeypatch.setattr(celery, "_publishers", Mock(return_value=celery._publishers.__wrapped__()))
        cache = ForgivingRedisCache(url, {"OPTIONS": settings.REDIS_TIMEOUTS})
        cache.set_many({"count": 1})
        assert not dispatch.send(Job(pk=1, queue="quick"))
        discarded_count = proxy.discarded_count
        assert (cache.incr("count"), cache.get_many(["count"])) == (2, {"count": 2})
        cache.clear()
        assert not dispatch.send(Job(pk=2, queue="quick"))
        assert proxy.discarded_count == discarded_count >= 2
