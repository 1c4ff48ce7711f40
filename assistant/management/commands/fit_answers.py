import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from assistant.answering.gathering import find_passages
from assistant.evaluation import figures
from assistant.evaluation.scratch import remembering, scratch_site
from assistant.evaluation.sets import CorpusSet, read_corpus_set
from assistant.management.base import LastroCommand
from assistant.quoting.assessment import ANSWERED_FROM
from assistant.quoting.candidates import candidates
from assistant.quoting.fitting import Example, Trial, cross_validate, fit
from assistant.quoting.model import COEFFICIENTS
from assistant.third_tier.rewriting import without_courtesies

_KINDS = ("answerable", "absent")


class Command(LastroCommand):
    help = "Fit the models that pick the sentences of an answer and decide whether to decline."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="corpus sets with answers")
        parser.add_argument("--output", type=Path, default=COEFFICIENTS, help="default: the shipped file")
        parser.add_argument("--credit", default="", help="the data's authors and licences, kept in the file")
        parser.add_argument("--keep", action="store_true", help="keep the scratch sites for the next run")

    def handle(self, *args: Any, **options: Any) -> None:
        sets = [read_corpus_set(folder) for folder in options["folders"]]
        with remembering():
            examples = [example for each in sets for example in _examples(each, options["keep"])]
            if any(sum(example.row["kind"] == kind for example in examples) < 20 for kind in _KINDS):
                raise CommandError("Fitting needs at least 20 answerable and 20 absent questions.")
            self.stdout.write(_report("Cross-validated by document", sets, cross_validate(examples)))
            if len(sets) > 1:
                self.stdout.write(
                    _report("Fitted on the other sets", sets, cross_validate(examples, by_set=True))
                )
            fitted = {
                "sets": [each.name for each in sets],
                "credit": options["credit"],
                "model": asdict(fit(examples)),
            }
        options["output"].write_text(json.dumps(fitted, indent=2, ensure_ascii=False) + "\n", "utf-8")


def _examples(corpus_set: CorpusSet, keep: bool) -> list[Example]:
    examples = []
    with scratch_site(corpus_set, keep) as viewer:
        for row in tqdm(
            corpus_set.questions, desc=corpus_set.name, unit="question", disable=None, leave=False
        ):
            if row["kind"] in _KINDS:
                found = find_passages(viewer, without_courtesies(row["question"]))
                if options := candidates(found):
                    examples.append(Example(corpus_set.name, row, found, options))
    return examples


def _report(title: str, sets: list[CorpusSet], trials: list[Trial]) -> str:
    rows = [[title, "right", "wrong", "absent declined", "length"]]
    for each in sets:
        # A question with no candidate at all is no example, and counts as declined.
        answered = {
            trial.example.row["id"]: trial
            for trial in trials
            if trial.example.set_name == each.name and trial.confidence >= ANSWERED_FROM
        }
        answerable, absent = (
            [answered.get(row["id"]) for row in each.questions if row["kind"] == kind] for kind in _KINDS
        )
        measured = [
            figures.share(bool(trial and trial.right) for trial in answerable),
            figures.share(bool(trial and not trial.right) for trial in answerable),
            figures.share(trial is None for trial in absent),
            figures.mean(len(trial.text) for trial in answered.values()),
        ]
        rows.append([each.name, *map(figures.shown, measured)])
    return figures.table(rows) + "\n"
