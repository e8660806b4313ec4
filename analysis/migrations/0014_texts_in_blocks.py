import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('analysis', '0013_viewers_steps'),
    ]

    operations = [
        migrations.CreateModel(
            name='StoredTexts',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('arriving_since', models.DateTimeField(blank=True, null=True)),
            ],
            options={
                'verbose_name_plural': 'stored texts',
            },
        ),
        migrations.AddField(
            model_name='textbatch',
            name='sent',
            field=models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='batch', to='analysis.storedtexts'),
        ),
        migrations.AddField(
            model_name='textmodel',
            name='table',
            field=models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='model', to='analysis.storedtexts'),
        ),
        migrations.CreateModel(
            name='TextBlock',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('content', models.BinaryField()),
                ('file', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='blocks', to='analysis.storedtexts')),
            ],
        ),
    ]
