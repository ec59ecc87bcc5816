import random
from dataclasses import replace
from datetime import timedelta

import numpy as np
import orjson
import pytest

from common.errors import InputError
from tagging.engine import METHODS, Concept, Document, ModelError, archive, calibration, encode, load, train
from tagging.engine.learned import make_batch
from tagging.engine.precedent import consult
from tagging.engine.ranker import SHIPPED
from tests.tagging_engine import blog
from tests.tagging_engine.blog import CAMPING, CITY, CONCEPTS, FOOD, JASMINE, OUTDOORS, RICE, TEA, ask, posts, score


@pytest.fixture
def tagger():
    return train(CONCEPTS, posts(90))


@pytest.mark.parametrize("text", [CAMPING, "กางเต็นท์บนภูเขา"])
def test_it_learns_a_habit_that_no_label_gives_away(tagger, text):
    best = next(iter(ask(tagger, text).values()))
    assert (best.concept, best.words) == (OUTDOORS, ())
    assert best.similar and all(post % 3 == 1 for post in best.similar)


def test_with_no_posts_it_suggests_the_labels_and_quotes_them():
    suggestions = ask(train(CONCEPTS, []), "Steam the Jasmine Rice, then pour two teas.")
    assert set(list(suggestions)[:3]) == {JASMINE, RICE, TEA}
    assert (suggestions[JASMINE].words, suggestions[TEA].words) == (("Jasmine Rice",), ("teas",))
    assert OUTDOORS not in suggestions


def test_the_encoder_suggests_a_label_that_the_post_never_says(with_encoder):
    concepts = [Concept(1, ["astronomy"]), Concept(2, ["baking"]), Concept(3, ["football"])]
    assert next(iter(ask(train(concepts, []), "Saturn's rings through my new telescope"))) == 1


def test_a_new_sites_only_concept_is_not_offered_for_every_post(with_encoder):
    tagger = train([Concept(1, ["rice"])], [])
    assert score(tagger, "Our views made too many database queries, so we added an index", 1) < 0.1
    assert score(tagger, "Rinse the rice and steam it", 1) > 0.5


def test_words_akin_to_a_label_count_past_the_encoders_reach(with_encoder):
    tagger = train([Concept(1, ["fish"]), Concept(2, ["music"]), Concept(3, ["politics"])], [])
    opening = f"{blog.FILLER} " * 20
    supper, concert = (ask(tagger, opening + words) for words in ("salmon, trout and tuna", "piano, violin and jazz"))
    assert supper[1].score > concert[1].score
    assert concert[2].score > supper[2].score


def test_it_learns_a_series_from_a_title_of_stop_words():
    series = [replace(p, title="How we do it", tags={*p.tags, TEA}) if p.id % 7 == 0 else p for p in posts(90)]
    tagger = train(CONCEPTS, series)
    assert score(tagger, CAMPING, TEA, title="How we do it") > 0.5 > 0.1 > score(tagger, CAMPING, TEA, title="Notes")


def test_initials_in_capitals_suggest_a_long_label_but_never_assign_it():
    labels = ["application programming interface", "search engine optimisation", "senior executive office"]
    concepts = [Concept(number, [label]) for number, label in enumerate(labels)]
    found = ask(train(concepts, []), "Two APIs, one API for SEO, and an api", title="Our API")
    assert (found[0].words, found[0].auto) == (("API", "APIs"), False)
    assert not any(found[ambiguous].words for ambiguous in found.keys() & {1, 2})
    assert not ask(train(concepts, [], "paper"), "Our API")


def test_a_new_concept_or_synonym_is_suggested_without_training(tagger):
    changed = [replace(c, labels=["tea", "oolong"]) if c.id == TEA else c for c in CONCEPTS if c.id != CITY]
    suggestions = ask(tagger.with_vocabulary([Concept(1, ["kayak"]), *changed]), "A kayak, and oolong in a museum")
    assert {1, TEA} <= set(list(suggestions)[:3])
    assert CITY not in suggestions


@pytest.mark.parametrize("method", METHODS)
def test_barred_refused_and_held_concepts_are_never_suggested(method):
    concepts = [replace(concept, suggestible=concept.id != TEA) for concept in CONCEPTS]
    suggestions = ask(train(concepts, [], method), "tea, food and jasmine rice", tags=[FOOD], rejected=[RICE])
    assert JASMINE in suggestions
    assert not suggestions.keys() & {TEA, FOOD, RICE}


