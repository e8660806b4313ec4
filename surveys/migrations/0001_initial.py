import django.db.models.deletion
import django.utils.timezone
import surveys.models.responses
import surveys.models.studies
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(unique=True)),
                ('name', models.CharField(max_length=200)),
                ('state', models.CharField(choices=[('draft', 'Draft'), ('open', 'Open'), ('paused', 'Paused'), ('closed', 'Closed')], default='draft', max_length=10)),
                ('opens_at', models.DateTimeField(blank=True, null=True)),
                ('closes_at', models.DateTimeField(blank=True, null=True)),
                ('target_completes', models.PositiveIntegerField(blank=True, null=True)),
                ('closed_at_target', models.BooleanField(default=False, editable=False)),
                ('shows_results', models.BooleanField(default=True)),
                ('shared_computers', models.BooleanField(default=False)),
                ('panel', models.JSONField(blank=True, default=dict)),
                ('test_key', models.CharField(default=surveys.models.studies.new_test_key, max_length=32)),
                ('exclusion_rules', models.JSONField(blank=True, default=dict)),
                ('rules_locked_at', models.DateTimeField(blank=True, null=True)),
                ('seed', models.PositiveIntegerField(default=0)),
                ('has_simulated', models.BooleanField(default=False)),
                ('revision', models.PositiveBigIntegerField(default=0)),
                ('erased_in', models.PositiveBigIntegerField(default=0, editable=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'verbose_name_plural': 'studies',
            },
        ),
        migrations.CreateModel(
            name='ApiToken',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='api_tokens', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='ImportedFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('fingerprint', models.JSONField()),
                ('missing', models.JSONField(blank=True, default=list)),
                ('added', models.PositiveIntegerField()),
                ('created_study', models.BooleanField(default=False)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='imported_files', to='surveys.study')),
            ],
        ),
        migrations.CreateModel(
            name='AuditEvent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('action', models.CharField(max_length=30)),
                ('detail', models.TextField(blank=True)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='events', to='surveys.study')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Version',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('definition', models.JSONField()),
                ('published_at', models.DateTimeField(blank=True, null=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='versions', to='surveys.study')),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.CreateModel(
            name='Response',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.UUIDField(blank=True, default=uuid.uuid4, null=True)),
                ('source', models.CharField(choices=[('survey', 'Survey'), ('imported', 'Imported'), ('simulated', 'Simulated'), ('test', 'Test link')], default='survey', max_length=10)),
                ('status', models.CharField(choices=[('partial', 'Partial'), ('complete', 'Complete'), ('screened_out', 'Screened out'), ('withdrawn', 'Withdrawn')], default='partial', max_length=12)),
                ('answers', models.BinaryField()),
                ('page_seconds', models.BinaryField(default=b'')),
                ('order_seed', models.PositiveIntegerField(default=surveys.models.responses.new_order_seed)),
                ('pages_done', models.PositiveSmallIntegerField(default=0)),
                ('turn', models.PositiveIntegerField(default=0)),
                ('page_shown_at', models.DateTimeField(blank=True, null=True)),
                ('started_at', models.DateTimeField(blank=True, default=django.utils.timezone.now, null=True)),
                ('finished_at', models.DateTimeField(blank=True, null=True)),
                ('checks', models.JSONField(blank=True, default=list)),
                ('passed_checks', models.BooleanField(default=True)),
                ('review', models.CharField(blank=True, choices=[('', 'Not reviewed'), ('include', 'Included by a reviewer'), ('exclude', 'Excluded by a reviewer')], default='', max_length=7)),
                ('review_note', models.TextField(blank=True, default='')),
                ('included', models.BooleanField(default=False)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='responses', to='surveys.study')),
                ('version', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='responses', to='surveys.version')),
            ],
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.PositiveSmallIntegerField(choices=[(1, 'Viewer'), (2, 'Analyst'), (3, 'Owner')])),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to='surveys.study')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('study', 'user'), name='one_role_each')],
            },
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('email', models.CharField(max_length=150)),
                ('role', models.PositiveSmallIntegerField(choices=[(1, 'Viewer'), (2, 'Analyst'), (3, 'Owner')])),
                ('token_hash', models.CharField(max_length=64, unique=True)),
                ('expires_at', models.DateTimeField()),
                ('invited_by', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='surveys.study')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('study', 'email'), name='invited_once')],
            },
        ),
        migrations.CreateModel(
            name='Identity',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('external_id', models.CharField(max_length=200)),
                ('details', models.JSONField(blank=True, default=dict)),
                ('response', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='identity', to='surveys.response')),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='identities', to='surveys.study')),
            ],
            options={
                'verbose_name_plural': 'identities',
                'constraints': [models.UniqueConstraint(fields=('study', 'external_id'), name='one_response_per_id')],
            },
        ),
        migrations.CreateModel(
            name='TextSample',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('question_key', models.CharField(max_length=500)),
                ('number', models.PositiveSmallIntegerField(default=0)),
                ('text', models.TextField()),
                ('written_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('response', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='texts', to='surveys.response')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('response', 'question_key', 'number'), name='text_sample_once')],
            },
        ),
        migrations.AddConstraint(
            model_name='version',
            constraint=models.UniqueConstraint(fields=('study', 'number'), name='version_number_once'),
        ),
        migrations.AddConstraint(
            model_name='version',
            constraint=models.UniqueConstraint(condition=models.Q(('published_at', None)), fields=('study',), name='one_draft'),
        ),
        migrations.AddIndex(
            model_name='response',
            index=models.Index(fields=['study', 'status', 'included', 'source', 'version', 'pages_done', 'page_shown_at'], name='surveys_res_study_i_b94f01_idx'),
        ),
        migrations.AddIndex(
            model_name='response',
            index=models.Index(condition=models.Q(('review', ''), _negated=True), fields=['study', 'review'], name='reviewed'),
        ),
        migrations.AddConstraint(
            model_name='response',
            constraint=models.UniqueConstraint(condition=models.Q(('token__isnull', False)), fields=('token',), name='token_once'),
        ),
        migrations.AddConstraint(
            model_name='response',
            constraint=models.CheckConstraint(condition=models.Q(('included', False), models.Q(('status', 'complete'), models.Q(('source', 'test'), _negated=True)), _connector='OR'), name='only_real_completes_are_included'),
        ),
    ]
