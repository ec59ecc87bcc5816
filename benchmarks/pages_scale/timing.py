"""Asking a running site for every row of the table, as several people and between writes."""

import json
import re
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

from django.conf import settings
from django.db import connection
from django.test import Client

from benchmarks.pages_scale.api_rows import API, ApiList, api_lists
from benchmarks.pages_scale.page_rows import PAGES, SEARCHES, pages_left_out
from benchmarks.pages_scale.subjects import word
from benchmarks.pages_site import Server, cpu_seconds, get
from blogsite.accounts.own_account import make_token
from common.models import User
from ontology_admin.models import Concept
from posts.models import Post
from surveys.models import Survey

PAGE_MS, SEARCH_MS = 50, 150
REQUESTS_PER_WRITE = 5

Headers = dict[str, str]


@dataclass
class Row:
    name: str
    aim: int
    requests: Iterator[tuple[str, Headers]]


class Visitors:
    def __init__(self, server: Server) -> None:
        self.server, self.connection = server, server.connect()
        User.objects.filter(username="author0").update(is_active=True)  # an imported author cannot sign in
        people = [User.objects.get(username=name) for name in ("benchmark", "author0", "reader0")]
        self.tokens = [{"Authorization": f"Bearer {make_token(person)[1]}"} for person in people]
        self.sessions = [_session(person) for person in people]

    def status(self, method: str, path: str, headers: Headers, body: Any = None) -> int:
        self.connection.request(method, path, body and json.dumps(body), headers | {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        response.read()
        return response.status

    def write(self) -> None:
        """Change the ontology, a post, the comments and a survey, so that nothing kept from earlier requests holds."""
        post, survey = Post.objects.get(slug="post-1"), Survey.objects.earliest("pk")
        text = f"{word()} {time.time_ns()}"
        for method, path, body in (
            ("PATCH", f"concepts/{Concept.objects.get(uri='urn:bench:9999').pk}/", {"name": text}),
            ("PATCH", f"posts/{post.pk}/", {"title": text, "version": post.version}),
            ("POST", "comments/", {"post": post.pk, "text": text}),
            ("POST", f"surveys/{survey.pk}/respondents/", {"answers": {survey.questions.all()[0].key: "spa"}}),
        ):
            if (status := self.status(method, API + path, self.tokens[0], body)) >= 300:
                raise RuntimeError(f"{method} {path} answered {status}.")

    def of_page(self, path: Callable[[], str]) -> Iterator[tuple[str, Headers]]:
        return ((path(), headers) for headers in cycle([{}, {"Accept-Language": "th"}, *self.sessions]))

    def of_list(self, listed: ApiList, path: Callable[[], str]) -> Iterator[tuple[str, Headers]]:
        """Everyone who may read it asks in turn, for the first page and for a deep one."""
        allowed = [each for each in [*self.tokens, {}] if self.status("GET", path(), each) not in (401, 403)]
        for headers in cycle(allowed):
            yield path(), headers
            yield listed.deep(path(), lambda at: json.loads(get(self.connection, at, **headers))), headers  # noqa: B023

    def rows(self) -> Iterator[Row]:
        if missing := pages_left_out():
            raise RuntimeError(f"No row asks for {missing}.")
        for aim, paths in ((PAGE_MS, PAGES), (SEARCH_MS, SEARCHES)):
            yield from (Row(name, aim, self.of_page(path)) for name, path in paths.items())
        for listed in api_lists():
            for name, path in listed.rows():
                is_search = listed.path == "search/" or name.endswith("?q")
                yield Row(name, SEARCH_MS if is_search else PAGE_MS, self.of_list(listed, path))

    def measure(self, row: Row, requests: int) -> tuple[float, float, str]:
        """The 95th percentile in milliseconds, by the clock and in processor time, and the slowest address."""
        samples = []
        for number, (path, headers) in enumerate(islice(row.requests, requests + 2)):
            if number % REQUESTS_PER_WRITE == 2:
                self.write()
            pids = self.server.pids + _database_pids()
            started, used = time.perf_counter(), cpu_seconds(pids)
            get(self.connection, path, **headers)
            samples.append((time.perf_counter() - started, cpu_seconds(pids) - used, path))
        del samples[:2]  # they load code
        clock, processor, _paths = zip(*samples, strict=True)
        return _p95(clock), _p95(processor), max(samples)[2]


def _p95(seconds: tuple[float, ...]) -> float:
    return 1000 * statistics.quantiles(seconds, n=20, method="inclusive")[-1]


def _session(person: User) -> Headers:
    client = Client()
    client.force_login(person)
    return {"Cookie": f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}"}


def _database_pids() -> list[int]:
    """The site's backends, if PostgreSQL runs on this machine."""
    if connection.vendor == "sqlite":
        return []
    with connection.cursor() as cursor:
        others = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()"
        cursor.execute(f"{others} AND backend_type = 'client backend'")
        pids = [pid for (pid,) in cursor.fetchall()]
    with suppress(OSError):
        cpu_seconds(pids)
        return pids
    return []


def report(server: Server, requests: int, only: str) -> int:
    """Print the table, and return how many rows missed their aim."""
    visitors, missed = Visitors(server), 0
    print("| Request | p95, ms | p95 of processor time, ms | Missed |\n|---|---|---|---|")
    for row in visitors.rows():
        if re.search(only, row.name):
            clock, processor, slowest = visitors.measure(row, requests)
            missed += clock > row.aim
            print(f"| {row.name} | {clock:.0f} | {processor:.0f} | {slowest * (clock > row.aim)} |", flush=True)
    return missed
