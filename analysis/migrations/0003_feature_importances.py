from functools import partial

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def rename_key(apps: Apps, schema_editor: BaseDatabaseSchemaEditor, *, old: str, new: str) -> None:
    database = schema_editor.connection.alias
    explanations = apps.get_model("analysis", "StoredExplanation").objects.using(database)
    for pk in list(explanations.values_list("pk", flat=True)):
        stored = explanations.get(pk=pk)
        explanation = stored.data["explanation"]
        explanation[new] = explanation.pop(old)
        stored.save(update_fields=["data"])


class Migration(migrations.Migration):
    dependencies = [("analysis", "0002_named_indices")]

    operations = [
        migrations.RunPython(
            partial(rename_key, old="carriers", new="importances"),
            partial(rename_key, old="importances", new="carriers"),
        ),
    ]
