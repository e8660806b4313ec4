import json
from typing import Any

from django.db import migrations

BLOCK_BYTES = 1_000_000


def move_into_blocks(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("analysis", name).objects.using(schema_editor.connection.alias)

    def stored(content: bytes) -> Any:
        file = rows("StoredTexts").create()
        for start in range(0, len(content), BLOCK_BYTES):
            rows("TextBlock").create(file=file, content=content[start : start + BLOCK_BYTES])
        return file

    for pk in list(rows("TextModel").filter(study=None).values_list("pk", flat=True)):
        model = rows("TextModel").filter(pk=pk)
        model.update(table=stored(bytes(model.values_list("corpus", flat=True).get())))
    for pk in list(rows("TextBatch").filter(result__isnull=True).values_list("pk", flat=True)):
        batch = rows("TextBatch").filter(pk=pk)
        batch.update(sent=stored(json.dumps(batch.values_list("texts", flat=True).get()).encode()))
    # PostgreSQL alters no table while checks are pending.
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("analysis", "0014_texts_in_blocks")]

    operations = [
        migrations.RunPython(move_into_blocks, migrations.RunPython.noop),
        migrations.RemoveField(model_name="textbatch", name="texts"),
        migrations.RemoveField(model_name="textmodel", name="corpus"),
    ]
