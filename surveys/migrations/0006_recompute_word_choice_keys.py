"""`WordChoice.word` is folded text, and `fold` now normalises more orders of Thai signs."""

from typing import Any

from django.db import migrations

from common.language.normalise import THAI, fold


def recompute_keys(apps: Any, schema_editor: Any) -> None:
    """If two spellings now share a key, the correct spelling's choice applies, or else the newer choice."""
    choices = apps.get_model("surveys", "WordChoice").objects.using(schema_editor.connection.alias)
    for pk, taxonomy, word in list(choices.order_by("-pk").values_list("pk", "taxonomy", "word")):
        if THAI.search(word) and not choices.filter(taxonomy=taxonomy, word=fold(word)).exists():
            choices.filter(pk=pk).update(word=fold(word))


class Migration(migrations.Migration):
    dependencies = [("surveys", "0005_remove_former_options")]
    operations = [migrations.RunPython(recompute_keys, migrations.RunPython.noop)]
