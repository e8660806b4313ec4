from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('surveys', '0016_draft_edits'),
    ]

    operations = [
        migrations.AddField(
            model_name='study',
            name='judged_up_to',
            field=models.PositiveBigIntegerField(blank=True, editable=False, null=True),
        ),
    ]
