import pytest

from common.errors import InputError
from ontology_admin.changes.undo import undo
from ontology_admin.editing import create_concept
from ontology_admin.merging import delete_concepts, merge_concepts
from ontology_admin.models import Concept
from surveys.meanings import choose_meaning
from surveys.models import Respondent
from surveys.questionnaires import save_survey
from surveys.review import words_of
from tests.surveys.engine.test_matching_words import WORDNET


@pytest.fixture
def say(survey, ask):
    why = ask("Why", "word")
    return lambda *words: [Respondent.objects.create(survey=survey, answers={why.key: word}) for word in words]


def reviewed(survey):
    return [(word.word, word.count, word.status, word.concept and word.concept.name) for word in words_of(survey)]


def test_the_page_lists_unmatched_words_by_frequency_and_remembers_a_choice(starter, client_for, analyst, survey, say):
    say("zzz", "a nice massage", "A nice massage", "onsen", "paraglidng")
    assert reviewed(survey) == [
        ("a nice massage", 2, "unmatched", None),
        ("zzz", 1, "unmatched", None),
        ("onsen", 1, "matched", "Hot spring"),
        ("paraglidng", 1, "doubtful", "Paragliding"),
    ]
    client, words = client_for(analyst), f"/studio/surveys/{survey.pk}/words/"
    proposal = client.get(words).context["page"][0].proposals[0]
    client.post(f"{words}choose/", {"word": "a nice massage", "concept": proposal.id})
    assert "No concept is called" in client.post(f"{words}choose/", {"word": "zzz", "name": "qqq"}, follow=True).text
    client.post(f"{words}choose/", {"word": "zzz", "name": "relaxation"})
    client.post(f"{words}choose/", {"word": "onsen", "none": ""})
    assert [word[2:] for word in reviewed(survey)[:3]] == [
        ("chosen", "Thai massage"),
        ("chosen", "Relaxation"),
        ("chosen", None),
    ]
    client.post(f"{words}choose/", {"word": "onsen", "forget": ""})
    assert reviewed(survey)[2][2] == "matched"


def test_proposals_that_are_spelt_equally_alike_follow_the_questions_other_answers(api_for, analyst, survey, ask):
    for parent, names in {"Animal": ["Horse", "Zebra"], "Home": ["House", "Flat"]}.items():
        above = create_concept(None, {"name": parent})[0]
        for name in names:
            create_concept(None, {"name": name, "parents": [above.pk]})
    pet, home = ask("Pet", "word"), ask("Home", "word")
    for answers in ({pet.key: "zebra", home.key: "flat"}, {pet.key: "hoose", home.key: "hoyse"}):
        Respondent.objects.create(survey=survey, answers=answers)
    words = api_for(analyst).get(f"/api/v1/surveys/{survey.pk}/words/").json()["results"]
    proposed = {word["word"]: [proposal["name"] for proposal in word["proposals"]] for word in words}
    assert (proposed["hoose"], proposed["hoyse"]) == (["Horse", "House"], ["House", "Horse"])


def test_a_choice_follows_a_merge_and_outlasts_a_deletion_that_is_undone(starter, survey, say):
    say("stretching")
    yoga, spa = Concept.objects.get(name="Yoga"), Concept.objects.get(name="Spa")
    choose_meaning(survey, "stretching", yoga.pk)
    merge_concepts(None, [yoga.pk], spa.pk)
    assert reviewed(survey)[0][2:] == ("chosen", "Spa")
    deletion = delete_concepts(None, [spa.pk])
    assert reviewed(survey)[0][2:] == ("unmatched", None)
    undo(deletion.pk, None)
    assert reviewed(survey)[0][2:] == ("chosen", "Spa")


def test_a_tag_that_only_a_draft_carries_is_never_matched(survey, say, make_post):
    make_post(tags=["layoffs"], status="draft")
    say("layoffs")
    assert reviewed(survey) == [("layoffs", 1, "unmatched", None)]


def test_wordnet_is_refused_where_it_is_not_installed(survey, monkeypatch):
    monkeypatch.delenv("TAGVINE_WORDNET_DIR", raising=False)
    survey.taxonomy = "wordnet"
    with pytest.raises(InputError, match="TAGVINE_WORDNET_DIR"):
        save_survey(survey)


@pytest.mark.skipif(not (WORDNET / "data.noun").exists(), reason="TAGVINE_WORDNET_DIR names no WordNet database")
def test_wordnets_senses_are_open_to_review(api_for, analyst, survey, say, monkeypatch):
    monkeypatch.setenv("TAGVINE_WORDNET_DIR", str(WORDNET))
    api, base = api_for(analyst), f"/api/v1/surveys/{survey.pk}/"
    api.patch(base, {"taxonomy": "wordnet"})
    say("nature")
    (word,) = api.get(f"{base}words/").json()["results"]
    assert word["status"] == "doubtful"
    sense = next(sense for sense in word["proposals"] if "physical world" in sense["gloss"])
    assert api.post(f"{base}words/choose/", {"word": "nature", "concept": 3}).status_code == 400
    api.post(f"{base}words/choose/", {"word": "nature", "concept": sense["id"]})
    assert api.get(f"{base}words/").json()["results"][0]["concept"] == sense


def test_only_text_counts_as_a_word_answer(starter, survey, say):
    say("onsen", ["spa", "yoga"], "n/a", "", '["tea"]', "ออนเซ็น", "Onsen")
    Respondent.objects.create(survey=survey, answers={})
    assert [word[:2] for word in reviewed(survey)] == [("onsen", 2), ('["tea"]', 1), ("ออนเซ็น", 1)]
