from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from config.runtime import database, roles


class Command(BaseCommand):
    help = "Run a task worker alone. It needs `models` on the same machine, and a `beat` somewhere."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--concurrency",
            type=int,
            default=1,
            help="tasks at once, and twice as many small uploads; default: 1",
        )

    def handle(self, *args: Any, concurrency: int, **options: Any) -> None:
        if concurrency < 1:
            raise CommandError("--concurrency must be 1 or more.")
        with roles.supervised() as started:
            database.prepare()
            started.start_worker(str(concurrency))
            started.keep_alive()
