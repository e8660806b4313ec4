from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('analysis', '0006_notes_on_files_and_estimates'),
    ]

    operations = [
        migrations.AddField(
            model_name='upload',
            name='summary',
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='uploadcontent',
            name='is_packed',
            field=models.BooleanField(default=False),
        ),
    ]
