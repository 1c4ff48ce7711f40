from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("verification", "0010_dashboard_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="official",
            field=models.JSONField(db_default={}, default=dict),
        ),
    ]
