from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('surveys', '0013_pictures'),
    ]

    operations = [
        migrations.AddField(
            model_name='response',
            name='bot_signs',
            field=models.PositiveSmallIntegerField(default=0),
        ),
    ]
