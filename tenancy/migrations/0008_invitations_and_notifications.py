import re
from typing import Any

import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


def take_addresses_from_usernames(apps: Any, schema_editor: Any) -> None:
    """Until now an address could only be given as a username, such as acme/main/ana@example.com."""
    accounts = apps.get_model("tenancy", "User").objects.filter(email="", identity=None)
    for pk, username in accounts.filter(username__contains="@").values_list("pk", "username"):
        if re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", name := username.rpartition("/")[2]):
            accounts.filter(pk=pk).update(email=name.lower())


class Migration(migrations.Migration):
    dependencies = [
        ("tenancy", "0007_date_order"),
    ]

    operations = [
        migrations.AddField(
            model_name="apikey",
            name="label",
            field=models.CharField(blank=True, db_default="", max_length=100, verbose_name="label"),
        ),
        migrations.AddField(
            model_name="apikey",
            name="last_used_at",
            field=models.DateTimeField(editable=False, null=True, verbose_name="last used"),
        ),
        migrations.AddField(
            model_name="user",
            name="language",
            field=models.CharField(blank=True, db_default="", help_text="Of their mail.", max_length=10),
        ),
        migrations.AddField(
            model_name="user",
            name="link_number",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="user",
            name="muted_topics",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(max_length=20), blank=True, db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="wants_mail",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.CreateModel(
            name="Notification",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("answered", "Answered"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("documented", "Documented"),
                            ("digest", "Digest"),
                            ("returned", "Returned"),
                            ("source_failed", "Source Failed"),
                            ("budget_low", "Budget Low"),
                            ("budget_spent", "Budget Spent"),
                        ],
                        max_length=20,
                    ),
                ),
                ("path", models.CharField(max_length=300)),
                ("details", models.JSONField(default=dict)),
                (
                    "occasion",
                    models.CharField(
                        blank=True, help_text="A person is told of each one once.", max_length=100
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("is_read", models.BooleanField(default=False)),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenancy.site"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
            managers=[
                ("unscoped", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Outgoing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "channel",
                    models.CharField(choices=[("mail", "Mail"), ("webhook", "Webhook")], max_length=10),
                ),
                ("due_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("error", models.CharField(blank=True, max_length=200)),
                (
                    "notification",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenancy.notification",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outgoing",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="notification",
            constraint=models.UniqueConstraint(
                condition=models.Q(("occasion", ""), _negated=True),
                fields=("site", "user", "kind", "occasion"),
                name="told_once",
            ),
        ),
        migrations.RunPython(take_addresses_from_usernames, migrations.RunPython.noop),
    ]
