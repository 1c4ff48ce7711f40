from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from assistant.management.base import LastroCommand
from evaluation.training.question_sets import publishers, write_set


class Command(LastroCommand):
    help = (
        "Join the reader's questions to their documents, as sets for train_reader, fit_answers and evaluate."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("clones", type=Path, metavar="CLONES", help="has each repository as OWNER/NAME")
        parser.add_argument("output", type=Path, metavar="OUT", help="gets train/, fit/ and test/")

    def handle(self, *args: Any, **options: Any) -> None:
        for name, publisher in publishers().items():
            folder = options["output"] / publisher["use"] / name
            self.stdout.write(f"{folder}: {write_set(name, publisher, options['clones'], folder)} questions")
