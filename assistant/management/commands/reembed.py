import time
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

import inference
from assistant.documents.locks import exclusively
from assistant.documents.upkeep import complete_masked_index
from assistant.management.base import LastroCommand
from retrieval import model_change, spaces
from retrieval.models import VectorSpace


class Command(LastroCommand):
    help = "Move search to another embedding model while it keeps answering. Run again, it resumes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--model", help="a name on the hub or a folder; default: LASTRO_EMBEDDING_MODEL")
        parser.add_argument(
            "--grace",
            type=int,
            default=60,
            metavar="SECONDS",
            help="how long the old vectors stay for searches under way; default: 60",
        )

    def handle(self, *args: Any, model: str | None, grace: int, **options: Any) -> None:
        if grace < 0:
            raise CommandError("--grace must be 0 or more.")
        model = model or settings.LASTRO_EMBEDDING_MODEL
        with exclusively("reembed") as alone:
            if not alone:
                raise CommandError("Another `reembed` is running.")
            try:
                _move_to(model)
            except inference.InferenceError as error:
                raise CommandError(f"{error}\nSearch still uses {spaces.active_model()}.") from error
            self.stdout.write(f"Search uses {model}.")
            if VectorSpace.objects.filter(active=False).exists() and model_change.others_may_be_searching():
                self.stderr.write(f"Keeping the old vectors for {grace} seconds, for searches under way.")
                time.sleep(grace)
            model_change.drop_unused_spaces()
        if model != settings.LASTRO_EMBEDDING_MODEL:
            self.stdout.write(f"Set LASTRO_EMBEDDING_MODEL={model}, or a plain `reembed` will move back.")


def _move_to(model: str) -> None:
    space = spaces.ensure_space(model)
    with tqdm(unit="chunk", disable=None) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        model_change.move_to(space, show)
    complete_masked_index(limit=None)
