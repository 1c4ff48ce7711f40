import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from assistant.answer.evidence.scope import Scope
from assistant.answer.tables.confidence import SHIPPED
from assistant.management.base import LastroCommand
from evaluation.management.output import add_output_option
from evaluation.scratch import remembering, scratch_site
from evaluation.sets import read_corpus_set
from evaluation.training.queries import Example, examples_of, fit
from inference import fitted

_FEWEST_OF_A_KIND = 10


class Command(LastroCommand):
    help = "Fit the confidence of answers computed from tables, on sets of questions over tables."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="corpus sets with needs")
        add_output_option(parser, SHIPPED)
        parser.add_argument("--least", type=float, default=0.7, help="declines below it; default: 0.7")
        parser.add_argument("--keep", action="store_true", help="keep the scratch sites for the next run")

    def handle(self, *args: Any, **options: Any) -> None:
        if not 0 <= options["least"] < 1:
            raise CommandError("--least must be from 0 to under 1.")
        sets = [read_corpus_set(folder) for folder in options["folders"]]
        examples: list[Example] = []
        for each in sets:
            with remembering(), scratch_site(each, options["keep"]) as viewer:
                examples += examples_of(Scope(viewer), each)
        right = sum(is_right for _, is_right in examples)
        if min(right, len(examples) - right) < _FEWEST_OF_A_KIND:
            raise CommandError(f"Fitting needs {_FEWEST_OF_A_KIND} right and as many wrong computed answers.")
        content = {"models": fitted.models_in_use(fitted.SIMILARITY), "sets": [each.name for each in sets]}
        content_text = json.dumps(content | asdict(fit(examples, options["least"])), indent=2)
        options["output"].write_text(content_text + "\n", "utf-8")
        self.stdout.write(f"Fitted on {len(examples)} queries, {right} of them right.")
