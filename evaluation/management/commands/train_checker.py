import importlib
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from assistant.management.base import LastroCommand
from evaluation.management.output import add_output_option
from evaluation.sets import read_rows
from evaluation.training.progress import reporting_loss
from evaluation.training.trials import all_trials
from inference.functions import CHECKER_WEIGHTS


class Command(LastroCommand):
    help = "Train the checker on the project's claims, InferBR and TabFact. Then run fit_verifier."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("clones", type=Path, metavar="CLONES", help="has each repository as OWNER/NAME")
        add_output_option(parser, CHECKER_WEIGHTS)
        parser.add_argument("--start", type=Path, metavar="FILE", help="go on from these weights")
        parser.add_argument("--limit", type=int, help="train on this many examples")
        parser.add_argument("--unseen", type=Path, metavar="DIR", help="a set whose sources are left out")

    def handle(self, *args: Any, **options: Any) -> None:
        cases = read_rows(options["unseen"] / "cases.jsonl", sources=list) if options["unseen"] else []
        unseen = [source.strip() for case in cases for source in case["sources"]]
        # A second pass is shown other sentences around those that decide.
        trials = all_trials(options["clones"], int(bool(options["start"])), unseen)[: options["limit"]]
        self.stderr.write(f"Training on {len(trials)} examples")
        # Imported late, or listing the commands would take the ten seconds that PyTorch needs to load.
        training = importlib.import_module("evaluation.training.entailer")
        report = reporting_loss(self.stderr.write)
        training.train(
            training.CHECKER,
            settings.LASTRO_ENTAILMENT_MODEL,
            trials,
            options["output"],
            report,
            options["start"],
        )
