"""Fixtures for Chromium and a live site."""

import shutil

import pytest
from django.conf import settings
from django.db import connections
from django.test import Client

from common.jobs import Queue
from tests.support.processes import database_under_test, running, running_site

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]


@pytest.fixture
def live_site(transactional_db):
    """The URL of a real web server, scheduler and worker, on the test's own database and media."""
    database = {"DATABASE_URL": database_under_test()}
    # One worker for all queues costs about half as much to start as `manage.py start`, which has its own tests.
    with (
        running("worker", *Queue, "--once", **database),
        running("scheduler", **database),
        running_site(command="serve", **database) as site,
    ):
        yield site.url


@pytest.fixture
def browser(monkeypatch):
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed.")
    from playwright.sync_api import expect, sync_playwright

    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps an event loop in this thread
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)
        connections.close_all()  # Django gives the event loop connections of its own


@pytest.fixture
def open_page(transactional_db, browser, live_site):
    """`open_page(user)` is a signed-in tab on the live site. A script error or a CSP refusal fails the test."""
    faults = []

    def open_page(user=None, **options):
        context = browser.new_context(base_url=live_site, **{"viewport": {"width": 1280, "height": 900}} | options)
        context.set_default_timeout(60_000)
        if user:
            client = Client()
            client.force_login(user)
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_site}])
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults
