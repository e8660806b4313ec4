from typing import Any

from django.db import migrations


def move_into_blocks(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("analysis", name).objects.using(schema_editor.connection.alias)

    for old in rows("UploadContent").iterator(1):
        file = rows("UploadFile").create(is_packed=old.is_packed)
        rows("UploadBlock").create(file=file, content=old.content)
        rows("Upload").filter(pk=old.pk).update(file=file)
    # PostgreSQL drops no table while checks are pending.
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("analysis", "0011_uploads_in_blocks")]

    operations = [
        migrations.RunPython(move_into_blocks, migrations.RunPython.noop),
        migrations.DeleteModel(name="UploadContent"),
    ]