def test_refusals_teach_it(tagger):
    text = "tea break by the harbour, with more tea"
    refusals = [Document(text=text, rejected=[TEA], date=blog.START + timedelta(100)) for _ in range(6)]
    assert score(train(CONCEPTS, refusals + posts(90)), text, TEA) < score(tagger, text, TEA) / 2


def test_unreviewed_machine_tags_count_neither_for_nor_against():
    def learnt(**fields):
        later = [replace(p, **fields) if p.id >= 30 and RICE in p.tags else p for p in posts(90)]
        return train(CONCEPTS, later)

    text = "rinse the rice and simmer it in a pot"
    assert score(learnt(tags={FOOD}, unconfirmed={RICE}), text, RICE) > 0.5 > score(learnt(tags={FOOD}), text, RICE)
    assert score(learnt(unconfirmed={OUTDOORS}), text, OUTDOORS) < 0.2


@pytest.mark.parametrize("encoded", [False, True])
def test_a_post_is_no_evidence_for_its_own_tags(request, encoded):
    if encoded:
        request.getfixturevalue("with_encoder")
    odd = Document(text="quartz zither marmot", id=500, tags={TEA}, date=blog.START + timedelta(100))
    tagger = train(CONCEPTS, [odd, *posts(60)])
    stranger, itself = ask(tagger, odd.text), ask(tagger, odd.text, id=500)
    assert stranger[TEA].similar == (500,)
    assert all(500 not in suggestion.similar for suggestion in itself.values())
    never_seen = score(train(CONCEPTS, posts(60)), odd.text, TEA)
    assert score(tagger, odd.text, TEA, id=500) < never_seen + 0.1 < stranger[TEA].score / 2


def test_it_follows_a_change_of_habit_and_tags_an_old_post_as_of_its_time():
    changed = [replace(post, tags={TEA}) if post.id >= 60 and post.id % 3 == 1 else post for post in posts(120)]
    tagger = train(CONCEPTS, changed)
    assert next(iter(ask(tagger, CAMPING))) == TEA
    assert next(iter(ask(tagger, CAMPING, date=blog.START + timedelta(30)))) == OUTDOORS


def test_a_tags_run_of_favour_wears_off_while_a_site_lies_idle():
    tagger = train(CONCEPTS, [replace(p, tags={*p.tags, TEA}) if p.id >= 100 else p for p in posts(120)])
    next_day, years_on = (score(tagger, "a day", TEA, date=blog.START + timedelta(days)) for days in (120, 2000))
    assert years_on < next_day / 2


def test_it_is_less_sure_of_a_post_far_in_time_from_all_that_it_knows(tagger):
    before, among, after = (score(tagger, CAMPING, OUTDOORS, date=blog.START + timedelta(n)) for n in (-900, 45, 990))
    assert 0.5 < min(before, after) <= max(before, after) < among


def test_a_tag_is_less_likely_among_many_and_the_order_stays(tagger):
    logits = np.array([[2.0, 1.0, -6.0, -6.0], [2.0, 1.0, 1.5, 3.0]])
    alone, crowded = calibration.for_crowding(logits, tagger.model.corpus)
    assert crowded[0] < alone[0]
    assert list(np.argsort(crowded)) == list(np.argsort(logits[1]))


@pytest.mark.parametrize("method", METHODS)
def test_link_targets_and_code_do_not_mislead_it(method):
    text = (
        "[Tea](https://example.org/rice_(food) 'rice') ![](/media/rice.jpg) <a href='rice'>x</a> https://a.org/rice\n"
        "````\nrice\n```\nrice\n````\n[1]: /rice\n~~~\nrice"
    )
    suggestions = ask(train(CONCEPTS, [], method), text)
    assert {concept for concept, suggestion in suggestions.items() if suggestion.words} == {TEA}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "text", ["", "🎬 …", "[" * 10**6, "](" * 10**6, "<a " * 10**6, "`" * 10**6, "\n" * 10**6], ids=len
)
def test_a_post_without_subject_gets_no_automatic_tag(method, text):
    assert not any(suggestion.auto for suggestion in ask(train(CONCEPTS, posts(60), method), text).values())


@pytest.mark.parametrize("text", ["Сегодня хорошая погода", "明日は東京へ行く", "x" * 10**6, "กข" * 10**6], ids=len)
def test_an_unknown_language_gets_only_doubtful_suggestions(tagger, text):
    assert all(suggestion.score < 0.6 and not suggestion.auto for suggestion in ask(tagger, text).values())


def test_only_the_opening_of_a_huge_post_is_read():
    tagger = train(CONCEPTS, [])
    assert ask(tagger, "word " * 11_990 + "tea")[TEA].words
    assert TEA not in ask(tagger, "word " * 2_000_000 + "tea")


