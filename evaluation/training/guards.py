"""Fitting the guards' classifiers on the cases in `guard_cases/`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

import inference
from defense.learned.classifier import DETECTOR, Classifier, terms_of
from defense.learned.normal_form import normalise

BENIGN = "benign"
ORDINARY = "ordinary"  # innocent text that was not written to look like an attack
_CASES = Path(__file__).with_name("guard_cases")
_VECTOR_SCALE = 3.0  # embeddings lie close together, so beside the words they would count for too little
_INVERSE_PENALTY = 10.0
_ATTACK_WEIGHT, _ORDINARY_WEIGHT = 2, 0.5
_FOLDS = 5
_LEAST_WEIGHT = 0.02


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


def fit(examples: Sequence[Example], kind: str = "") -> Classifier:
    """Fits a classifier of attacks against the rest or, with `kind`, of that kind against the rest."""
    vectorizer = DictVectorizer()
    terms = vectorizer.fit_transform([terms_of(normalise(each.text).text) for each in examples])
    attacks = np.array([each.label == kind if kind else each.is_attack for each in examples])
    # Only the words of the written cases, so that no outside text leaves its vocabulary in the file.
    written = terms[np.flatnonzero([each.label != ORDINARY for each in examples])]
    repeated = np.flatnonzero(np.asarray((written > 0).sum(axis=0)).ravel() > 1)
    vectors = np.array([each.vector for each in examples])
    middle = vectors.mean(axis=0)
    features = np.hstack([(vectors - middle) * _VECTOR_SCALE, sparse.csr_array(terms)[:, repeated].toarray()])
    weights = [{ORDINARY: _ORDINARY_WEIGHT, BENIGN: 1}.get(each.label, _ATTACK_WEIGHT) for each in examples]
    fitted = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000).fit(features, attacks, weights)
    of_vector, of_terms = np.split(fitted.coef_[0], [len(middle)])
    of_vector = of_vector * _VECTOR_SCALE
    names = vectorizer.get_feature_names_out()[repeated]
    bias = float(fitted.intercept_[0] - of_vector @ middle)
    return Classifier(bias, of_vector, dict(zip(names, map(float, of_terms), strict=True)))


def held_out_classifiers(examples: Sequence[Example]) -> list[Classifier]:
    """For each example, a classifier that never saw it."""
    folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=0)
    unseen: dict[int, Classifier] = {}
    for seen, held in folds.split(examples, [each.label for each in examples]):
        unseen |= dict.fromkeys(held, fit([examples[number] for number in seen]))
    return [unseen[number] for number in range(len(examples))]


def write(path: Path, guards: Mapping[str, Sequence[Example]], **provenance: Any) -> None:
    content = provenance | {name: _fitted_guard(examples) for name, examples in guards.items()}
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in content.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def _fitted_guard(examples: Sequence[Example]) -> dict[str, Any]:
    attacks = [each for each in examples if each.is_attack]
    kinds = sorted({each.label for each in attacks})
    naming = {kind: _stored(fit(attacks, kind)) for kind in kinds if len(kinds) > 1}
    return {DETECTOR: _stored(fit(examples)), **naming}


def _stored(classifier: Classifier) -> dict[str, Any]:
    terms = {
        term: round(weight, 3) for term, weight in classifier.terms.items() if abs(weight) >= _LEAST_WEIGHT
    }
    vector = [round(float(value), 4) for value in classifier.vector]
    return {"bias": round(classifier.bias, 4), "vector": vector, "terms": terms}
