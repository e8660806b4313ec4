from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

NO_BETTER = "On held-out authors, this did not clearly beat ignoring the text."


def annotate_estimates(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Give each stored estimate its class and its warning."""
    batches = apps.get_model("analysis", "TextBatch").objects.using(schema_editor.connection.alias)
    stored = batches.filter(result__isnull=False).values_list("pk", "explains", "model__report")
    for pk, explains, report in list(stored):
        classes = {one["name"]: one["classes"][1] for one in report.get("scales", ()) if one["classes"]}
        clear = {one["label"]: "" for one in report.get("labels", ()) if one["gain_low"] > 0}
        result: Any = batches.values_list("result", flat=True).get(pk=pk)
        if explains:
            for label in result["labels"]:
                label["warning"] = clear.get(label["scale"]["name"], NO_BETTER)
        else:
            for row in result:
                row += [classes.get(row[1], ""), "" if row[5] else clear.get(row[1], NO_BETTER)]
        batches.filter(pk=pk).update(result=result)


class Migration(migrations.Migration):

    dependencies = [
        ('analysis', '0005_basis_of_fusions'),
    ]

    operations = [
        migrations.AddField(
            model_name='corpusfile',
            name='encoding',
            field=models.TextField(blank=True, default=''),
        ),
        migrations.AddField(
            model_name='corpusfile',
            name='notes',
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name='corpusfile',
            name='sheet',
            field=models.TextField(blank=True, default=''),
        ),
        migrations.AddField(
            model_name='textbatch',
            name='file_name',
            field=models.CharField(blank=True, default='', max_length=255),
        ),
        migrations.RunPython(annotate_estimates),
    ]
