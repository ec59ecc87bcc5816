"""Every address, by every method, as every role."""

import re

from django.apps import apps
from django.test import Client

from tests.whole_site.addresses import addresses
from tests.whole_site.marks import ANSWER, UNPUBLISHED, numbered_from_one

ADMINS = {"admin"}
ANALYSTS = ADMINS | {"analyst"}
EDITORS = ADMINS | {"editor"}
OWNERS = EDITORS | {"author"}  # of posts 1 (private) and 2 (public)
AUTHORS = OWNERS | {"other_author"}
MEMBERS = AUTHORS | ANALYSTS | {"reader"}
ANYONE = MEMBERS | {"stranger"}

# The first match says who may read and who may write. An address that matches none fails the test.
RULES = [
    (r"/studio/site/|/api/v1/(site|people|jobs|imports|exports)/", ADMINS, ADMINS),
    (r"/studio/surveys/|/api/v1/surveys/", ANALYSTS, ANALYSTS),
    (r"/(studio|api/v1)/(ontology|tagging)/", EDITORS, EDITORS),
    (r"/api/v1/posts/2/(video/)?$", ANYONE, OWNERS),
    (r"/(studio|api/v1)/posts/\d|/api/v1/viewer-tags/|/api/v1/comments/\d+/reports/", OWNERS, OWNERS),
    (r"/(api/v1/)?comments/(on/)?1/|/(posts|pages)/(private|draft|binned|scheduled)/", OWNERS, OWNERS),
    (r"/media/([0-9a-f]{32}/|captions/1/|videos/)", OWNERS, set()),
    (r"/studio/posts/|/api/v1/(preview|uploads|suggestions|posts/bulk|comments/moderate)/", AUTHORS, AUTHORS),
    (r"/api/v1/posts/$", ANYONE, AUTHORS),
    (r"/api/v1/concepts/", ANYONE, EDITORS),
    (r"/studio/($|account/|sparql/)|/api/v1/(me|tokens|sparql)/", MEMBERS, MEMBERS),
    (r"/api/v1/comments/$", ANYONE, MEMBERS),
    (r"/comments/on/2/|/surveys/|/api/v1/survey-forms/|/accounts/", ANYONE, ANYONE),
    (r"/(api/v1/)?comments/2/", OWNERS, OWNERS),
    (r"/setup/|/metrics", set(), set()),
    (
        r"/($|posts|pages|tags|authors?|videos|archive|feed|sitemap|robots|language|search|media/captions/2/)",
        ANYONE,
        ANYONE,
    ),
    (r"/(healthz|readyz)|/api/v1/(search|schema|docs)/", ANYONE, ANYONE),
]
SEARCHES = [
    f"{path}?{name}={words}"
    for words in (UNPUBLISHED[:5], "rice")
    for path, name in [
        ("/search/", "q"),
        ("/api/v1/search/", "q"),
        ("/api/v1/concepts/", "q"),
        ("/tags/", "q"),
        ("/studio/posts/tag-completions/", "q"),
    ]
] + ["/api/v1/posts/?status=any", "/api/v1/comments/?queue=pending", "/api/v1/sparql/?query=SELECT * { ?s ?p ?o }"]


def all_addresses(site):
    values = {
        **dict.fromkeys(["pk", "id", "post_id"], (1, 2)),
        "slug": ["public", "private", "draft", "binned", "scheduled", "rice", "author", f"{UNPUBLISHED}-plans"],
        "token": [site.hidden.token, site.private.video.token],
        "quality": [site.private.video.renditions[0]["quality"]],
        "code": [site.survey.code],
        "language": ["en"],
        "year": [site.public.published_at.year],
        "month": [site.public.published_at.month],
    }
    return [address for address in [*addresses(values), *SEARCHES] if "logout" not in address]


def rule_for(address):
    matches = [(readers, writers) for pattern, readers, writers in RULES if re.match(pattern, address.split("?")[0])]
    assert matches, f"No rule says who may use {address}"
    return matches[0]


def is_refusal(response):
    return response.status_code in (401, 403, 404, 405) or response.get("Location", "").startswith("/accounts/login/")


def body_of(response):
    return (b"".join(response.streaming_content) if response.streaming else response.content).decode("latin-1").lower()


def stored_rows():
    ours = [model for model in apps.get_models() if model._meta.app_label != "sessions"]
    return {
        model: repr(list(model._base_manager.order_by("pk").values_list())) for model in ours if model._meta.managed
    }


@numbered_from_one
def test_each_role_reaches_what_it_should_and_nothing_else(whole_site, client_for, request, settings):
    settings.API_REQUESTS_PER_MINUTE = 10**6
    everything, faults, opened = all_addresses(whole_site), [], set()
    for role in sorted(ANYONE):
        client = Client() if role == "stranger" else client_for(request.getfixturevalue(role))
        secrets = [UNPUBLISHED] * (role not in OWNERS) + [ANSWER] * (role not in ANALYSTS)
        secrets += [f"{other}@example.org" for other in MEMBERS if other not in role and role != "admin"]
        before = stored_rows()
        for address in everything:
            for method in ("post", "put", "patch", "delete") * (role not in rule_for(address)[1]):
                if not is_refusal(getattr(client, method)(address, {}, content_type="application/json")):
                    faults.append(f"{role} can {method} {address}")
        assert stored_rows() == before, role
        for address in everything:
            response, may_read = client.get(address), role in rule_for(address)[0]
            if not may_read and not is_refusal(response):
                faults.append(f"{role} can read {address}")
            # A page may repeat its own address, in the language link.
            body = (
                body_of(response).replace(f"{UNPUBLISHED}-plans", "") if UNPUBLISHED in address else body_of(response)
            )
            faults += [f"{role} sees {secret} at {address}" for secret in secrets if secret in body]
            if response.status_code == 200:
                opened.add((role, address))
    assert not faults, "\n".join(faults)

    # The refusals above mean something only if the addresses are real.
    for address in [
        whole_site.hidden.get_absolute_url().replace("hidden.webp", "1"),
        "/posts/private/",
        "/media/captions/1/en.vtt",
        "/studio/posts/1/viewers/",
    ]:
        assert ("author", address) in opened
    assert {("analyst", "/studio/surveys/1/cuts/1/"), ("admin", "/studio/site/export/1/download/")} <= opened
    assert {("editor", "/studio/ontology/files/1/"), ("editor", "/studio/tagging/runs/1/")} <= opened
