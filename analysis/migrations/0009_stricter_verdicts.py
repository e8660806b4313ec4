from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F


def train_again(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A new revision marks the stored verdicts as stale, and makes the workers replace them."""
    database = schema_editor.connection.alias
    trained = apps.get_model("analysis", "Run").objects.using(database).values("study")
    studies = apps.get_model("surveys", "Study").objects.using(database)
    studies.filter(pk__in=trained).update(revision=F("revision") + 1)


class Migration(migrations.Migration):
    dependencies = [("analysis", "0008_checked_uploads")]

    operations = [migrations.RunPython(train_again, migrations.RunPython.noop)]
