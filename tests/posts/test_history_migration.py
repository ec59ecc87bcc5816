from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from posts.models import Autosave


def test_stored_autosaves_become_revisions_unless_they_hold_no_typing(make_post, author, editor):
    post = make_post("Rice", "Rinse it.")
    post.revisions.all().delete()  # as after an import
    post.autosaves.create(editor=author, title="Rice", text="Typed.")
    post.autosaves.create(editor=editor, title="Rice", text="Rinse it.")
    migration = import_module("posts.migrations.0007_copy_autosaves_to_revisions")
    migration.copy_autosaves(apps, SimpleNamespace(connection=connection))
    assert Autosave.objects.get().text == "Typed."
    assert list(post.revisions.order_by("pk").values_list("text", "is_applied")) == [
        ("Rinse it.", True),
        ("Typed.", False),
    ]
