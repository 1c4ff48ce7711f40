from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("verification", "0009_computed_citations")]

    operations = [
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(condition=models.Q(sample=True), fields=["site"], name="sample_answers"),
        ),
        migrations.AddIndex(
            model_name="citation",
            index=models.Index(
                condition=~models.Q(former_groups=[]), fields=["answer"], name="former_citations"
            ),
        ),
    ]
