from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("retrieval", "0013_reading_version")]

    operations = [
        migrations.AddField("revision", "line", models.PositiveSmallIntegerField(default=0, db_default=0)),
        migrations.AddField("revision", "checkpoint", models.JSONField(default=dict, db_default={})),
        migrations.RemoveIndex("revision", "revision_pending"),
        migrations.AddIndex(
            "revision",
            models.Index(
                fields=["site", "line", "queued_at", "id"],
                condition=models.Q(status__in=("queued", "processing")),
                name="revision_pending",
            ),
        ),
    ]
