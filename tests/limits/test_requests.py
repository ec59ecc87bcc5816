"""Each size that a request may have: taken at the limit, and refused by name just past it and far past it."""

import pytest

from comments.models import Comment
from ontology_admin.editing import create_concept


def letters(count):
    return "x" * count


def words(count):
    return ("rice and beans\n\n" * (count // 16 + 1))[: count - 1] + "."


def ids(count):
    return list(range(10**6, 10**6 + count))


def pairs(count):
    return [{"post": number, "concept": 1} for number in ids(count)]


def labels(count):
    return [{"text": f"name {n}", "language": "en", "kind": "alternative" if n else "preferred"} for n in range(count)]


CHOICE = {"title": "By", "kind": "single"}
BODIES = {
    "title": ("posts/", 500, lambda n: {"title": letters(n)}),
    "summary": ("posts/", 2000, lambda n: {"title": "A", "summary": letters(n)}),
    "text": ("posts/", 1_000_000, lambda n: {"title": "A", "text": letters(n)}),
    "tags": ("posts/", 200, lambda n: {"title": "A", "tags": [f"tag {k}" for k in range(n)]}),
    "bulk change": ("posts/bulk/", 500, lambda n: {"action": "draft", "ids": ids(n)}),
    "answers to suggestions": ("posts/{post}/suggestions/", 150, lambda n: {"accept": ["Rice"] * n}),
    "suggestions": ("suggestions/", 40, lambda n: {"text": "Rice", "limit": n}),
    "text for suggestions": ("suggestions/", 1_000_000, lambda n: {"text": words(n)}),
    "review": ("tagging/review/", 10_000, lambda n: {"accept": pairs(n)}),
    "label": ("concepts/", 300, lambda n: {"name": letters(n)}),
    "labels": ("concepts/", 2000, lambda n: {"labels": labels(n)}),
    "definition": ("concepts/", 20_000, lambda n: {"name": "Tea", "definitions": {"en": letters(n)}}),
    "report": ("comments/{comment}/report/", 300, lambda n: {"reason": letters(n)}),
    "moderation": ("comments/moderate/", 1000, lambda n: {"action": "spam", "ids": ids(n)}),
    "question": ("surveys/{survey}/questions/", 2000, lambda n: {"title": letters(n), "kind": "word"}),
    "option": ("surveys/{survey}/questions/", 500, lambda n: CHOICE | {"options": ["a", letters(n)]}),
    "segments": ("surveys/{survey}/runs/", 20, lambda n: {"segments": n}),
}


def assert_limit(send, limit):
    taken = send(limit)
    assert taken.status_code < 400, taken.text[:500]
    near, far = send(limit + 1), send(10 * limit)
    assert (near.status_code, far.status_code) == (400, 400)
    assert str(limit) in near.text.replace(",", "")
    assert str(limit) in far.text.replace(",", "") or "100,000 values" in far.text


@pytest.fixture
def comment(make_post):
    return Comment.objects.create(post=make_post(), text="Hello", guest_name="A guest", status="approved")


@pytest.mark.parametrize("what", BODIES)
def test_a_field_of_the_api_is_limited(api_for, admin, comment, survey, ask, what):
    path, limit, body = BODIES[what]
    survey.respondents.create(answers={ask("Why", "word").key: "birds"})
    api, path = api_for(admin), path.format(post=comment.post_id, comment=comment.pk, survey=survey.pk)
    assert_limit(lambda size: api.post(f"/api/v1/{path}", body(size)), limit)


def test_a_bulk_change_of_concepts_is_limited(api_for, editor):
    api, rice = api_for(editor), create_concept(editor, {"name": "Rice"})[0].pk
    assert_limit(lambda size: api.post("/api/v1/concepts/move/", {"concepts": [rice] * size, "to": None}), 5000)


def test_a_bulk_change_from_the_tree_is_limited(client_for, editor):
    client = client_for(editor)
    answers = [client.post("/studio/ontology/do/retire/", {"concepts": ids(size)}) for size in (900, 901, 4999)]
    assert ["at most 900" in answer.text for answer in answers] == [False, True, True]


@pytest.mark.parametrize(("kind", "limit"), [("word", 200), ("text", 10_000)])
def test_an_answer_is_limited(api_for, survey, ask, kind, limit):
    key, path = ask("Why", kind).key, f"/api/v1/survey-forms/{survey.code}/answers/"
    assert_limit(lambda size: api_for(None).post(path, {"answers": {key: letters(size)}}), limit)


def test_the_questions_of_a_survey_are_limited(api_for, analyst, survey):
    model = survey.questions.model
    model.objects.bulk_create(model(survey=survey, title=str(n), kind="word", position=n) for n in range(999))
    api, path = api_for(analyst), f"/api/v1/surveys/{survey.pk}/questions/"
    assert api.post(path, {"title": "Last", "kind": "word"}).status_code == 201
    assert "1000 questions" in api.post(path, {"title": "One more", "kind": "word"}).text


def test_a_guests_name_is_limited(client, make_post):
    path = f"/comments/on/{make_post().pk}/"
    assert_limit(lambda size: client.post(path, {"text": "Hello", "name": letters(size)}), 150)


def test_a_page_of_posts_is_limited(api_for):
    assert_limit(lambda size: api_for(None).get("/api/v1/posts/", {"limit": size}), 100)


@pytest.mark.parametrize("path", ["/studio/account/", "/api/v1/sparql/"])
def test_the_fields_of_a_form_are_limited(client_for, reader, path):
    def send(size):
        return client.post(path, "query=ASK{}" + "&a=1" * (size - 1), "application/x-www-form-urlencoded")

    client = client_for(reader)
    assert_limit(send, 5000)


@pytest.mark.parametrize("depth", [100, 101, 1020, 1_000_000])
def test_the_nesting_of_json_is_limited(api_for, author, depth):
    body = '{"title": "A", "status": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"
    answer = api_for(author).post("/api/v1/posts/", body, content_type="application/json")
    assert (answer.status_code, list(answer.json())) == (400, ["status" if depth == 100 else "detail"])


@pytest.mark.parametrize("values", [100_000, 100_001, 8_000_000])
def test_the_values_in_json_are_limited(api_for, author, values):
    body = '{"text": "A", "padding": [0' + ",0" * (values - 3) + "]}"
    answer = api_for(author).post("/api/v1/preview/", body, content_type="application/json")
    assert answer.status_code == 200 if values == 100_000 else "100,000 values" in answer.json()["detail"]
