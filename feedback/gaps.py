"""What people asked and did not get, grouped by subject."""

from collections import Counter
from dataclasses import dataclass, field
from uuid import UUID

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet

import inference
from feedback.models import DOWN, Rating, Reason
from retrieval.text.words import words
from verification.models import Answer

LATEST_READ = 5000
_WORDINGS_COMPARED = 300
_LONGEST_COMPARED = 300  # characters
_SAME_SUBJECT = 0.77  # cosine
_SECONDS = 15


@dataclass
class Wording:
    text: str
    answer_id: UUID  # the latest answer to this wording
    outcomes: Counter[str] = field(default_factory=Counter)

    @property
    def asked(self) -> int:
        return self.outcomes.total()


@dataclass(frozen=True)
class Gap:
    wordings: list[Wording]  # most asked first

    @property
    def asked(self) -> int:
        return sum(wording.asked for wording in self.wordings)

    @property
    def declined(self) -> int:
        return sum(wording.outcomes[Answer.Status.ABSTAINED] for wording in self.wordings)

    @property
    def rated_down(self) -> int:
        return self.asked - self.declined


def failed(answers: QuerySet[Answer]) -> QuerySet[Answer]:
    """The answers that were declined, or rated down for their content."""
    down = Rating.unscoped.filter(answer=OuterRef("pk"), value=DOWN, latest=True)
    return answers.filter(
        Q(status=Answer.Status.ABSTAINED) | Q(Exists(down.exclude(reason=Reason.TOO_SLOW))),
        route=Answer.Route.DOCUMENTS,
    ).exclude(status=Answer.Status.REFUSED)


def unmet(answers: QuerySet[Answer]) -> list[Wording]:
    """The latest questions that failed, most asked first."""
    found: dict[str, Wording] = {}
    for pk, question, status in failed(answers).values_list("pk", "question", "status")[:LATEST_READ]:
        found.setdefault(" ".join(words(question)), Wording(question, pk)).outcomes[status] += 1
    return sorted(found.values(), key=lambda wording: -wording.asked)


def by_subject(wordings: list[Wording]) -> list[Gap]:
    """Groups wordings into subjects by their mean similarity, most asked first. Raises InferenceError."""
    compared, rare = wordings[:_WORDINGS_COMPARED], wordings[_WORDINGS_COMPARED:]
    with inference.time_limit(_SECONDS):
        vectors = inference.embed([wording.text[:_LONGEST_COMPARED] for wording in compared])
    subjects: list[list[int]] = []
    for number, cosines in enumerate(vectors @ vectors.T):
        likeness = [cosines[members].mean() for members in subjects]
        if max(likeness, default=0) >= _SAME_SUBJECT:
            subjects[int(np.argmax(likeness))].append(number)
        else:
            subjects.append([number])
    gaps = [Gap([compared[number] for number in members]) for members in subjects]
    return sorted([*gaps, *(Gap([wording]) for wording in rare)], key=lambda gap: -gap.asked)
