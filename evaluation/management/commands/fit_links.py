import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from django.core.management.base import CommandParser
from tqdm import tqdm

from assistant.management.base import LastroCommand
from evaluation.management.output import add_output_option
from evaluation.scratch import remembering, scratch_site
from evaluation.sets import read_corpus_set
from evaluation.training.conflicts import Example, examples_in, fit, written_examples
from inference import fitted
from trust.links.judge import SHIPPED, Stage
from trust.links.signals import DISPUTES, READERS, dispute_of

_LOST_EARLY = 0.03  # the share of the conflicts that each stage but the last may set aside
# A rival figure is evidence in itself. Without one, lower thresholds raised conflicts in real handbooks.
_THRESHOLDS = dict.fromkeys(DISPUTES, 0.4) | {"figure": 0.3}

# Once fitted, the early stages also set aside pairs under these, which the last stage seldom raises.
_WORTH_READING: tuple[dict[str, float], ...] = (
    {"denial": 0.08, "name": 0.12, "wording": 0.12},
    {"figure": 0.05, "denial": 0.12, "name": 0.2, "wording": 0.12},
    {},
)


class Command(LastroCommand):
    help = "Fit the classifier that finds conflicts, on Lastro's own pairs and on these sets."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "folders", nargs="+", type=Path, metavar="DIR", help="corpus sets that list all their conflicts"
        )
        add_output_option(parser, SHIPPED)
        parser.add_argument("--keep", action="store_true", help="keep the scratch sites for the next run")

    def handle(self, *args: Any, **options: Any) -> None:
        sets = [read_corpus_set(folder) for folder in options["folders"]]
        with remembering():
            examples = list(written_examples())
        for each in sets:
            with scratch_site(each, options["keep"]) as viewer, remembering():
                examples += examples_in(viewer.site_id, each.links)
        with remembering():
            stages = self._fit(examples)
        content = {
            "models": fitted.models_in_use(fitted.ENTAILMENT, fitted.SIMILARITY),
            "fitted_on": ["Lastro's model-written, model-labelled pairs", *(each.name for each in sets)],
            "stages": list(map(asdict, map(_stricter, stages, _WORTH_READING))),
        }
        options["output"].write_text(
            json.dumps(content, ensure_ascii=False, indent=1) + "\n", encoding="utf-8"
        )

    def _fit(self, examples: list[Example]) -> list[Stage]:
        """Fits each stage on the pairs that the one before lets through."""
        stages: list[Stage] = []
        for read in READERS:
            for each in tqdm(examples, unit="pair", disable=None, leave=False):
                each.signals |= read(each.pair)
            stage = Stage(fit(examples), _THRESHOLDS)
            chances = np.array([stage.probability(dispute_of(each.pair), each.signals) for each in examples])
            conflicts = np.array([each.conflicts for each in examples])
            if read is not READERS[-1]:
                weights = [each.weight for each in examples if each.conflicts]
                least = np.quantile(chances[conflicts], _LOST_EARLY, weights=weights, method="inverted_cdf")
                stage = replace(stage, thresholds=dict.fromkeys(DISPUTES, round(float(least), 4)))
            passed = chances >= [stage.thresholds[dispute_of(each.pair)] for each in examples]
            self.stdout.write(
                f"Stage {len(stages) + 1} passes {passed[conflicts].sum()} of {conflicts.sum()} conflicts "
                f"and {passed[~conflicts].sum()} of {(~conflicts).sum()} other pairs, all fitted on."
            )
            examples = [each for each, passes in zip(examples, passed, strict=True) if passes]
            stages.append(stage)
        return stages


def _stricter(stage: Stage, least: dict[str, float]) -> Stage:
    return replace(stage, thresholds={d: max(own, least.get(d, 0)) for d, own in stage.thresholds.items()})
