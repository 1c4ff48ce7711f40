import json
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

import inference
from assistant.answer.evidence.scope import Scope
from assistant.answer.reader.coefficients import SHIPPED
from assistant.answer.reader.rounds import read_candidates
from assistant.management.base import LastroCommand
from evaluation.management.output import add_output_option
from evaluation.scratch import remembering, scratch_site
from evaluation.sets import CorpusSet, read_corpus_set
from evaluation.training.answer_coefficients import Example, fit
from inference import fitted
from retrieval.text.courtesies import without_courtesies

_KINDS = ("answerable", "absent", "false_premise")
_FEWEST_OF_A_KIND = 20


class Command(LastroCommand):
    help = "Fit how the reader's scores choose an answer and decline, on sets that it was not trained on."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="corpus sets with answers")
        add_output_option(parser, SHIPPED)
        parser.add_argument("--caution", type=float, default=1.5, help="higher declines more; default: 1.5")
        parser.add_argument("--credit", default="", help="the data's authors and licences, kept in the file")
        parser.add_argument("--keep", action="store_true", help="keep the scratch sites for the next run")

    def handle(self, *args: Any, **options: Any) -> None:
        sets = [read_corpus_set(folder) for folder in options["folders"]]
        kinds = [row["kind"] for each in sets for row in each.questions]
        if min(kinds.count("answerable"), kinds.count("absent")) < _FEWEST_OF_A_KIND:
            raise CommandError("Fitting needs at least 20 answerable and 20 absent questions.")
        with ExitStack() as sites, remembering():
            scopes = [Scope(sites.enter_context(scratch_site(each, options["keep"]))) for each in sets]
            examples = [e for scope, each in zip(scopes, sets, strict=True) for e in examples_of(scope, each)]
            content = {
                "models": fitted.models_in_use(fitted.ENTAILMENT, fitted.SIMILARITY),
                "reader": inference.reader_version(),
                "sets": [each.name for each in sets],
                "credit": options["credit"],
                "caution": options["caution"],
                "model": asdict(fit(examples, options["caution"])),
            }
        options["output"].write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", "utf-8")
        self.stdout.write(f"Fitted on {len(examples)} questions. Measure it on other sets with `evaluate`.")


def examples_of(scope: Scope, corpus_set: CorpusSet) -> list[Example]:
    examples = []
    for row in tqdm(corpus_set.questions, desc=corpus_set.name, unit="question", disable=None, leave=False):
        if row["kind"] in _KINDS:
            found = scope.candidates(without_courtesies(row["question"]))
            if reads := read_candidates(found):
                examples.append(Example(scope, row, found, reads))
    return examples
