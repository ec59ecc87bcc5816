import os
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest
from django.conf import settings
from django.core.cache import caches
from django.test import Client
from hypothesis import settings as hypothesis
from rest_framework.test import APIClient

from common.models import User
from posts.models import Post
from posts.saving import save_post
from tagging.assignments import TagChoices
from tests.limits.cap import capped

pytest_plugins = ["tests.support.browser", "tests.support.scheduling"]

hypothesis.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.load_profile("seeded")

PASSWORD = "a long test passphrase"


@pytest.fixture(autouse=True)
def clean_slate():
    yield
    for cache in caches.all():
        cache.clear()
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)


@pytest.fixture(autouse=True)
def cap_on_tests_of_limits(request):
    with capped() if "limit" in request.node.nodeid else nullcontext():
        yield


@pytest.fixture(scope="session")
def test_data():
    if not (folder := os.environ.get("TAGVINE_TEST_DATA")):
        pytest.skip("TAGVINE_TEST_DATA does not name the folder of public data sets.")
    return Path(folder)


def account(username, role):
    @pytest.fixture(name=username)
    def fixture(db):
        user = User(username=username, role=role, email=f"{username}@example.org")
        user.set_password(PASSWORD)
        user.save()
        return user

    return fixture


reader = account("reader", "reader")
author = account("author", "author")
other_author = account("other_author", "author")
editor = account("editor", "editor")
analyst = account("analyst", "analyst")
admin = account("admin", "admin")


def signed_in(client, user):
    if user:
        client.force_login(user)
    return client


@pytest.fixture
def client_for(db):
    """`client_for(user)` asks for pages; `client_for(None)` is a stranger."""
    return lambda user=None: signed_in(Client(), user)


@pytest.fixture
def api_for(db):
    return lambda user=None: signed_in(APIClient(), user)


@pytest.fixture
def make_post(author):
    def make_post(title="A post", text="Some text.", tags=(), status="published", author=author, **fields):
        post = Post(title=title, text=text, status=status, author=author, **fields)
        return save_post(post, author, TagChoices(add=list(tags)))

    return make_post
