from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

import inference
from config.runtime import database, roles


class Command(BaseCommand):
    help = "Run the model process alone, for the web servers and workers of this machine."

    def handle(self, *args: Any, **options: Any) -> None:
        if inference.is_listening():
            raise CommandError(f"A model process is already listening on {settings.LASTRO_MODEL_SOCKET}.")
        with roles.supervised() as started:
            started.start_models()
            database.prepare()
            started.wait_for_models()
            self.stdout.write(f"The models are ready on {settings.LASTRO_MODEL_SOCKET}")
            self.stdout.flush()
            started.keep_alive()
