from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("retrieval", "0008_translated_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="DiscardedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
            ],
        ),
        migrations.AddField(
            model_name="document",
            name="awaits_version",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="document",
            name="changed_by_others",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="document",
            name="deleted_parts",
            field=models.JSONField(blank=True, db_default=[], default=list),
        ),
        migrations.AddField(
            model_name="document",
            name="edited",
            field=models.JSONField(blank=True, db_default={}, default=dict),
        ),
        migrations.AddField(
            model_name="document",
            name="missing_since",
            field=models.DateTimeField(blank=True, null=True, verbose_name="missing since"),
        ),
        migrations.AddField(
            model_name="revision",
            name="audience",
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name="document",
            name="sender_verified",
            field=models.BooleanField(
                db_default=True,
                default=True,
                help_text="False if a message may have a forged sender.",
                verbose_name="sender verified",
            ),
        ),
    ]
