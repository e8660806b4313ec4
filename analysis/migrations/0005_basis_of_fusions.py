from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def derive_basis(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A fusion older than the study's first real answer was planned, whatever was ticked."""
    # As it was then, which the type checker does not know.
    model: Any = apps.get_model("analysis", "Fusion")
    fusions = model.objects.using(schema_editor.connection.alias)
    for fusion in fusions.select_related("study"):
        responses = fusion.study.responses.filter(source__in=["survey", "imported"])
        # An imported person's times do not say when their answers could first be seen.
        later = responses.filter(source="survey", started_at__gt=fusion.created_at)
        if not fusion.from_data:
            fusion.basis = "declared"
        elif responses.count() > later.count():
            fusion.basis = "after_answers"
        else:
            fusion.basis = "simulated" if fusion.study.has_simulated else "before_answers"
        fusion.save(update_fields=["basis"])


class Migration(migrations.Migration):

    dependencies = [
        ("analysis", "0004_ids_of_uploaded_rows"),
    ]

    operations = [
        migrations.AddField(
            model_name="fusion",
            name="basis",
            field=models.CharField(
                choices=[
                    ("before_answers", "Before Answers"),
                    ("simulated", "Simulated"),
                    ("after_answers", "After Answers"),
                    ("declared", "Declared"),
                    ("withdrawn", "Withdrawn"),
                ],
                default="after_answers",
                max_length=14,
            ),
        ),
        migrations.AddField(
            model_name="fusionpreview",
            name="suggested",
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(derive_basis, migrations.RunPython.noop),
        migrations.RemoveField(model_name="fusion", name="from_data"),
    ]
