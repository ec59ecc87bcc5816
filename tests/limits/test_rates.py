"""Each rate, at its real figure. The clock stands still, so a slow machine cannot slip into the next window."""

from types import SimpleNamespace

import pytest

from comments.models import Comment
from tests.conftest import PASSWORD


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=1_800_000_000.0)
    monkeypatch.setattr("time.time", lambda: clock.now)
    return clock


def assert_rate(send, limit):
    statuses = [send(number).status_code for number in range(limit + 20)]
    assert max(statuses[:limit]) < 400
    assert set(statuses[limit:]) == {429}


@pytest.mark.parametrize(("login", "limit"), [("author", 5), ("guess{}", 10)], ids=["account", "address"])
def test_failed_sign_ins_are_limited(client, author, login, limit):
    pages = [client.post("/accounts/login/", {"login": login.format(n), "password": "wrong"}) for n in range(25)]
    assert ["Too many failed" in page.text for page in pages] == [False] * limit + [True] * (25 - limit)


def test_sign_ins_are_limited(client_for, author):
    assert_rate(lambda n: client_for(None).post("/accounts/login/", {"login": "author", "password": PASSWORD}), 30)


def test_sign_ups_are_limited(client_for, admin):
    passwords = {"password1": PASSWORD, "password2": PASSWORD}
    assert_rate(lambda n: client_for(None).post("/accounts/signup/", {"username": f"new{n}", **passwords}), 20)


def test_password_resets_are_limited(client, db, settings):
    settings.SENDS_EMAIL = True
    assert_rate(lambda n: client.post("/accounts/password/reset/", {"email": f"{n}@example.org"}), 20)


def test_api_requests_are_limited(api_for, reader):
    (api := api_for(None)).force_authenticate(reader)
    assert_rate(lambda n: api.get("/api/v1/me/"), 1200)


def test_sparql_queries_are_limited(api_for, reader):
    api = api_for(reader)
    assert_rate(lambda n: api.get("/api/v1/sparql/", {"query": "ASK {}"}), 120)


def test_panel_refreshes_are_limited(client_for, author, monkeypatch):
    monkeypatch.setattr("tagging.panel.views.REFRESHES_PER_MINUTE", 6)
    client = client_for(author)
    assert_rate(lambda n: client.post("/studio/posts/tag-panel/", {"title": "Rice"}), 6)


def test_comments_in_an_hour_are_limited(api_for, reader, make_post, clock):
    def send(number):
        clock.now += 20
        return api.post("/api/v1/comments/", {"post": post.pk, "text": f"Thought {number}"})

    api, post = api_for(reader), make_post()
    assert_rate(send, 60)


def test_reports_are_limited(api_for, reader, make_post):
    api, comment = api_for(reader), Comment.objects.create(post=make_post(), text="Hello", status="approved")
    assert_rate(lambda n: api.post(f"/api/v1/comments/{comment.pk}/report/", {}), 30)


def test_survey_answers_are_limited(client, survey, ask):
    answers = {ask("Why", "word").key: "birds"}
    assert_rate(lambda n: client.post(survey.form_path, answers), 100)


def test_password_resets_for_one_address_are_limited(client, reader, settings):
    settings.SENDS_EMAIL = True
    assert_rate(lambda n: client.post("/accounts/password/reset/", {"email": reader.email}), 5)
