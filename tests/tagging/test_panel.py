import re

import pytest
from django.http import QueryDict

from posts.models import Post
from tagging.assignments import TagChoices
from tagging.engine import Suggestion
from tagging.learning.tagger import retrain
from tagging.models import Feedback
from tagging.panel import read_choices
from tagging.panel.state import Panel
from tests.support.jobs import run_jobs
from tests.tagging.support import edit, tags

pytestmark = pytest.mark.usefixtures("concepts")


@pytest.fixture
def redraw(client_for, author):
    def redraw(user=author, status=200, **form):
        response = client_for(user).post(
            "/studio/posts/tag-panel/", {"auto_tag": "on"} | form, HTTP_ACCEPT="application/json"
        )
        assert response.status_code == status
        return response.json() | response.json().get("parts", {}) if status == 200 else None

    return redraw


def labels(html):
    return re.findall(r'data-label="([^"]*)"', html.partition("tag-dismissed")[0])


def complete(client, text):
    return client.get("/studio/posts/tag-completions/", {"q": text}).json()["options"]


def test_the_last_choice_for_a_tag_counts():
    form = QueryDict(mutable=True)
    form.setlist("tag_choice", ["accept urn:t:tea", "add Bangkok, Thailand", "reject urn:t:tea", "nonsense x", "add  "])
    form.update(
        {"tag_typed": "machine learning\r\n\r\n C++ ", "tag_domain": "urn:t:food", "tag_domain_was": "urn:t:food"}
    )
    expected = TagChoices(["Bangkok, Thailand", "machine learning", "C++"], ["urn:t:tea"], suggested=["urn:t:tea"])
    assert read_choices(form) == expected


def test_it_explains_suggestions_for_text_that_is_not_saved(redraw):
    drawing = redraw(title="Espresso", text="With a mango.")
    assert labels(drawing["suggestions"])[:2] == ["Coffee", "Mango"]
    assert "Food › Drink" in drawing["suggestions"]
    assert "<mark>Espresso</mark>" in drawing["suggestions"]
    assert (labels(drawing["chips"]), drawing["guess"]) == (["Coffee"], "Automatic: Food")
    assert not Post.objects.exists()


def test_it_shows_no_automatic_tag_when_the_post_has_turned_them_off(client_for, author):
    assert not labels(client_for(author).post("/studio/posts/tag-panel/", {"title": "Tea"}).json()["parts"]["chips"])


def test_unsaved_choices_are_laid_over_the_stored_tags(redraw, make_post):
    post = make_post(tags=["Beach", "Rice"])
    choices = ["remove urn:t:beach", "add chai", "add <b>bold</b>", "reject urn:t:mango", "add Rice"]
    drawing = redraw(post=post.pk, text="Tea and mango.", tag_choice=choices)
    assert labels(drawing["chips"]) == ["Rice", "Tea", "&lt;b&gt;bold&lt;/b&gt;"]
    assert not {"Tea", "Mango"} & set(labels(drawing["suggestions"]))
    assert drawing["settled"] == ["Rice"]


def test_a_faint_suggestion_is_shown_only_if_it_is_named_and_new_to_the_site(concepts, make_post, author):
    make_post(tags=["Tea"])
    faint = [
        Suggestion(concepts[name].pk, 0.001, words=words)
        for name, words in (("tea", ("tea",)), ("rice", ("rice",)), ("beach", ()))
    ]
    assert [shown.concept.name for shown in Panel(0, {}, author).suggestions(faint)] == ["Rice"]


def test_only_those_who_can_edit_a_post_can_ask_about_it(redraw, make_post, other_author, reader):
    post = make_post()
    redraw(other_author, 404, post=post.pk)
    redraw(reader, 403)
    redraw(status=400, post="1 or 1")


def test_an_unpublished_post_and_its_invented_tag_are_kept_from_other_authors(
    redraw, make_post, client_for, author, other_author, editor
):
    words = "Severance, headcount and notice periods."
    make_post("Secret plan", words, tags=["Layoffs", "Travel"], status="draft")
    make_post("Open letter", words, tags=["Travel"])
    retrain()
    for user, may_see in ((author, True), (editor, True), (other_author, False)):
        html = redraw(user, text=f"{words} We fear layoffs and travel.")["suggestions"]
        assert "Open letter" in html
        assert ("Secret plan" in html, "Layoffs" in labels(html), bool(complete(client_for(user), "layo"))) == (
            may_see,
        ) * 3
    assert labels(redraw(other_author, tag_choice="add LAYOFFS")["chips"]) == ["LAYOFFS"]


def test_the_box_completes_from_synonyms_and_thai_labels(client_for, author):
    client = client_for(author)
    coffee = {
        "uri": "urn:t:coffee",
        "label": "Coffee",
        "path": ["Food", "Drink"],
        "matched": "espresso",
        "is_exact": False,
    }
    assert complete(client, "ESPR") == [coffee]
    assert [(option["label"], option["is_exact"]) for option in complete(client, "ข้าว")] == [
        ("Rice", True),
        ("Jasmine rice", False),
    ]


def test_with_no_javascript_boxes_and_lines_do_the_same(client_for, author, make_post):
    post, client = make_post("Tea", "With a mango.", tags=["Beach"], status="draft"), client_for(author)
    run_jobs()
    page = client.get(f"/studio/posts/{post.pk}/").text
    ticked = ["accept urn:t:mango", "reject urn:t:tea", "remove urn:t:beach"]
    assert all(f'type="checkbox" name="tag_choice" value="{choice}"' in page for choice in ticked)
    form = {"title": "Tea", "version": 1, "auto_tag": "on", "tag_choice": ticked, "tag_typed": "Bangkok, Thailand"}
    client.post(f"/studio/posts/{post.pk}/", form | {"tag_domain": "urn:t:tourism", "tag_domain_was": ""})
    run_jobs()
    post.refresh_from_db()
    assert (tags(post), post.domain.name) == ({"Mango", "Bangkok, Thailand"}, "Tourism")
    assert Feedback.objects.filter(was_suggested=True).count() == 2


def test_a_refused_save_keeps_the_choices(client_for, author, make_post):
    post = edit(make_post(status="draft"), title="Saved elsewhere")
    form = {
        "version": 1,
        "tag_choice": "accept urn:t:tea",
        "tag_typed": "my own",
        "tag_domain": "urn:t:food",
        "tag_domain_was": "",
    }
    response = client_for(author).post(f"/studio/posts/{post.pk}/", form)
    assert response.status_code == 409
    for kept in ('value="accept urn:t:tea"', 'value="add my own"', '"urn:t:food" selected', 'tag_domain_was" value=""'):
        assert kept in response.text
