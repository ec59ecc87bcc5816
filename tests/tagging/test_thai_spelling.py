"""Every reader of Thai text treats a mistyped word as the word."""

import importlib
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from comments.engine.tokens import content_keys
from ontology_admin.concepts import find_concepts
from ontology_admin.models import Concept, Label
from ontology_admin.search import search_concepts
from surveys.engine.columns import answer_key
from surveys.models import WordChoice
from tests.support.jobs import run_jobs
from tests.tagging.support import tags

SPELLINGS = ["ขา\u0e49ว", "ข\u0e49\u0e49าว", "ขา\u200b\u0e49ว"]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_tagger_lookup_search_miner_and_surveys_agree(concepts, make_post, client, spelling):
    post = make_post(spelling)
    run_jobs("tagging.tag")
    assert tags(post) == {"Rice?"}
    assert find_concepts([spelling]) == {spelling: concepts["rice"]}
    assert search_concepts(Concept.objects.all(), spelling)[0] == concepts["rice"]
    untagged = make_post("Noon", f"กิน{spelling}ทุกวัน", auto_tag=False)
    assert untagged.get_absolute_url() in client.get("/search/", {"q": "ข้าว"}).text
    assert (content_keys(spelling), answer_key(spelling)) == (content_keys("ข้าว"), answer_key("ข้าว"))


def test_migrations_recompute_stored_keys(concepts):
    Label.objects.filter(text="ข้าว").update(text=SPELLINGS[0], key=SPELLINGS[0])
    for word, concept in ((SPELLINGS[0], "rice"), ("มา\u0e49", "tea"), ("ม้า", "travel")):
        WordChoice.objects.create(taxonomy="site", word=word, concept=concepts[concept])
    for app, name in (("ontology_admin", "0004_recompute_label_keys"), ("surveys", "0006_recompute_word_choice_keys")):
        importlib.import_module(f"{app}.migrations.{name}").recompute_keys(apps, SimpleNamespace(connection=connection))
    assert find_concepts(["ข้าว"]) == {"ข้าว": concepts["rice"]}
    assert [WordChoice.objects.get(word=word).concept.name for word in ("ข้าว", "ม้า")] == ["Rice", "Travel"]
