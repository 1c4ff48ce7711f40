from typing import Any

from django.core.management.base import CommandParser

from assistant.answer.tables.meanings import SHIPPED
from assistant.management.base import LastroCommand
from evaluation.management.output import add_output_option
from evaluation.scratch import remembering
from evaluation.training.meanings import fit, written_words


class Command(LastroCommand):
    help = "Fit the classifier that links a question's words to a table's columns, on Lastro's own lists."

    def add_arguments(self, parser: CommandParser) -> None:
        add_output_option(parser, SHIPPED)

    def handle(self, *args: Any, **options: Any) -> None:
        sorts, labelled, heading = written_words()
        with remembering():
            fit(sorts, labelled, heading).save(options["output"])
        self.stdout.write(f"Fitted {len(sorts)} meanings on {len(labelled)} words and names.")
