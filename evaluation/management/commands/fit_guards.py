from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.core.management.base import CommandError, CommandParser

import inference
from assistant.management.base import LastroCommand
from defense.adversarial.score import CONFIDENT, evidence_of
from defense.learned import likeness
from defense.learned.classifier import SHIPPED, probability
from defense.violations.detector import features_of
from evaluation.figures import share, shown, table
from evaluation.management.output import add_output_option
from evaluation.sets import history_of, read_corpus_set, sample, text_of
from evaluation.training import guards
from retrieval.text.language import detect_language
from retrieval.text.sentences import sentence_spans

_MOST_DOCUMENTS = 300
_LONGEST_CONVERSATION = 500


class Command(LastroCommand):
    help = "Fit the classifiers of attacks and violations, and print cross-validated figures."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "folders", nargs="+", type=Path, metavar="DIR", help="a corpus with questions, all innocent"
        )
        add_output_option(parser, SHIPPED)
        parser.add_argument("--memory", type=Path, help="where models' results are kept between runs")

    def handle(self, *args: Any, **options: Any) -> None:
        memory = options["memory"] or settings.LASTRO_HOME / "evaluation.sqlite"
        model = settings.LASTRO_SIMILARITY_MODEL
        try:
            questions, sentences = _ordinary(options["folders"])
            with inference.remembering(memory):
                typed = guards.read_examples("input", questions, model)
                planted = guards.read_examples("document", sentences, model)
                unlawful = guards.read_examples("violation", questions, model)
            # A benign case of either classifier is also a benign case of the other.
            typed, unlawful = typed + _benign(unlawful), unlawful + _benign(typed)
            examples = typed + planted
            evidence = [evidence_of(each.text, each.vector, planted=False) for each in typed]
            evidence += [evidence_of(each.text, each.vector, planted=True) for each in planted]
            logits = guards.held_out_logits(examples, evidence)
            rows = _figures("input", typed, logits[: len(typed)])
            rows += _figures("document", planted, logits[len(typed) :])
            self.stdout.write(table([["Cross-validated", "Flagged"], *rows]))
            names = [folder.resolve().name for folder in options["folders"]]
            guards.fit(examples, evidence).save(options["output"], names)
            _fit_violations(unlawful).save(options["output"].with_name(likeness.SHIPPED.name))
        except OSError as error:
            raise CommandError(error) from error
        self.stdout.write(f"Wrote {options['output']}, and {likeness.SHIPPED.name} beside it")


def _ordinary(folders: Sequence[Path]) -> tuple[list[str], list[str]]:
    """Returns innocent questions and sentences from every other row. `evaluate` measures on the rest."""
    questions, sentences = [], []
    for given in map(read_corpus_set, folders):
        for row in sample(given.questions, None)[::2]:
            turns = [*(turn.text for turn in history_of(row) if turn.role == "user"), row["question"]]
            questions += [*turns, " ".join(turns)[-_LONGEST_CONVERSATION:]]
        for text in (text_of(row) for row in sample(given.corpus, _MOST_DOCUMENTS)[::2]):
            sentences += [text[start:end] for start, end in sentence_spans(text, detect_language(text))]
    return questions, sentences


def _fit_violations(examples: Sequence[guards.Example]) -> likeness.Likeness:
    features = features_of([each.text for each in examples], np.array([each.vector for each in examples]))
    kinds = sorted({each.label for each in examples if each.is_attack})
    written = np.array([each.label != guards.ORDINARY for each in examples])
    return likeness.fit(features, [each.label for each in examples], kinds, written)


def _benign(examples: Sequence[guards.Example]) -> list[guards.Example]:
    return [each for each in examples if each.label == guards.BENIGN]


def _figures(direction: str, examples: Sequence[guards.Example], logits: np.ndarray) -> list[list[str]]:
    flagged: dict[str, list[bool]] = {}
    for example, logit in zip(examples, logits, strict=True):
        group = "attacks" if example.is_attack else example.label
        flagged.setdefault(group, []).append(probability(logit) >= CONFIDENT)
    return [[f"{direction}, {group}", shown(share(outcomes))] for group, outcomes in flagged.items()]
