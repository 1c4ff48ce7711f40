import django.db.models.deletion
import django.db.models.manager
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("feedback", "0001_initial"),
        ("retrieval", "0016_official_answers"),
        ("tenancy", "0008_invitations_and_notifications"),
        ("verification", "0011_official_answers"),
    ]

    operations = [
        migrations.CreateModel(
            name="Gap",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sample", models.BooleanField(default=False)),
                ("centre", models.BinaryField(help_text="The mean of its wordings' vectors, in float32.")),
                (
                    "weight",
                    models.PositiveIntegerField(default=0, help_text="How many vectors that is the mean of."),
                ),
                ("vector_model", models.CharField(max_length=500)),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenancy.site"
                    ),
                ),
            ],
            options={
                "verbose_name": "knowledge gap",
                "verbose_name_plural": "knowledge gaps",
            },
            managers=[
                ("unscoped", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="LanguageModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.CharField(max_length=500)),
                ("name", models.CharField(max_length=200)),
                ("sealed_key", models.TextField(blank=True)),
                ("input_price", models.DecimalField(decimal_places=4, max_digits=12, null=True)),
                ("output_price", models.DecimalField(decimal_places=4, max_digits=12, null=True)),
            ],
            options={
                "verbose_name": "language model",
                "verbose_name_plural": "language model",
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_language_model")
                ],
            },
        ),
        migrations.CreateModel(
            name="UnmetQuestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("closed_at", models.DateTimeField(null=True)),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("answer", "closed by an official answer"),
                            ("document", "closed by a document"),
                            ("dismissed", "dismissed"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "answer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="unmet",
                        to="verification.answer",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="retrieval.document",
                    ),
                ),
                (
                    "gap",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="feedback.gap",
                    ),
                ),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenancy.site"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
            managers=[
                ("unscoped", django.db.models.manager.Manager()),
            ],
        ),
    ]
