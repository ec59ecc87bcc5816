import random
from contextlib import suppress
from datetime import timedelta

from django.db.models import F

from common.errors import InputError
from ontology_admin import editing, merging
from ontology_admin.changes.undo import undo
from ontology_admin.concepts import resolve_tags
from ontology_admin.engine.facts import LABELS
from ontology_admin.following import Followed
from ontology_admin.health import checks, finding
from ontology_admin.models import Change, Concept
from surveys import site_ontology
from tests.support.taxonomy import plant

WORDS = ["mango", "mangoes", "durian", "duriian", "fruit", "papaya", "papayas", "lychee", "rambutan", "rambutam"]


def as_seen():
    ontology = site_ontology.site_ontology()
    found = {word: (ontology.candidates(word), ontology.proposals(word)) for word in WORDS}
    named = {c: (ontology.name(c), ontology.lineage(c)) for _match, proposed in found.values() for c in proposed}
    return found, named, {name: checks.findings(name) for name in checks.CHECKS}


def test_a_reading_that_follows_the_history_agrees_with_a_fresh_one(editor, make_post, monkeypatch):
    plant()
    chance = random.Random(0)
    editing.create_concept(editor, {"name": "Lychee"})
    resolve_tags(["Last"])
    as_seen()
    readings = [site_ontology._whole, finding._grounds]
    first = [reading.kept[0] for reading in readings]

    def some():
        return chance.choice(Concept.objects.exclude(name="Last").order_by("pk")).pk

    def labels():
        return [editing.typed_label(word, kind) for word, kind in zip(chance.sample(WORDS, 2), LABELS, strict=False)]

    steps = [
        lambda: editing.update_concept(editor, some(), {"name": chance.choice(WORDS)}, None),
        lambda: editing.create_concept(editor, {"name": chance.choice(WORDS), "parents": [some()]}),
        lambda: editing.move_concepts(editor, [some()], some()),
        lambda: editing.move_concepts(editor, [some()], some(), away_from=[]),
        lambda: editing.move_concepts(editor, [some()], None),
        lambda: editing.update_concept(editor, some(), {"labels": labels()}, None),
        lambda: editing.flag_concepts(editor, [some()], "is_retired", True),
        lambda: merging.merge_concepts(editor, [some()], some()),
        lambda: merging.delete_concepts(editor, [some()]),
        lambda: undo(Change.objects.latest("pk").pk, editor),
        lambda: make_post(tags=[chance.choice(WORDS)], status=chance.choice(["draft", "published"])),
    ]
    with_findings = set()
    for _step in range(150):
        with suppress(InputError):
            chance.choice(steps)()
        followed = as_seen()
        with_findings |= {name for name, found in followed[2].items() if found}
        with monkeypatch.context() as patch:
            for reading in readings:
                patch.setattr(reading, "kept", None)
            assert followed == as_seen()
    assert with_findings == checks.CHECKS.keys()
    assert [reading.kept[0] for reading in readings] == first


def test_a_reading_of_another_history_is_not_used(editor):
    concept = editing.create_concept(editor, {"name": "Mango"})[0]
    followed = Followed(lambda: list(Concept.objects.values_list("name", flat=True)))
    assert followed.with_changes() == (["Mango"], set())
    Concept.objects.filter(pk=concept.pk).update(name="Durian")  # as restoring a backup would leave it
    Change.objects.update(made_at=F("made_at") - timedelta(days=1))
    assert followed.with_changes() == (["Durian"], set())
