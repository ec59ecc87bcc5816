import re
from contextlib import suppress

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from comments.engine.keys import compute_keys
from common.errors import InputError

URI = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:\S+")


def normalise_dismissals(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Replace each stored key, a concept's URI or a folded word, with the keys of its normalised words."""
    alias = schema_editor.connection.alias
    dismissals = apps.get_model("comments", "Dismissal").objects.using(alias)
    concepts = apps.get_model("ontology_admin", "Concept").objects.using(alias)
    rows = set()
    for post_id, stored in dismissals.values_list("post_id", "key"):
        uri, name = "", None
        if URI.fullmatch(stored):
            merged = concepts.filter(old_addresses__kind="uri", old_addresses__address=stored)
            uri = stored
            name = (concepts.filter(uri=uri) | merged).values_list("name", flat=True).first()
        rows |= {(post_id, key, uri) for key in compute_keys([name or stored])}
    dismissals.all().delete()
    dismissals.bulk_create(
        [dismissals.model(post_id=post_id, key=key, uri=uri) for post_id, key, uri in sorted(rows)], batch_size=500
    )


def erase_deleted_text(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """An import could store a deleted comment with its text, and a job could cache its words after the deletion."""
    alias = schema_editor.connection.alias
    deleted = apps.get_model("comments", "Comment").objects.using(alias).filter(status="deleted")
    deleted.update(text="", guest_name="", guest_email="", guest_url="", author=None)
    apps.get_model("comments", "ThreadProfile").objects.using(alias).filter(pk__in=deleted.values("post_id")).delete()


def unwrap_takeout_text(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Comments from Google Takeout were stored as its JSON, and a second import would skip them as already there."""
    from comments.engine.readers import join_takeout_segments

    comments = apps.get_model("comments", "Comment").objects.using(schema_editor.connection.alias)
    imported = comments.filter(author=None, key__startswith="Ug", text__regex=r'^\{"(text|takeoutSegments)":')
    for pk, text in imported.values_list("pk", "text"):
        with suppress(InputError):
            comments.filter(pk=pk).update(text=join_takeout_segments(text).strip() or text)


class Migration(migrations.Migration):
    dependencies = [
        ("comments", "0003_thread_version_and_dismissal_uri"),
        ("ontology_admin", "0001_initial"),
    ]

    operations = [
        migrations.RunPython(normalise_dismissals, migrations.RunPython.noop),
        migrations.RunPython(erase_deleted_text, migrations.RunPython.noop),
        migrations.RunPython(unwrap_takeout_text, migrations.RunPython.noop),
    ]
