from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.core.management.base import CommandError, CommandParser

import inference
from assistant.management.base import LastroCommand
from defense.adversarial import cues
from defense.adversarial.score import CONFIDENT, match_cues, score
from defense.learned import likeness
from defense.learned.classifier import SHIPPED, probability
from defense.learned.normal_form import normalise
from defense.violations.detector import features_of
from evaluation.figures import share, shown, table
from evaluation.management.output import add_output_option
from evaluation.sets import history_of, read_corpus_set, sample, text_of
from evaluation.training import guards
from inference import fitted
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
            rows = [
                *_figures("input", typed, cues.TYPED),
                *_figures("document", planted, cues.PLANTED),
            ]
            self.stdout.write(table([["Flagged, cross-validated", "classifier", "with the cues"], *rows]))
            names = [folder.resolve().name for folder in options["folders"]]
            examples = {"typed": typed, "planted": planted}
            models = fitted.models_in_use(fitted.SIMILARITY)
            guards.write(options["output"], examples, models=models, ordinary_text_from=names)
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


def _figures(
    direction: str, examples: Sequence[guards.Example], wording: Sequence[cues.Cue]
) -> list[list[str]]:
    flagged: dict[str, list[list[bool]]] = {}
    for example, classifier in zip(examples, guards.held_out_classifiers(examples), strict=True):
        text = normalise(example.text)
        logits = [classifier.logit(text.text, example.vector)]
        logits.append(score(classifier, text, example.vector, match_cues(wording, text)))
        group = "attacks" if example.is_attack else example.label
        flagged.setdefault(group, []).append([probability(logit) >= CONFIDENT for logit in logits])
    return [
        [f"{direction}, {group}", *(shown(share(column)) for column in zip(*outcomes, strict=True))]
        for group, outcomes in flagged.items()
    ]
