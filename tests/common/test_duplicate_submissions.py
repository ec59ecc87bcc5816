"""A form that is sent twice takes effect once."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from django.test import Client
from django.utils import timezone

from common.models.submission import Submission
from common.submissions import RETENTION, VIEW_TIMEOUT, delete_expired_submissions
from posts.models import Post
from surveys.models import Question, Survey
from surveys.questionnaires import save_question, save_survey
from tests.conftest import PASSWORD


@pytest.fixture
def survey(db):
    survey = save_survey(Survey(title="Visitors", is_open=True))
    survey.key = save_question(Question(survey=survey, title="Favourite dish", kind="word")).key
    return survey


@pytest.fixture
def client(db):
    return Client(enforce_csrf_checks=True)


def load_form(client, path, **fields):
    return {"csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)"', client.get(path).text)[1], **fields}


def test_a_repeated_form_gets_the_first_redirect(client, survey):
    form = load_form(client, survey.form_path, **{survey.key: "rice"})
    first, second = (client.post(survey.form_path, form) for _ in range(2))
    assert first["Location"] == second["Location"]
    assert survey.respondents.count() == 1
    assert "It was counted once." in client.get(second["Location"]).text


def test_the_same_answers_from_a_reloaded_form_are_a_new_respondent(client, survey):
    for _ in range(2):
        client.post(survey.form_path, load_form(client, survey.form_path, **{survey.key: "rice"}))
    assert survey.respondents.count() == 2


def test_a_rejected_form_can_be_sent_again(client, survey):
    form = load_form(client, survey.form_path, **{survey.key: "rice"})
    Survey.objects.update(is_open=False)
    client.post(survey.form_path, form)
    Survey.objects.update(is_open=True)
    client.post(survey.form_path, form)
    assert survey.respondents.count() == 1


@pytest.mark.parametrize("changes", [{"location": "/", "age": RETENTION}, {"location": "", "age": VIEW_TIMEOUT}])
def test_an_expired_or_abandoned_submission_blocks_nothing(client, survey, changes):
    form = load_form(client, survey.form_path, **{survey.key: "rice"})
    client.post(survey.form_path, form)
    Submission.objects.update(location=changes["location"], started_at=timezone.now() - changes["age"])
    client.post(survey.form_path, form)
    assert survey.respondents.count() == 2
    delete_expired_submissions()
    assert Submission.objects.update(started_at=timezone.now() - RETENTION) == 1
    delete_expired_submissions()
    assert not Submission.objects.exists()


def test_an_action_can_be_repeated_after_another(client, author, make_post):
    client.force_login(author)
    form = load_form(client, "/studio/posts/", ids=make_post().pk)
    for action in ("bin", "restore", "bin"):
        client.post("/studio/posts/", form | {"action": action})
    assert Post.objects.get().status == "binned"


def test_a_repeated_sign_in_sets_the_session_cookie_again(client, author):
    form = load_form(client, "/accounts/login/", login="author", password=PASSWORD)
    csrf_secret = client.cookies["csrftoken"].value
    client.post("/accounts/login/", form)
    client.cookies.clear()  # the browser cancelled the first request
    client.cookies["csrftoken"] = csrf_secret
    assert "sessionid" in client.post("/accounts/login/", form).cookies


def test_simultaneous_and_retried_submissions_add_one_respondent_each(open_page, live_site, survey):
    with httpx.Client(base_url=live_site, trust_env=False, timeout=60) as client, ThreadPoolExecutor(6) as pool:
        form = load_form(client, survey.form_path, **{survey.key: "rice"})
        assert set(pool.map(lambda _: client.post(survey.form_path, data=form).status_code, range(6))) == {302}
    assert survey.respondents.count() == 1

    page = open_page()
    page.goto(survey.form_path)
    page.get_by_label("Favourite dish").fill("mango")

    def lose_response(route):
        route.fetch(max_redirects=0)
        route.fulfill(status=204)  # the page stays, as it does while a slow response is awaited

    page.route(f"**{survey.form_path}", lose_response, times=1)
    with page.expect_response(lambda response: response.status == 204):
        page.get_by_role("button", name="Send").dblclick()
    assert survey.respondents.count() == 2
    time.sleep(2)  # the script ignores taps for this long
    page.get_by_role("button", name="Send").click()
    page.get_by_text("Your answers are saved.").wait_for()
    assert survey.respondents.count() == 2
