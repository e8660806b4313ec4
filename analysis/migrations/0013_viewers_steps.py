import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('analysis', '0012_move_waiting_uploads'),
        ('surveys', '0016_draft_edits'),
    ]

    operations = [
        migrations.CreateModel(
            name='KeptReport',
            fields=[
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='surveys.study')),
                ('revision', models.PositiveBigIntegerField()),
                ('analysed', models.PositiveIntegerField()),
                ('html', models.TextField()),
                ('made_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='ShownSample',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('ids', models.BinaryField()),
                ('finished', models.PositiveIntegerField()),
                ('analysed', models.PositiveIntegerField()),
                ('revision', models.PositiveBigIntegerField(null=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='shown_samples', to='surveys.study')),
            ],
        ),
    ]
