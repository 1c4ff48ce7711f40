from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("retrieval", "0012_date_order"),
    ]

    operations = [
        migrations.AlterField(
            model_name="revision",
            name="reading_version",
            field=models.PositiveSmallIntegerField(db_default=0, db_index=True, default=2),
        ),
    ]
