from typing import Any

from django.db import migrations, models


def give_codes_to_each_question(apps: Any, schema_editor: Any) -> None:
    files = apps.get_model("surveys", "ImportedFile").objects.using(schema_editor.connection.alias)
    for file in files.all():
        keys = file.fingerprint["keys"] if file.missing else ()
        file.missing = dict.fromkeys(keys, file.missing)
        file.save(update_fields=["missing"])


class Migration(migrations.Migration):
    dependencies = [("surveys", "0009_earlier_accounts_and_ids")]

    operations = [
        migrations.AlterField(
            model_name="importedfile",
            name="missing",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.RunPython(give_codes_to_each_question),
    ]
