import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("assistant", "0002_sync_sources"),
        ("retrieval", "0009_readers_and_missing"),
    ]

    operations = [
        migrations.AddField(
            model_name="synceditem",
            name="digest",
            field=models.CharField(db_default="", default="", max_length=64),
        ),
        migrations.AddField(
            model_name="synceditem",
            name="missing_since",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="syncsource",
            name="rejects_forged_senders",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name="synceditem",
            name="document",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="synced_items",
                to="retrieval.document",
            ),
        ),
    ]
