import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("verification", "0007_answer_layout"),
    ]

    operations = [
        migrations.AddField(
            model_name="citation",
            name="former_groups",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(max_length=100), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="citation",
            name="partial",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
