from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

INDICES_OF_0_1_0 = [
    "careless_score",
    "attention_failed",
    "repeat_agreement",
    "longstring",
    "mean_run",
    "irv",
    "mahalanobis",
    "even_odd",
    "synonyms",
    "antonyms",
    "person_total",
    "total_seconds",
    "seconds_per_answer",
    "speed",
    "fastest_page",
    "duplicates",
    "misfit",
    "haste",
    "repetition",
    "same_as_last",
    "same_as_cycle",
    "failed_checks",
    "earlier_duplicates",
    "items_answered",
    "answered_share",
]


def name_indices(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    database = schema_editor.connection.alias
    screenings = apps.get_model("analysis", "Screening").objects.using(database)
    screenings.update(index_names=INDICES_OF_0_1_0)
    # These belong to a first assessment that never finished, which starts again.
    assessments = apps.get_model("analysis", "Assessment").objects.using(database)
    assessments.exclude(study__in=screenings.values("study")).delete()


def drop_summaries(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """They are a cache whose names and shapes have changed. Their pages compute them again."""
    database = schema_editor.connection.alias
    apps.get_model("analysis", "Summary").objects.using(database).delete()


class Migration(migrations.Migration):
    dependencies = [("analysis", "0001_initial")]

    operations = [
        migrations.RenameField("job", "setbacks", "failures"),
        migrations.AddField("screening", "index_names", models.JSONField(default=list)),
        migrations.RunPython(name_indices, migrations.RunPython.noop),
        migrations.RunPython(drop_summaries, migrations.RunPython.noop),
    ]
