from django.db import migrations, models

INDICES_OF_0_1_0 = ['careless_score', 'attention_failed', 'repeat_agreement', 'longstring', 'mean_run', 'irv', 'mahalanobis', 'even_odd', 'synonyms', 'antonyms', 'person_total', 'total_seconds', 'seconds_per_answer', 'speed', 'fastest_page', 'duplicates', 'misfit', 'haste', 'repetition', 'same_as_last', 'same_as_cycle', 'failed_checks', 'earlier_duplicates', 'items_answered', 'answered_share']


def name_indices(apps, schema_editor):
    Screening = apps.get_model('analysis', 'Screening')
    Screening.objects.update(index_names=INDICES_OF_0_1_0)
    # These belong to a first assessment that never finished, which starts again.
    assessments = apps.get_model('analysis', 'Assessment').objects
    assessments.exclude(study__in=Screening.objects.values('study')).delete()


def drop_summaries(apps, schema_editor):
    """They are named after functions that have moved, and pages compute them again."""
    apps.get_model('analysis', 'Summary').objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [('analysis', '0001_initial')]

    operations = [
        migrations.RenameField('job', 'setbacks', 'failures'),
        migrations.AddField('screening', 'index_names', models.JSONField(default=list)),
        migrations.RunPython(name_indices, migrations.RunPython.noop),
        migrations.RunPython(drop_summaries, migrations.RunPython.noop),
    ]