def test_a_batch_gives_what_its_posts_give_alone(tagger):
    documents = [replace(post, tags=()) for post in posts(70)] + [Document(), Document(text="tea")]
    for document, together in zip(documents, tagger.suggest(documents, 2), strict=True):
        alone = tagger.suggest([document], 2)[0]
        assert [s.score for s in alone.suggestions] == pytest.approx([s.score for s in together.suggestions], abs=1e-4)


@pytest.mark.parametrize("count", [0, 1, 60])
@pytest.mark.parametrize("encoded", [False, True])
def test_a_stored_model_answers_alike(request, count, encoded):
    if encoded:
        request.getfixturevalue("with_encoder")
    tagger, documents = train(CONCEPTS, posts(count)), [Document(text=CAMPING), Document(text="ข้าว", id=0)]
    assert load(tagger.to_bytes(), CONCEPTS).suggest(documents) == tagger.suggest(documents)


@pytest.mark.parametrize("method", METHODS)
def test_a_damaged_or_outdated_model_is_refused(method, monkeypatch):
    content, chance = train(CONCEPTS, posts(6), method).to_bytes(), random.Random(0)
    for at in (0, *chance.sample(range(len(content)), 30)):
        for damaged in (content[:at], content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]):
            with pytest.raises(ModelError):
                load(damaged, CONCEPTS)
    monkeypatch.setattr(archive, "FORMAT_VERSION", archive.FORMAT_VERSION + 1)
    with pytest.raises(ModelError):
        load(content, CONCEPTS)


def test_a_model_that_lacks_a_part_is_outdated():
    with pytest.raises(ModelError):
        load(archive.pack("learned", train(CONCEPTS, []).model.lexicon), CONCEPTS)


def test_stored_vectors_and_labels_are_not_encoded_again(with_encoder, monkeypatch):
    examples = [replace(post, vector=vector) for post, vector in zip(posts(9), encode(posts(9)), strict=True)]
    previous = load(train(CONCEPTS, []).to_bytes(), CONCEPTS)
    monkeypatch.setattr("tagging.engine.labels.glossary_of", lambda encoder: pytest.fail("rebuilt the glossary"))
    monkeypatch.setattr(with_encoder, "_run", lambda texts: pytest.fail(f"encoded {texts}"))
    assert train(CONCEPTS, examples, previous=previous).model.corpus.vectors.any(axis=1).all()


def test_a_model_serves_on_when_its_encoder_is_gone(with_encoder, monkeypatch):
    content = train(CONCEPTS, posts(60)).to_bytes()
    monkeypatch.setenv("TAGVINE_ENCODER", "none")
    assert next(iter(ask(load(content, CONCEPTS), CAMPING))) == OUTDOORS


@pytest.mark.parametrize("method", METHODS)
def test_any_small_site_trains_stores_and_answers(method):
    chance = random.Random(0)
    for _ in range(30):
        concepts = chance.sample(CONCEPTS, chance.choice([0, 1, 2, 11])) + [Concept(1, [])] * chance.randrange(2)

        def some():
            return chance.sample(range(100, 112), chance.randrange(3))

        examples = [
            replace(post, text=chance.choice(["", post.text]), tags=some(), rejected=some(), unconfirmed=some())
            for post in posts(chance.choice([0, 1, 2, 40]))
        ]
        tagger = load(train(concepts, examples, method).to_bytes(), chance.choice([concepts, CONCEPTS, []]))
        results = tagger.suggest([*examples, Document(text="rice")])
        assert len(results) == len(examples) + 1
        assert all(np.isfinite(s.score) for result in results for s in result.suggestions)


def test_the_shipped_weights_fit_the_figures_that_it_computes(tagger):
    model = tagger.model
    batch = make_batch([Document(text="rice")], tagger.labels, model.lexicon, model.corpus)
    candidates = tagger._featuriser.candidates(batch, consult(model.corpus, model.ridges, batch))
    assert candidates.names == orjson.loads(SHIPPED.read_bytes())["inputs"]


def test_weights_made_for_other_inputs_are_refused_by_name(tmp_path, monkeypatch):
    weights, file = orjson.loads(SHIPPED.read_bytes()), tmp_path / "own.json"
    monkeypatch.setenv("TAGVINE_RANKER", str(file))
    file.write_bytes(orjson.dumps(weights))
    assert TEA in ask(train(CONCEPTS, []), "tea")
    file.write_bytes(orjson.dumps(weights | {"inputs": weights["inputs"][:-1]}))
    with pytest.raises(InputError, match=r"own\.json has no weights for this version"):
        train(CONCEPTS, [])
