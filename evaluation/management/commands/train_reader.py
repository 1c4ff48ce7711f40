import importlib
import random
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from assistant.answer.evidence.scope import Scope
from assistant.management.base import LastroCommand
from evaluation.management.output import add_output_option
from evaluation.scratch import remembering, scratch_site
from evaluation.sets import read_corpus_set
from evaluation.training.lessons import lessons_for
from evaluation.training.progress import reporting_loss
from inference.functions import READER_WEIGHTS
from inference.protocol import Lesson


class Command(LastroCommand):
    help = "Train the reader on sets whose questions have `needs` or `answers`. Then run fit_answers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="corpus sets")
        add_output_option(parser, READER_WEIGHTS)
        parser.add_argument("--start", type=Path, metavar="FILE", help="go on from these weights")
        parser.add_argument("--keep", action="store_true", help="keep the scratch sites for the next run")

    def handle(self, *args: Any, **options: Any) -> None:
        questions: list[list[Lesson]] = []
        for each in map(read_corpus_set, options["folders"]):
            with scratch_site(each, options["keep"]) as viewer, remembering():
                # A second pass is shown other wrong passages.
                chance = random.Random(each.name + ("2" if options["start"] else ""))
                rows = tqdm(each.questions, desc=each.name, unit="question", disable=None, leave=False)
                questions += filter(None, (lessons_for(Scope(viewer), row, chance) for row in rows))
        if not questions:
            raise CommandError("These sets have no question to learn from.")
        random.Random(0).shuffle(questions)
        self.stderr.write(f"Training on {len(questions)} questions, {sum(map(len, questions))} passages")
        # Imported late, or listing the commands would take the ten seconds that PyTorch needs to load.
        training = importlib.import_module("evaluation.training.reader")
        report = reporting_loss(self.stderr.write)
        training.train(settings.LASTRO_READER_MODEL, questions, options["output"], report, options["start"])
