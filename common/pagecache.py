"""Whole pages for readers who are not signed in, kept in each web process until the database is next written to."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import GZipMiddleware, re_accepts_gzip
from django.utils.cache import get_conditional_response
from django.utils.translation import get_language_from_request

from common.pageversion import current_version

COMPRESSED_TYPES = ("text/html", "application/json", "application/atom+xml", "application/xml")
BYTES_BESIDE_A_PAGE = 3000  # its headers and bookkeeping


class Page(NamedTuple):
    headers: Any
    content: bytes
    size: int


class PageStore:
    """The most recently read pages of one version of the database, up to a total size."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.size = 0
        self._version: Hashable = None
        self._pages: OrderedDict[Hashable, Page] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, version: Hashable, key: Hashable) -> Page | None:
        with self._lock:
            if version != self._version:
                self._pages.clear()
                self._version, self.size = version, 0
            if page := self._pages.get(key):
                self._pages.move_to_end(key)
            return page

    def put(self, version: Hashable, key: Hashable, page: Page) -> None:
        with self._lock:
            if version == self._version and key not in self._pages and page.size <= self.max_bytes // 4:
                self._pages[key] = page
                self.size += page.size
                while self.size > self.max_bytes:
                    self.size -= self._pages.popitem(last=False)[1].size


def cache_for_strangers(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Mark a view whose answer to a stranger depends only on the address, the language and the database."""

    @wraps(view)
    def marked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        response = view(request, *args, **kwargs)
        is_shared = _is_stranger(request)
        # Browsers and proxies may keep the page, but must ask each time whether it has changed.
        response.headers["Cache-Control"] = "no-cache" if is_shared else "private, no-cache"
        request.META["tagvine.is_shared"] = is_shared
        return response

    return marked


def _is_stranger(request: HttpRequest) -> bool:
    cookies = request.COOKIES
    is_known = settings.SESSION_COOKIE_NAME in cookies or CookieStorage.cookie_name in cookies
    return not is_known and "HTTP_AUTHORIZATION" not in request.META


def _key(request: HttpRequest) -> tuple[Any, ...]:
    meta = request.META
    address = request.scheme, meta.get("HTTP_HOST"), request.path, meta.get("QUERY_STRING", "")
    takes_gzip = bool(re_accepts_gzip.search(meta.get("HTTP_ACCEPT_ENCODING", "")))
    # A concept's address answers in Turtle or JSON-LD when asked to.
    return *address, get_language_from_request(request), takes_gzip, meta.get("HTTP_ACCEPT", "")


class PageCacheMiddleware:
    """It stands first, so that a stored page has every header and costs nothing more."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self.store = PageStore(settings.PAGE_CACHE_BYTES)

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        is_candidate = request.method == "GET" and not request.path.startswith(settings.PAGE_CACHE_SKIPS)
        if not (self.store.max_bytes and is_candidate and _is_stranger(request) and (version := current_version())):
            return self.get_response(request)
        key = _key(request)
        if page := self.store.get(version, key):
            return _replay(request, page)
        # The version was read first, so a write during rendering leaves this page under a version that has passed.
        response = self.get_response(request)
        if request.META.get("tagvine.is_shared") and response.status_code == 200 and not response.cookies:
            size = len(response.content) + len(str(key)) + BYTES_BESIDE_A_PAGE
            self.store.put(version, key, Page(dict(response.headers), response.content, size))
        return response


def _replay(request: HttpRequest, page: Page) -> HttpResponseBase:
    response = HttpResponse(page.content, headers=page.headers)
    if "HTTP_IF_NONE_MATCH" in request.META:
        return get_conditional_response(request, etag=response.get("ETag"), response=response) or response
    return response


class CompressionMiddleware(GZipMiddleware):
    """Compresses pages and API answers. Files are left alone, as their byte ranges must stay true."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.streaming or not response.get("Content-Type", "").startswith(COMPRESSED_TYPES):
            return response
        return super().process_response(request, response)
