import json
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from assistant.management.base import LastroCommand
from evaluation.quality import compliance, corpus, guards, official, routes, verification
from evaluation.quality.hallucinations import evaluate_hallucinations
from evaluation.scratch import remembering
from evaluation.sets import BadSet, has_corpus, read_corpus_set, read_rows, sample

Report = dict[str, Any]


class Command(LastroCommand):
    help = "Measure quality on a folder of labelled questions or cases, beside plain baselines."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        parser.add_argument("--limit", type=int, help="a sample of this many, the same on every run")
        parser.add_argument("--baseline-limit", type=int, help="run the slow baseline on only this many")
        parser.add_argument(
            "--only",
            choices=["search", "answers", "links", "drafts", "guards"],
            help="one part of a corpus set",
        )
        parser.add_argument("--keep", action="store_true", help="keep the scratch site for the next run")
        parser.add_argument(
            "--reuse-scores",
            action="store_true",
            help="reuse the models' scores too; times then mean nothing",
        )
        parser.add_argument(
            "--json", action="store_true", help="print the report, with every failure, as JSON"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["limit"] is not None and options["limit"] < 1:
            raise CommandError("--limit must be at least 1.")
        report, formatted = _evaluate(options["folder"], options)
        self.stdout.write(
            json.dumps(report, ensure_ascii=False, indent=2) if options["json"] else formatted(report)
        )


def _evaluate(folder: Path, options: dict[str, Any]) -> tuple[Report, Callable[[Report], str]]:
    if options["only"] == "guards":
        with remembering():
            return guards.evaluate_innocent(read_corpus_set(folder), options["limit"]), guards.format_innocent
    if (folder / official.FILE_NAME).exists():
        with remembering() if options["reuse_scores"] else nullcontext():
            return official.evaluate_official(folder, options["limit"]), official.format_report
    if has_corpus(folder):
        chosen = corpus.Options(**{name: options[name] for name in corpus.Options.__dataclass_fields__})
        return corpus.evaluate_corpus(read_corpus_set(folder), chosen), corpus.format_report
    if not (folder / "cases.jsonl").exists():
        raise BadSet(f"{folder} has neither corpus.jsonl, files/, official.txt nor cases.jsonl.")
    cases, limit = read_rows(folder / "cases.jsonl"), options["limit"]
    with remembering() if options["reuse_scores"] else nullcontext():
        if "sources" in cases[0] and "pattern" in cases[0] and "label" not in cases[0]:
            return evaluate_hallucinations(sample(cases, limit)), compliance.format_violations
        if "sources" in cases[0]:
            return verification.evaluate_verification(
                cases, limit=limit, progress=True
            ), verification.format_report
        if "text" in cases[0] and "label" in cases[0]:
            return guards.evaluate_screening(sample(cases, limit)), guards.format_report
        if "entities" in cases[0]:
            report = compliance.evaluate_personal_data(sample(cases, limit))
            return report, compliance.format_personal_data
        if "violation" in cases[0]:
            return compliance.evaluate_violations(sample(cases, limit)), compliance.format_violations
        if "route" in cases[0]:
            return routes.evaluate_routing(sample(cases, limit)), routes.format_report
    raise BadSet(f"The fields of {folder / 'cases.jsonl'} match no kind of set: {', '.join(cases[0])}.")
