from typing import Any

from django.db import migrations, models

from common.usernames import compute_username_key, validate_username


def fill_username_keys(apps: Any, schema_editor: Any) -> None:
    """Among accounts that already look alike, the oldest gets the key. The others sign in by exact username."""
    user_model = apps.get_model("common", "User")
    ids_by_key: dict[str, int] = {}
    for pk, username in user_model.objects.order_by("pk").values_list("pk", "username"):
        ids_by_key.setdefault(compute_username_key(username), pk)
    with schema_editor.connection.cursor() as cursor:
        cursor.executemany("UPDATE common_user SET username_key = %s WHERE id = %s", list(ids_by_key.items()))
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # pending triggers would block the deferred CREATE INDEX


class Migration(migrations.Migration):
    dependencies = [("common", "0004_outgoing_email")]

    operations = [
        migrations.AddField(
            model_name="user",
            name="username_key",
            field=models.CharField(editable=False, max_length=64, null=True, unique=True),
        ),
        migrations.AlterField(
            model_name="user",
            name="username",
            field=models.CharField(
                max_length=150, unique=True, validators=[validate_username], verbose_name="username"
            ),
        ),
        migrations.RunPython(fill_username_keys, migrations.RunPython.noop),
    ]
