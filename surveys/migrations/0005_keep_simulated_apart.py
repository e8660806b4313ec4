from typing import Any

from django.db import migrations
from django.db.models import F


def keep_simulated_apart(apps: Any, schema_editor: Any) -> None:
    """Mark the demo. Where a study holds real and simulated people, analyse only one group.

    The other group is excluded as a reviewer would exclude it, so nothing is lost.
    """
    studies = apps.get_model("surveys", "Study").objects.using(schema_editor.connection.alias)
    responses = apps.get_model("surveys", "Response").objects.using(schema_editor.connection.alias)
    simulated = studies.filter(has_simulated=True)
    simulated.filter(slug="demo", memberships__user__username="demo@example.org").update(
        is_demo=True
    )
    for study in simulated:
        people = responses.filter(study=study).exclude(status="withdrawn")
        real = people.filter(source__in=("survey", "imported"))
        if not real.exists():
            continue
        left_out = real if study.is_demo else people.filter(source="simulated")
        left_out.update(included=False, review="exclude")
        left_out.filter(review_note="").update(
            review_note="Real and simulated people are not analysed together."
        )
        studies.filter(pk=study.pk).update(revision=F("revision") + 1)


class Migration(migrations.Migration):
    dependencies = [("surveys", "0004_entry_and_demo")]

    operations = [migrations.RunPython(keep_simulated_apart, migrations.RunPython.noop)]
