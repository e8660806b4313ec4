from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import migrations
from django.db.models import F, OuterRef, Subquery


def settle(apps: Any, schema_editor: Any) -> None:
    def rows(model: str) -> Any:
        return apps.get_model(model).objects.using(schema_editor.connection.alias)

    users = rows(settings.AUTH_USER_MODEL)
    demo = users.filter(username="demo@example.org")
    if rows("surveys.Study").filter(is_demo=False).exists() or users.count() > 1:
        demo.update(is_superuser=False, is_staff=False)

    # An invitation made the account and added it to the team in one transaction. Whether it was
    # mailed was not recorded.
    joined = rows("surveys.AuditEvent").filter(
        action="team", detail__startswith="added ", at__lt=F("user__date_joined") + timedelta(seconds=5)
    )
    for user_id in set(joined.values_list("user_id", flat=True)):
        rows("surveys.UnconfirmedAddress").create(user_id=user_id)

    # A panel's ID was stored as its person started. An imported one counts from now.
    started = rows("surveys.Response").filter(pk=OuterRef("response_id")).values("started_at")
    from_panels = rows("surveys.Identity").filter(
        response__source="survey", response__started_at__isnull=False
    )
    from_panels.update(stored_at=Subquery(started))


class Migration(migrations.Migration):
    dependencies = [("surveys", "0008_retention_and_addresses")]

    operations = [migrations.RunPython(settle, migrations.RunPython.noop)]
