from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('surveys', '0014_bot_signs'),
    ]

    operations = [
        migrations.AddField(
            model_name='study',
            name='discards_simulated',
            field=models.BooleanField(default=False, editable=False),
        ),
    ]
