import importlib
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from assistant.management.base import LastroCommand
from evaluation.management.output import add_output_option
from evaluation.scratch import remembering, scratch_site
from evaluation.sets import read_corpus_set
from evaluation.training.lessons import search_lessons
from evaluation.training.progress import reporting_loss
from inference.functions import QUESTION_WEIGHTS
from retrieval.spaces import active_model


class Command(LastroCommand):
    help = "Teach the embedding model where the answers to these sets' questions are. Then run fit_answers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="corpus sets")
        add_output_option(parser, QUESTION_WEIGHTS)
        parser.add_argument("--keep", action="store_true", help="keep the scratch sites for the next run")

    def handle(self, *args: Any, **options: Any) -> None:
        # Imported late, or listing the commands would take the ten seconds that PyTorch needs to load.
        training = importlib.import_module("evaluation.training.question_encoder")
        if not training.can_learn(active_model()):
            raise CommandError(f"{active_model()} can't be taught: it takes a BERT model with CLS pooling.")
        sets = []
        for each in map(read_corpus_set, options["folders"]):
            with scratch_site(each, options["keep"]) as viewer, remembering():
                sets.append(search_lessons(viewer, each.questions))
        if not (count := sum(len(lessons.questions) for lessons in sets)):
            raise CommandError("These sets have no question to learn from.")
        self.stderr.write(f"Training on {count} questions")
        training.train(active_model(), sets, options["output"], reporting_loss(self.stderr.write))
