"""Keys are `fold(text)`, which now normalises more orders of Thai signs."""

from typing import Any

from django.db import migrations

from common.language.normalise import THAI, fold

MAX_KEY_LENGTH = 600


def recompute_keys(apps: Any, schema_editor: Any) -> None:
    for model_name, text_field, key_field in (("Label", "text", "key"), ("Candidate", "term", "term_key")):
        rows = apps.get_model("ontology_admin", model_name).objects.using(schema_editor.connection.alias)
        new_keys = [
            (pk, new_key)
            for pk, text, old_key in rows.values_list("pk", text_field, key_field).iterator()
            if THAI.search(text) and (new_key := fold(text)[:MAX_KEY_LENGTH]) != old_key
        ]
        for pk, key in new_keys:
            rows.filter(pk=pk).update(**{key_field: key})


class Migration(migrations.Migration):
    dependencies = [("ontology_admin", "0003_health_and_uploads")]
    operations = [migrations.RunPython(recompute_keys, migrations.RunPython.noop)]
