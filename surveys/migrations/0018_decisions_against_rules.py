from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("surveys", "0017_judged_up_to")]

    operations = [
        migrations.AddField(
            model_name="response",
            name="against_rules",
            field=models.BooleanField(blank=True, null=True),
        ),
        migrations.AddIndex(
            model_name="response",
            index=models.Index(
                condition=models.Q(("against_rules", True)), fields=["study"], name="against_rules"
            ),
        ),
    ]
