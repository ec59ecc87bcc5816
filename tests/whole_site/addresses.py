"""Every address that the site has, and every page that its links lead to."""

import re
from collections import Counter, deque
from itertools import product
from urllib.parse import urljoin, urlsplit

from django.urls import Resolver404, URLResolver, get_resolver, resolve
from lxml import html

PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern).lstrip("^").rstrip("$")
        yield from routes(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


def addresses(values):
    """Each route with each of the values given for its parameters. Any other parameter is 1."""
    for route in routes():
        names = [first or second for first, second in PARAMETER.findall(route)]
        template = PARAMETER.sub("{}", route)
        if not re.search(r"[(\[?]", template):  # the rest are redirects from another blog's addresses
            yield from (template.format(*chosen) for chosen in product(*(values.get(name, [1]) for name in names)))


def crawl(client, start, per_route=4):
    """Follow links, sources and htmx loads, trying each route a few times. Gives (address, response) pairs."""
    waiting, seen, visits = deque(start), set(start), Counter()
    while waiting:
        response = client.get(address := waiting.popleft(), follow=True)
        yield address, response
        if not (response.get("Content-Type", "").startswith("text/html") and response.content.strip()):
            continue
        for link in html.fromstring(response.content).xpath("//a/@href | //@hx-get | //link/@href | //@src"):
            target = urlsplit(urljoin(response.request["PATH_INFO"], link.removeprefix("http://testserver")))
            following = target._replace(fragment="").geturl()
            if target.scheme or following in seen or target.path.startswith(("/static/", "/language/")):
                continue
            seen.add(following)
            visits[route := route_of(target.path)] += 1
            if visits[route] <= per_route:
                waiting.append(following)


def route_of(path):
    try:
        return resolve(path).route
    except Resolver404:
        return path
