from typing import Any

from django.db import migrations

# These summaries now say how many people each figure rests on. Their pages compute them again.
OUTDATED = ("analysis.scales.queries.summarise_scales", "analysis.quality.queries.summarise_quality")


def drop_outdated_summaries(apps: Any, schema_editor: Any) -> None:
    summaries = apps.get_model("analysis", "Summary").objects.using(schema_editor.connection.alias)
    summaries.filter(name__in=OUTDATED).delete()


class Migration(migrations.Migration):
    dependencies = [("analysis", "0006_notes_on_files_and_estimates")]

    operations = [migrations.RunPython(drop_outdated_summaries, migrations.RunPython.noop)]
