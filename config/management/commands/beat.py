from typing import Any

from django.core.management.base import BaseCommand

from config.runtime import database, roles


class Command(BaseCommand):
    help = "Run the scheduler alone. Of several on one database, one works and the others stand by."

    def handle(self, *args: Any, **options: Any) -> None:
        with roles.supervised() as started:
            database.prepare()
            started.start_beat()
            started.keep_alive()
