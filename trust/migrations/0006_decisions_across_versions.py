import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.manager
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("retrieval", "0009_readers_and_missing"),
        ("tenancy", "0006_first_password"),
        ("trust", "0005_translated_names"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Shelved",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("said", models.JSONField()),
            ],
            options={
                "abstract": False,
            },
            managers=[
                ("unscoped", django.db.models.manager.Manager()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="correction",
            name="one_waiting_correction",
        ),
        migrations.RemoveConstraint(
            model_name="correction",
            name="correction_has_chunk",
        ),
        migrations.AddField(
            model_name="correction",
            name="former_groups",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(max_length=100), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="correction",
            name="former_headings",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="correction",
            name="former_sentences",
            field=models.JSONField(db_default=[], default=list),
        ),
        migrations.AddField(
            model_name="correction",
            name="lowers_original",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name="correction",
            name="owes_notice",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name="correction",
            name="status",
            field=models.CharField(
                choices=[
                    ("pending", "waiting"),
                    ("applied", "applied"),
                    ("replaced", "replaced by a later one"),
                    ("rejected", "rejected"),
                    ("undone", "undone"),
                    ("adopted", "now in the document"),
                ],
                default="pending",
                max_length=20,
                verbose_name="status",
            ),
        ),
        migrations.AddConstraint(
            model_name="correction",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("corrected__isnull", False), ("status", "applied")),
                    ("status", "replaced"),
                    models.Q(models.Q(("status", "applied"), _negated=True), ("corrected", None)),
                    _connector="OR",
                ),
                name="correction_has_chunk",
            ),
        ),
        migrations.AddField(
            model_name="shelved",
            name="document",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="retrieval.document"
            ),
        ),
        migrations.AddField(
            model_name="shelved",
            name="other",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="retrieval.document",
            ),
        ),
        migrations.AddField(
            model_name="shelved",
            name="site",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenancy.site"
            ),
        ),
        migrations.AddField(
            model_name="shelved",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
    ]
