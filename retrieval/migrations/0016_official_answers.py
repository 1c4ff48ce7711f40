from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("retrieval", "0015_index_stamps"),
    ]

    operations = [
        migrations.AddField(
            model_name="document",
            name="is_official_answer",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
