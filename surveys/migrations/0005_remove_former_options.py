from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("surveys", "0004_link_answers_to_options")]

    operations = [migrations.RemoveField(model_name="question", name="former_options")]
