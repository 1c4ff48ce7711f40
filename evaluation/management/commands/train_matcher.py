import importlib
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from assistant.management.base import LastroCommand
from evaluation.management.output import add_output_option
from evaluation.training.progress import reporting_loss
from evaluation.training.question_pairs import question_pairs
from inference.functions import MATCHER_WEIGHTS


class Command(LastroCommand):
    help = "Train the matcher, which tells a rewording of an official answer's question from a similar one."

    def add_arguments(self, parser: CommandParser) -> None:
        add_output_option(parser, MATCHER_WEIGHTS)
        parser.add_argument("--start", type=Path, metavar="FILE", help="go on from these weights")
        parser.add_argument("--limit", type=int, help="train on this many pairs")

    def handle(self, *args: Any, **options: Any) -> None:
        pairs = question_pairs(seed=int(bool(options["start"])))[: options["limit"]]
        self.stderr.write(f"Training on {len(pairs)} pairs")
        # Imported late, or listing the commands would take the ten seconds that PyTorch needs to load.
        training = importlib.import_module("evaluation.training.entailer")
        report = reporting_loss(self.stderr.write)
        training.train(
            training.MATCHER,
            settings.LASTRO_ENTAILMENT_MODEL,
            pairs,
            options["output"],
            report,
            options["start"],
        )
