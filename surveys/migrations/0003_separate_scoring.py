from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils import timezone

from surveys.core.questionnaire import Questionnaire, scored
from surveys.core.upgrades import scoring_of, without_keys
from surveys.studies.inclusion import checks_differ, judge_again


def separate_scoring(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    now = timezone.now()
    for study in apps.get_model("surveys", "Study").objects.using(schema_editor.connection.alias):
        versions = list(study.versions.order_by("number"))
        published = [one.definition for one in versions if one.published_at]
        draft = next((one.definition for one in versions if not one.published_at), None)
        # Earlier keys, and a draft's unpublished ones, can be restored from the history.
        scorings = [
            (
                f"as in version {one.number}" if one.published_at else "as in the draft",
                scoring_of([earlier.definition for earlier in versions[:at]]),
                one.published_at or now,
            )
            for at, one in enumerate(versions, start=1)
        ]
        scorings.append(("as in the published questionnaire", scoring_of(published, draft), now))
        last = None
        for note, scoring, made_at in scorings:
            if scoring != last:
                study.scorings.create(definition=scoring.as_stored(), note=note, created_at=made_at)
            last = scoring
        for version in versions:
            version.definition = without_keys(version.definition)
            version.save(update_fields=["definition"])
            asked = Questionnaire.model_validate(version.definition)
            read = scored(asked.with_scoring(scorings[-1][1]))
            if checks_differ(asked, read):
                judge_again(version.responses.all(), study=study, questionnaire=read)
        if published:
            # Scores that were wrong have changed, so workers must look again.
            study.revision += 1
            study.save(update_fields=["revision"])


class Migration(migrations.Migration):
    dependencies = [("surveys", "0002_scoring")]

    operations = [migrations.RunPython(separate_scoring)]
