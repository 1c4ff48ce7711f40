from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from config.runtime import database, first_password, roles
from tenancy.accounts import ensure_first_site


class Command(BaseCommand):
    help = "Run the web server alone. It needs `models` on the same machine."

    def add_arguments(self, parser: ArgumentParser) -> None:
        roles.add_address_options(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        roles.require_free_port(host, port)
        with roles.supervised() as started:
            database.prepare()
            with database.one_process_at_a_time():
                operator, how_to_sign_in = first_password.operator()
                ensure_first_site(operator)
            started.start_web(host, port)
            self.stdout.write(f"Lastro is listening at http://{roles.address(host, port)}/\n{how_to_sign_in}")
            self.stdout.flush()
            started.keep_alive()
