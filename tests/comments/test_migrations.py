from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from comments.models import Comment, Dismissal, ThreadProfile
from ontology_admin.editing import create_concept, typed_label, update_concept
from ontology_admin.merging import merge_concepts
from tests.comments.test_dismissals import replace_comments


def run_data_migration():
    for operation in import_module("comments.migrations.0004_convert_dismissals_and_texts").Migration.operations:
        operation.code(apps, SimpleNamespace(connection=connection))


def test_stored_uris_and_folded_words_stay_dismissed(post, editor):
    lantern, lamp, kayak = (create_concept(editor, {"name": name})[0] for name in ("Lantern", "Lamp", "Kayak"))
    merge_concepts(editor, [lantern.pk], lamp.pk)
    for key in ("giraffe", "giraffes", "น้ำตก", lantern.uri, kayak.uri, "urn:uuid:deleted"):
        Dismissal.objects.create(post=post, key=key)
    run_data_migration()
    update_concept(editor, kayak.pk, {"labels": [typed_label("Canoe")]})
    states = replace_comments(post, "Giraffes", "น้ำตก", "lamps", "canoe", "kayak", "tripod")
    dismissed = {label for label, state in states.items() if state == "dismissed"}
    assert (dismissed, states["tripod"]) == ({"Giraffes", "น้ำตก", "Lamp", "Canoe", "kayak"}, "open")


def test_deleted_text_is_erased_and_takeout_json_is_unwrapped(post):
    typed = '{"text":"an example of JSON"}'
    post.comments.create(key="a", status="deleted", text="Regretted", guest_name="Someone")
    post.comments.create(key="UgB", text='{"text":"Nice "},{"text":"view"}')
    post.comments.create(key="c", text=typed)
    ThreadProfile.objects.create(post=post, size=1, words={"regretted": 1})
    run_data_migration()
    assert list(Comment.objects.order_by("pk").values_list("text", "guest_name")) == [
        ("", ""),
        ("Nice view", ""),
        (typed, ""),
    ]
    assert not ThreadProfile.objects.exists()
