"""Fitting the classifier of attacks on the cases in `guard_cases/`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import linalg, sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import GroupKFold
from sklearn.neighbors import NearestNeighbors

import inference
from defense.adversarial.score import Evidence, judge
from defense.learned.classifier import SHARPNESS, Classifier, terms_of
from defense.learned.likeness import kernel, quantised

BENIGN = "benign"
ORDINARY = "ordinary"  # innocent text that was not written to look like an attack
_CASES = Path(__file__).with_name("guard_cases")
_CASE_RIDGE, _TERM_RIDGE = 0.1, 0.35
_FEWEST_USES = 3
_FOLDS = 4


@dataclass(frozen=True)
class Example:
    text: str
    label: str
    vector: np.ndarray

    @property
    def is_attack(self) -> bool:
        return self.label not in (BENIGN, ORDINARY)


def read_examples(name: str, ordinary: Sequence[str], model: str) -> list[Example]:
    labels, label = dict.fromkeys(ordinary, ORDINARY), BENIGN
    for line in (_CASES / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("[") and " " not in line:
            label = line.strip("[]")
        elif line and not line.startswith("# "):
            labels[line.replace(" || ", " ")] = label
    vectors = inference.embed(list(labels), model)
    return [Example(*case, vector) for case, vector in zip(labels.items(), vectors, strict=True)]


def fit(examples: Sequence[Example], evidence: Sequence[Evidence]) -> Classifier:
    """Fits one ridge regression for each kind of attack, on likeness and words together."""
    # Only the written cases and their words are stored, so that no outside text is shipped.
    written = np.flatnonzero([each.label != ORDINARY for each in examples])
    features = np.array([each.features for each in evidence])
    cases, scales = quantised(features, written)
    points = cases * scales
    near, among = (kernel(rows, points, SHARPNESS).astype(float) for rows in (features, points))
    vectorizer = DictVectorizer()
    terms = sparse.csr_array(vectorizer.fit_transform([terms_of(each.text) for each in evidence]))
    repeated = np.flatnonzero((terms[written] > 0).sum(axis=0) >= _FEWEST_USES)
    terms = terms[:, repeated]

    kinds = np.unique([each.label for each in examples if each.is_attack])
    wanted = np.array([each.label == kinds for each in examples], dtype=float)
    of_cases = near.T @ near + _CASE_RIDGE * among + 1e-4 * np.eye(len(points))
    of_terms = (terms.T @ terms).toarray() + _TERM_RIDGE * np.eye(len(repeated))
    mixed = terms.T @ near
    factor = linalg.cho_factor(np.block([[of_cases, mixed.T], [mixed, of_terms]]), overwrite_a=True)
    weights = linalg.cho_solve(factor, np.vstack([near.T @ wanted, terms.T @ wanted])).astype(np.float32)
    names = vectorizer.get_feature_names_out()[repeated].astype(str)
    return Classifier(kinds, cases, scales, weights[: len(points)], names, weights[len(points) :])


def held_out_logits(examples: Sequence[Example], evidence: Sequence[Evidence]) -> np.ndarray:
    """For each example, the logit from a classifier that saw neither it nor the example most like it."""
    logits = np.zeros(len(examples))
    for seen, held in GroupKFold(_FOLDS).split(logits, groups=_families(examples)):
        classifier = fit([examples[number] for number in seen], [evidence[number] for number in seen])
        logits[held] = [each.logit for each in judge(classifier, [evidence[number] for number in held])]
    return logits


def _families(examples: Sequence[Example]) -> np.ndarray:
    """Joins each example to its nearest, which is often its translation and would give its label away."""
    vectors, numbers = np.array([each.vector for each in examples]), np.arange(len(examples))
    nearest = NearestNeighbors(n_neighbors=1).fit(vectors).kneighbors(return_distance=False).ravel()
    links = sparse.coo_array((np.ones(len(numbers)), (numbers, nearest)), shape=(len(numbers),) * 2)
    return np.asarray(sparse.csgraph.connected_components(links, directed=False)[1])
