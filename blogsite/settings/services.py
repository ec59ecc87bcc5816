"""The database, cache, queue, file storage and e-mail: embedded by default, shared when configured."""

import ssl
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from blogsite.settings import environment
from blogsite.settings.environment import DATA_DIR


def _database() -> dict[str, Any]:
    database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "tagvine.sqlite3"}
    if url := environment.text("DATABASE_URL"):
        try:
            database = dict(dj_database_url.parse(url))
        except ValueError:
            database = {"ENGINE": ""}
    if database["ENGINE"] == "django.db.backends.sqlite3":
        # IMMEDIATE makes a writer wait its turn, where a deferred transaction would fail with "database is locked".
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA mmap_size=268435456; PRAGMA journal_size_limit=67108864"
        options = {"transaction_mode": "IMMEDIATE", "timeout": 20, "init_command": pragmas}
        return database | {"OPTIONS": options, "CONN_MAX_AGE": None}
    if database["ENGINE"] == "django.db.backends.postgresql":
        # With the system's defaults, a connection to a host that has gone stays open for two hours.
        keepalive = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3}
        options = {"connect_timeout": 5} | keepalive | database.get("OPTIONS", {})
        return database | {"OPTIONS": options, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
    raise ImproperlyConfigured("DATABASE_URL must look like postgres://user:password@host:5432/name.")


def _build_redis_url() -> str:
    """Return REDIS_URL with explicit TLS verification, as Celery's default is to accept any certificate."""
    if (url := environment.address("REDIS_URL", "redis", "rediss")) is None:
        return ""
    query = dict(parse_qsl(url.query))
    if url.scheme == "redis":
        if any(name.startswith("ssl_") for name in query):
            raise ImproperlyConfigured("REDIS_URL has ssl_ options, so it must begin with rediss://.")
        return url.geturl()
    requires_certificate = query.get("ssl_cert_reqs", "required").lower() in ("required", "cert_required")
    if not requires_certificate or query.get("ssl_check_hostname", "true").lower() not in ("true", "yes", "1"):
        raise ImproperlyConfigured(
            "REDIS_URL cannot turn off certificate verification. Name a private CA with ?ssl_ca_certs=/path/ca.pem."
        )
    if ca_path := query.get("ssl_ca_certs"):
        try:
            ssl.create_default_context(cafile=ca_path)
        except OSError as error:
            raise ImproperlyConfigured(f"REDIS_URL: cannot load ssl_ca_certs={ca_path} ({error.strerror}).") from error
    return url._replace(query=urlencode(query | {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"})).geturl()


DATABASES = {"default": _database()}

REDIS_URL = _build_redis_url()
# For calls that a request waits for. The connect timeout also covers the whole TLS handshake.
REDIS_TIMEOUTS = {"socket_connect_timeout": 1 if REDIS_URL.startswith("rediss") else 0.3, "socket_timeout": 0.5}
CACHES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 20_000}}
}
if REDIS_URL:
    CACHES["local"] = CACHES["default"]
    CACHES["default"] = {
        "BACKEND": "blogsite.cache.ForgivingRedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": REDIS_TIMEOUTS,
    }

MEDIA_ROOT = DATA_DIR / "media"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "blogsite.staticfiles.HashedStaticFiles"},
}
S3_BUCKET = environment.text("TAGVINE_S3_BUCKET")
if S3_BUCKET:
    _endpoint = environment.address("TAGVINE_S3_ENDPOINT", "https", "http")
    STORAGES["default"] = {
        "BACKEND": "blogsite.s3.GuardedS3Storage",
        "OPTIONS": {
            "bucket_name": S3_BUCKET,
            "endpoint_url": _endpoint.geturl() if _endpoint else None,
            "file_overwrite": False,  # as on disk
            "max_memory_size": 8 * 2**20,
        },
    }

DEFAULT_FROM_EMAIL = environment.text("TAGVINE_EMAIL_FROM", "tagvine@localhost")
MAILERS: dict[str, dict[str, Any]] = {"default": {"BACKEND": "django.core.mail.backends.dummy.EmailBackend"}}
SENDS_EMAIL = False
if _mail := environment.address("TAGVINE_EMAIL_URL", "smtp+tls", "smtps", "smtp"):
    SENDS_EMAIL = True
    MAILERS["default"] = {"BACKEND": "blogsite.mail.QueueingEmailBackend"}
    MAILERS["smtp"] = {
        "BACKEND": "django.core.mail.backends.smtp.EmailBackend",
        "OPTIONS": {
            "host": _mail.hostname,
            "port": _mail.port,  # None selects 587, 465 or 25, by the scheme
            "username": unquote(_mail.username or ""),
            "password": unquote(_mail.password or ""),
            "use_tls": _mail.scheme == "smtp+tls",
            "use_ssl": _mail.scheme == "smtps",
            "timeout": 10,
        },
    }
