import uuid

import django.db.models.deletion
import django.db.models.manager
from django.db import migrations, models

# Stamps that another transaction is replacing are skipped, so no writer waits for another.
_STAMPING = """
INSERT INTO retrieval_indexstamp (id, site_id, block)
SELECT gen_random_uuid(), site_id, id / 4096 AS block FROM retrieval_chunk WHERE published
GROUP BY site_id, block;

ALTER TABLE retrieval_indexstamp ADD CONSTRAINT indexstamp_site FOREIGN KEY (site_id)
    REFERENCES tenancy_site ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED;

CREATE OR REPLACE FUNCTION retrieval_stamp_sites() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    sites bigint[];
    blocks bigint[];
BEGIN
    IF TG_OP = 'UPDATE' THEN
        SELECT array_agg(site_id), array_agg(block) INTO sites, blocks FROM (
            SELECT DISTINCT site_id, id / 4096 AS block FROM (
                SELECT site_id, id, groups, term_count FROM before WHERE published
                UNION ALL
                SELECT site_id, id, groups, term_count FROM after WHERE published
            ) AS versions GROUP BY site_id, id, groups, term_count HAVING count(*) = 1
        ) AS touched;
    ELSE
        SELECT array_agg(site_id), array_agg(block) INTO sites, blocks FROM (
            SELECT DISTINCT site_id, id / 4096 AS block FROM changed WHERE published
        ) AS touched;
    END IF;
    IF sites IS NOT NULL THEN
        DELETE FROM retrieval_indexstamp WHERE id IN (
            SELECT id FROM retrieval_indexstamp
            WHERE (site_id, block) IN (SELECT * FROM unnest(sites, blocks)) FOR UPDATE SKIP LOCKED
        );
        INSERT INTO retrieval_indexstamp (id, site_id, block)
        SELECT gen_random_uuid(), * FROM unnest(sites, blocks);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER stamp_inserted AFTER INSERT ON retrieval_chunk REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION retrieval_stamp_sites();
CREATE TRIGGER stamp_deleted AFTER DELETE ON retrieval_chunk REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION retrieval_stamp_sites();
CREATE TRIGGER stamp_updated AFTER UPDATE ON retrieval_chunk
    REFERENCING OLD TABLE AS before NEW TABLE AS after
    FOR EACH STATEMENT EXECUTE FUNCTION retrieval_stamp_sites();
"""


class Migration(migrations.Migration):
    dependencies = [("retrieval", "0014_lines_and_checkpoints")]

    operations = [
        migrations.CreateModel(
            name="IndexStamp",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("block", models.BigIntegerField()),
                (
                    "site",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tenancy.site",
                    ),
                ),
            ],
            options={"abstract": False},
            managers=[("unscoped", django.db.models.manager.Manager())],
        ),
        migrations.RunSQL([_STAMPING], "DROP FUNCTION retrieval_stamp_sites CASCADE"),
    ]
