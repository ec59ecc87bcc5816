"""Tags as people type them."""

import pytest

from common.errors import InputError
from ontology_admin.concepts import find_concepts, invent_concept, resolve_domain, resolve_tags
from ontology_admin.models import MAX_LABEL_LENGTH, Concept
from tests.ontology_admin.state import assert_closure_is_true, tags_of

pytestmark = pytest.mark.django_db


def test_thai_marks_and_emoji_make_distinct_tags_whose_pages_open(make_post, client):
    names = ["ข่าว", "ข้าว", "ขาว", "🎬"]
    make_post(tags=names)
    assert [concept.slug for concept in resolve_tags(names).values()] == names
    assert {client.get(concept.get_absolute_url()).status_code for concept in Concept.objects.all()} == {200}


@pytest.mark.parametrize("names", [["C++", "C#", "C"], ["C", "C#", "C++"]])
def test_the_c_languages_get_readable_addresses_in_any_order(make_post, names):
    posts = [make_post(tags=[name]) for name in names]
    assert dict(Concept.objects.values_list("name", "slug")) == {"C++": "c-plus-plus", "C#": "c-sharp", "C": "c"}
    assert [tags_of(post) for post in posts] == [[name] for name in names]


def test_letter_case_makes_no_new_tag_by_any_door(make_post, api_for, client_for, editor, load):
    make_post(tags=["Été", "été", "E\u0301TÉ"])
    assert api_for(editor).post("/api/v1/concepts/", {"name": "été"}).status_code == 409
    assert client_for(editor).post("/studio/ontology/do/new/", {"name": "ÉTÉ"}).status_code == 409
    load("name\nÉTÉ\nété\n", "a.csv")
    assert Concept.objects.count() == 1


def test_spaces_and_commas_stay_inside_one_tag():
    names = ["machine learning", "Bangkok, Thailand"]
    assert resolve_tags(names) == resolve_tags(names)
    assert set(Concept.objects.values_list("name", flat=True)) == set(names)


def test_a_tag_that_only_a_draft_has_leaves_no_trace(make_post, api_for, reader, client):
    post = make_post(tags=["layoffs"], status="draft")
    concept = Concept.objects.get()

    def answers():
        addresses = [
            "concepts/",
            "concepts/?search=lay",
            f"concepts/{concept.pk}/",
            "sparql/?query=SELECT * {$s $p $o}",
        ]
        found = [api_for(reader).get(f"/api/v1/{address}") for address in addresses]
        return [
            b"layoffs" in answer.content
            for answer in (*found, client.get("/tags/layoffs/", HTTP_ACCEPT="text/turtle"))
            if answer.status_code == 200
        ]

    assert answers() == [False] * 3
    post.status, post.published_at = "published", post.created_at
    post.save()
    assert answers() == [True] * 5


def test_a_name_beats_a_synonym_and_a_uri_beats_both(food, make):
    paddy = make("Paddy")
    found = find_concepts(["paddy", "RYCE", "http://example.org/rice", "ข้าว", "nothing"])
    assert found == {"paddy": paddy, "RYCE": food["Rice"], "http://example.org/rice": food["Rice"], "ข้าว": food["Rice"]}


def test_an_unknown_uri_is_kept_so_that_a_later_import_names_it(load):
    concept = resolve_tags(["http://example.org/c17"])["http://example.org/c17"]
    load('<http://example.org/c17> <http://www.w3.org/2004/02/skos/core#prefLabel> "Tea"@en .')
    concept.refresh_from_db()
    assert (concept.name, concept.is_invented, concept.labels.count()) == ("Tea", False, 1)


def test_names_that_give_one_slug_are_numbered():
    assert [concept.slug for concept in resolve_tags(["a b", "a-b", "a b 2", "?"]).values()] == [
        "a-b",
        "a-b-3",
        "a-b-2",
        "tag",
    ]


@pytest.mark.parametrize("name", ["", "\u200b", "x" * (MAX_LABEL_LENGTH + 1), "urn:uuid:0000"])
def test_an_impossible_tag_is_refused_and_makes_nothing(name):
    assert resolve_tags(["x" * MAX_LABEL_LENGTH])
    with pytest.raises(InputError):
        resolve_tags(["fine", name])
    assert Concept.objects.count() == 1


def test_an_invented_parent_is_public_once_its_child_is(make_post):
    child = invent_concept("Child", parent=invent_concept("Parent"))
    assert not Concept.objects.public()
    make_post(tags=[child.uri])
    assert Concept.objects.public().count() == 2
    assert_closure_is_true()


def test_a_domain_is_found_or_made_and_marked():
    assert resolve_domain("food") == resolve_domain("Food") == Concept.objects.get(is_domain=True)
