"""A stand-in for S3 on this machine."""

import secrets

import pytest


@pytest.fixture(scope="session")
def s3_endpoint():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def s3_storage(s3_endpoint, settings, monkeypatch):
    """Makes a new bucket the default storage. Gives the variables that point another process at it."""
    from django.core.files.storage import default_storage

    credentials = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_DEFAULT_REGION": "us-east-1"}
    for name, value in (credentials | {"AWS_EC2_METADATA_DISABLED": "true", "NO_PROXY": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    options = {"bucket_name": secrets.token_hex(8), "endpoint_url": s3_endpoint, "file_overwrite": False}
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": "blogsite.s3.GuardedS3Storage", "OPTIONS": options}}
    default_storage.bucket.create()
    return {"TAGVINE_S3_BUCKET": options["bucket_name"], "TAGVINE_S3_ENDPOINT": s3_endpoint}
