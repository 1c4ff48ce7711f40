import json
import math
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

import inference
from assistant.answer.evidence.for_claims import passages_for
from assistant.answer.evidence.scope import Scope
from assistant.answer.evidence.source_texts import source_texts
from assistant.documents.links import link_now
from assistant.management.base import LastroCommand
from evaluation.management.output import add_output_option
from evaluation.quality.verification import Outcome, check_cases, format_summary, sample, summarize
from evaluation.scratch import scratch_site
from evaluation.sets import BadSet, CorpusSet, has_corpus, read_corpus_set, read_rows
from evaluation.training.verifier import Example, fit, held_out_combiners, read_example
from inference import fitted
from verification.verifier import claims_in
from verification.verifier.combiner import SHIPPED, Combiner


class Command(LastroCommand):
    help = "Fit the verifier's combiner on labelled answers, and print figures cross-validated by source."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "folders",
            nargs="+",
            type=Path,
            metavar="DIR",
            help="a folder with cases.jsonl, or a corpus set with drafts.jsonl",
        )
        parser.add_argument("--limit", type=int, help="use a sample of this many cases of each folder")
        add_output_option(parser, SHIPPED, required=False)
        parser.add_argument("--dry-run", action="store_true", help="print the figures and write nothing")
        parser.add_argument("--keep", action="store_true", help="keep the scratch sites for the next run")
        parser.add_argument("--memory", type=Path, help="where models' results are kept between runs")

    def handle(self, *args: Any, **options: Any) -> None:
        memory = options["memory"] or settings.LASTRO_HOME / "evaluation.sqlite"
        if not (options["output"] or options["dry_run"]):
            raise CommandError("Give --output FILE, or --dry-run to write nothing.")
        if options["limit"] is not None and options["limit"] < 1:
            raise CommandError("--limit must be at least 1.")
        try:
            with inference.remembering(memory), inference.in_background():
                examples = _read(options["folders"], options["limit"], options["keep"])
            combiner, held_out = fit(examples), held_out_combiners(examples)
            sizes = self._report(examples, held_out)
            if not options["dry_run"]:
                _write(options["output"], combiner, sizes)
                self.stdout.write(f"Wrote {options['output']}")
        except (ValueError, OSError) as error:
            raise CommandError(error) from error

    def _report(self, examples: list[Example], held_out: list[Combiner]) -> dict[str, int]:
        outcomes: dict[str, list[Outcome]] = {}
        for example, combiner in zip(examples, held_out, strict=True):
            confidences = example.confidences(combiner)
            passed = min(confidences) >= combiner.threshold
            outcome = Outcome(example.origin, example.supported, passed, math.prod(confidences))
            outcomes.setdefault(example.dataset, []).append(outcome)
        self.stdout.write("Cross-validated by source:")
        for name, of_set in outcomes.items():
            self.stdout.write(f"  {name}, {format_summary(summarize(of_set))}")
        return {name: len(of_set) for name, of_set in outcomes.items()}


def _read(folders: list[Path], limit: int | None, keep: bool) -> list[Example]:
    if len({folder.resolve().name for folder in folders}) < len(folders):
        raise BadSet("Two folders have the same name.")
    sets = {folder: read_rows(folder / "cases.jsonl") for folder in folders if not has_corpus(folder)}
    for cases in sets.values():
        check_cases(cases)
    examples: list[Example] = []
    for folder in folders:
        name = folder.resolve().name
        if folder not in sets:
            examples += _read_drafts(read_corpus_set(folder), limit, keep)
            continue
        for case in tqdm(sample(sets[folder], limit), desc=name, unit="answer", disable=None, leave=False):
            examples.append(read_example(name, case, case["sources"], "\n".join(case["sources"])))
    return examples


def _read_drafts(corpus_set: CorpusSet, limit: int | None, keep: bool) -> Iterator[Example]:
    with scratch_site(corpus_set, keep) as viewer:
        link_now(viewer.site_id)
        for draft in sample(corpus_set.drafts, limit):
            question = draft.get("question") or ""
            passages = passages_for(Scope(viewer), claims_in(draft["answer"], question), question).sources
            yield read_example(
                corpus_set.name, draft, source_texts(passages), str(draft.get("files", draft["id"]))
            )


def _write(path: Path, combiner: Combiner, sizes: dict[str, int]) -> None:
    """Writes the combiner, keeping the shipped file's credits for the sets that are still in use."""
    credits = json.loads(SHIPPED.read_text(encoding="utf-8"))["fitted_on"]
    content = {
        "models": fitted.models_in_use(fitted.ENTAILMENT, fitted.SIMILARITY),
        "fitted_on": {name: credits.get(name, {}) | {"cases": size} for name, size in sizes.items()},
        **asdict(combiner),
    }
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
