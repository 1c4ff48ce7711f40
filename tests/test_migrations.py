from io import StringIO

from django.core.management import call_command


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", dry_run=True, stdout=(printed := StringIO()))
    assert printed.getvalue() == "No changes detected\n"
