"""An autosave is now also a revision, so that discarding or replacing it loses nothing."""

from typing import Any

from django.db import migrations

WORDING = ("title", "summary", "text")


def copy_autosaves(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    autosaves = apps.get_model("posts", "Autosave").objects.using(alias)
    revisions = apps.get_model("posts", "Revision").objects.using(alias)
    for pk in list(autosaves.values_list("pk", flat=True)):
        autosave = autosaves.select_related("post").get(pk=pk)
        post, wording = autosave.post, {name: getattr(autosave, name) for name in WORDING}
        current = {name: getattr(post, name) for name in WORDING}
        if wording == current or revisions.filter(post=post, is_applied=True, **wording).exists():
            autosave.delete()  # earlier releases stored one even when only a tag was touched
            continue
        if not revisions.filter(post=post).exists():  # an imported post
            revisions.create(post=post, editor_id=post.author_id, saved_at=post.updated_at, **current)
        fields = {"editor_id": autosave.editor_id, "saved_at": autosave.saved_at}
        revisions.create(post=post, is_autosave=True, is_applied=False, **fields, **wording)


class Migration(migrations.Migration):
    dependencies = [("posts", "0006_record_every_version")]

    operations = [migrations.RunPython(copy_autosaves, migrations.RunPython.noop)]
