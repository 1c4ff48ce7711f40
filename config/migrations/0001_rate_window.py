from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    operations = [
        migrations.CreateModel(
            name="RateWindow",
            fields=[
                (
                    "subject",
                    models.CharField(
                        help_text="A keyed hash.", max_length=64, primary_key=True, serialize=False
                    ),
                ),
                ("ends_at", models.DateTimeField()),
                ("count", models.PositiveIntegerField()),
            ],
        ),
        migrations.RunSQL("ALTER TABLE config_ratewindow SET UNLOGGED", migrations.RunSQL.noop),
    ]
