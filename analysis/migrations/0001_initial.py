import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('surveys', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Pulse',
            fields=[
                ('lane', models.CharField(choices=[('quick', 'Quick'), ('bulk', 'Bulk')], max_length=5, primary_key=True, serialize=False)),
                ('at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Screening',
            fields=[
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='surveys.study')),
                ('revision', models.PositiveBigIntegerField()),
                ('typical_seconds', models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name='ServedModel',
            fields=[
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='served', serialize=False, to='surveys.study')),
                ('fingerprint', models.CharField(max_length=32)),
                ('layout', models.JSONField()),
                ('from_items', models.BinaryField()),
                ('from_traits', models.BinaryField()),
                ('membership', models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name='UnfilteredHeadline',
            fields=[
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='surveys.study')),
                ('revision', models.PositiveBigIntegerField()),
                ('fingerprint', models.CharField(max_length=32)),
                ('predictable', models.PositiveIntegerField()),
                ('mean_skill', models.FloatField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=255)),
                ('size', models.PositiveBigIntegerField()),
                ('reading', models.JSONField(blank=True, default=dict)),
                ('preview', models.JSONField(blank=True, null=True)),
                ('choices', models.JSONField(blank=True, default=dict)),
                ('outcome', models.JSONField(blank=True, null=True)),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Watermark',
            fields=[
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='surveys.study')),
                ('revision', models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='ActList',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('acts', models.JSONField()),
                ('verdicts', models.JSONField(blank=True, null=True)),
                ('choices', models.JSONField(default=dict)),
                ('owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Corpus',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name_plural': 'corpora',
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='CorpusFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('column', models.TextField(blank=True)),
                ('digest', models.CharField(blank=True, max_length=64)),
                ('state', models.CharField(choices=[('arriving', 'Arriving'), ('waiting', 'Waiting'), ('ready', 'Ready')], default='arriving', max_length=8)),
                ('sentence_count', models.PositiveBigIntegerField(default=0)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('corpus', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='files', to='analysis.corpus')),
            ],
        ),
        migrations.CreateModel(
            name='CorpusBlock',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('content', models.BinaryField()),
                ('file', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='blocks', to='analysis.corpusfile')),
            ],
        ),
        migrations.CreateModel(
            name='CorpusSentence',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('terms', models.TextField()),
                ('file', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sentences', to='analysis.corpusfile')),
            ],
        ),
        migrations.CreateModel(
            name='Fusion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('question_key', models.CharField(max_length=500)),
                ('groups', models.JSONField(blank=True, default=list)),
                ('reason', models.TextField(blank=True)),
                ('from_data', models.BooleanField(default=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('author', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='fusions', to='surveys.study')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='FusionPreview',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('question_key', models.CharField(max_length=500)),
                ('grouping', models.CharField(max_length=1100)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='fusion_previews', to='surveys.study')),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('handler', models.CharField(max_length=100)),
                ('subject', models.CharField(max_length=600)),
                ('arguments', models.JSONField(blank=True, default=dict)),
                ('lane', models.CharField(choices=[('quick', 'Quick'), ('bulk', 'Bulk')], default='bulk', max_length=5)),
                ('backlog', models.BooleanField(default=False)),
                ('state', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='queued', max_length=9)),
                ('attempt', models.PositiveIntegerField(default=0)),
                ('setbacks', models.PositiveSmallIntegerField(default=0)),
                ('worker', models.CharField(blank=True, max_length=100)),
                ('progress', models.FloatField(default=0)),
                ('message', models.TextField(blank=True)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('alive_at', models.DateTimeField(blank=True, null=True)),
                ('finished_at', models.DateTimeField(blank=True, null=True)),
                ('study', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='surveys.study')),
            ],
        ),
        migrations.CreateModel(
            name='PraiseJudge',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('language', models.CharField(max_length=2)),
                ('acts', models.PositiveIntegerField()),
                ('weights', models.BinaryField()),
                ('category_weights', models.JSONField(default=dict)),
                ('figures', models.JSONField(default=list)),
                ('owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='PraiseLexicon',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('entries', models.JSONField()),
                ('owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('live', 'Live'), ('paper', 'Paper')], max_length=5)),
                ('revision', models.PositiveBigIntegerField()),
                ('seed', models.PositiveIntegerField()),
                ('people', models.PositiveIntegerField()),
                ('libraries', models.JSONField(default=dict)),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(blank=True, null=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='surveys.study')),
            ],
        ),
        migrations.CreateModel(
            name='Evaluation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('question_key', models.CharField(max_length=500)),
                ('grouping', models.CharField(blank=True, max_length=1100)),
                ('model', models.CharField(max_length=30)),
                ('fingerprint', models.CharField(max_length=32)),
                ('n', models.PositiveIntegerField()),
                ('accuracy', models.FloatField(null=True)),
                ('baseline_accuracy', models.FloatField(null=True)),
                ('skill', models.FloatField(null=True)),
                ('balanced_accuracy', models.FloatField(null=True)),
                ('macro_f1', models.FloatField(null=True)),
                ('verdict', models.CharField(blank=True, max_length=11)),
                ('details', models.JSONField(default=dict)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='evaluations', to='surveys.study')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='evaluations', to='analysis.run')),
            ],
        ),
        migrations.CreateModel(
            name='FoldModel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fold', models.PositiveSmallIntegerField()),
                ('from_items', models.BinaryField()),
                ('served', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='folds', to='analysis.servedmodel')),
            ],
        ),
        migrations.CreateModel(
            name='StoredExplanation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('question_key', models.CharField(max_length=500)),
                ('grouping', models.CharField(blank=True, max_length=1100)),
                ('fingerprint', models.CharField(max_length=32)),
                ('data', models.JSONField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='explanations', to='surveys.study')),
            ],
        ),
        migrations.CreateModel(
            name='Summary',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('revision', models.PositiveBigIntegerField()),
                ('data', models.JSONField()),
                ('computed_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='summaries', to='surveys.study')),
            ],
            options={
                'verbose_name_plural': 'summaries',
            },
        ),
        migrations.CreateModel(
            name='TextModel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('method', models.CharField(max_length=50)),
                ('options', models.JSONField(default=dict)),
                ('corpus', models.BinaryField(default=b'')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('trained_at', models.DateTimeField(blank=True, null=True)),
                ('fingerprint', models.CharField(blank=True, max_length=32)),
                ('sample_ids', models.JSONField(blank=True, default=list)),
                ('vectors', models.BinaryField(default=b'')),
                ('fitted', models.BinaryField(default=b'')),
                ('item_model', models.BinaryField(default=b'')),
                ('report', models.JSONField(blank=True, default=dict)),
                ('comparison', models.JSONField(blank=True, default=dict)),
                ('owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='text_models', to='surveys.study')),
            ],
        ),
        migrations.CreateModel(
            name='TextBatch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('texts', models.JSONField(blank=True, default=list)),
                ('explains', models.BooleanField(default=False)),
                ('result', models.JSONField(blank=True, null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
                ('model', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='batches', to='analysis.textmodel')),
            ],
            options={
                'verbose_name_plural': 'text batches',
            },
        ),
        migrations.CreateModel(
            name='UploadContent',
            fields=[
                ('upload', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='analysis.upload')),
                ('content', models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name='upload',
            name='job',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='analysis.job'),
        ),
        migrations.AddField(
            model_name='upload',
            name='study',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to='surveys.study'),
        ),
        migrations.AddField(
            model_name='upload',
            name='user',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to=settings.AUTH_USER_MODEL),
        ),
        migrations.CreateModel(
            name='AskedAct',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('question_key', models.CharField(max_length=500)),
                ('act', models.TextField()),
                ('verdict', models.CharField(max_length=16)),
                ('probability', models.FloatField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='asked_acts', to='surveys.study')),
            ],
            options={
                'ordering': ['id'],
                'constraints': [models.UniqueConstraint(fields=('study', 'question_key'), name='act_asked_once')],
            },
        ),
        migrations.CreateModel(
            name='Assessment',
            fields=[
                ('response', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='surveys.response')),
                ('flagged', models.BooleanField()),
                ('priority', models.FloatField()),
                ('indices', models.BinaryField()),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assessments', to='surveys.study')),
            ],
            options={
                'indexes': [models.Index(fields=['study', '-priority', 'response'], name='suspect_first'), models.Index(condition=models.Q(('flagged', True)), fields=['study', '-priority', 'response'], name='flagged_first')],
            },
        ),
        migrations.AddConstraint(
            model_name='corpus',
            constraint=models.UniqueConstraint(fields=('owner', 'name'), name='corpus_name_once'),
        ),
        migrations.AddConstraint(
            model_name='corpus',
            constraint=models.UniqueConstraint(condition=models.Q(('owner', None)), fields=('name',), name='corpus_ownerless_once'),
        ),
        migrations.AddConstraint(
            model_name='fusionpreview',
            constraint=models.UniqueConstraint(fields=('study', 'question_key', 'grouping'), name='fusion_preview_once'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['state', 'lane', 'due_at'], name='analysis_jo_state_22ed67_idx'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['handler', 'subject'], name='analysis_jo_handler_b08da0_idx'),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(condition=models.Q(('state', 'running')), fields=('handler', 'subject'), name='twins_never_overlap'),
        ),
        migrations.AddConstraint(
            model_name='praisejudge',
            constraint=models.UniqueConstraint(fields=('owner', 'name'), name='praisejudge_name_once'),
        ),
        migrations.AddConstraint(
            model_name='praisejudge',
            constraint=models.UniqueConstraint(condition=models.Q(('owner', None)), fields=('name',), name='praisejudge_ownerless_once'),
        ),
        migrations.AddConstraint(
            model_name='praiselexicon',
            constraint=models.UniqueConstraint(fields=('owner', 'name'), name='praiselexicon_name_once'),
        ),
        migrations.AddConstraint(
            model_name='praiselexicon',
            constraint=models.UniqueConstraint(condition=models.Q(('owner', None)), fields=('name',), name='praiselexicon_ownerless_once'),
        ),
        migrations.AddConstraint(
            model_name='evaluation',
            constraint=models.UniqueConstraint(fields=('study', 'question_key', 'grouping', 'model'), name='evaluation_once'),
        ),
        migrations.AddConstraint(
            model_name='foldmodel',
            constraint=models.UniqueConstraint(fields=('served', 'fold'), name='fold_model_once'),
        ),
        migrations.AddConstraint(
            model_name='storedexplanation',
            constraint=models.UniqueConstraint(fields=('study', 'question_key'), name='explanation_once'),
        ),
        migrations.AddConstraint(
            model_name='summary',
            constraint=models.UniqueConstraint(fields=('study', 'name'), name='summary_once'),
        ),
    ]
