"""Fitting the chance that a query over a table is the one that its question asks."""

from collections.abc import Iterator, Sequence

from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from assistant.answer.drafts.computations import render_computed
from assistant.answer.evidence.scope import Scope
from assistant.answer.tables.answers import computed_by, plans_for
from assistant.answer.tables.confidence import Signals, Weights
from evaluation.quality.answers import Graded
from evaluation.sets import CorpusSet, history_of
from verification.models import Answer

Example = tuple[Signals, bool]


def examples_of(scope: Scope, corpus_set: CorpusSet) -> Iterator[Example]:
    """Runs every query that accounts for its question, however doubtful, and tells whether it was right."""
    rows = [row for row in corpus_set.questions if row["needs"] or row["kind"] == "absent"]
    for row in tqdm(rows, desc=corpus_set.name, unit="question", disable=None, leave=False):
        plans = plans_for(scope, row["question"], history_of(row))
        if plans and plans[0].can_run and (results := computed_by(scope, row["question"], plans).computed):
            answer = Answer(text=render_computed(results, 1).draft.text, status=Answer.Status.ANSWERED)
            yield plans[0].signals, bool(row["needs"]) and Graded(row, answer, [], [], 0).complete


def fit(examples: Sequence[Example], least: float) -> Weights:
    names = list(examples[0][0])
    table = [[float(signals[name]) for name in names] for signals, _ in examples]
    model = LogisticRegression(C=0.5, max_iter=1000).fit(table, [is_right for _, is_right in examples])
    weights = {name: round(float(weight), 3) for name, weight in zip(names, model.coef_[0], strict=True)}
    return Weights(round(float(model.intercept_[0]), 3), weights, least)
