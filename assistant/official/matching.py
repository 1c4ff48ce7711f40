"""Finding the official answer to a question: the nearest wordings by vector, then the matcher's verdict."""

from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from pgvector.django import CosineDistance

import inference
from assistant.documents.official import embed_wordings
from assistant.models import OfficialAnswer, OfficialWording
from assistant.official.returns import return_outdated
from retrieval.audience import not_hidden, readable_by
from retrieval.masks import MASK
from retrieval.models import Status
from retrieval.text.words import fold
from tenancy.viewer import Viewer

SAME_QUESTION = 0.85  # the matcher's probability from which an answer is served
MAY_HELP = 0.15  # from which it is offered beside "I'm not sure"
_SURELY_SAME = 0.9
_NEAREST, _WORDINGS_READ, _LEAST_COSINE = 8, 120, 0.6
_LONGEST_ASKED = 1000  # characters; a longer question asks more than one answer holds


@dataclass(frozen=True)
class Match:
    official: OfficialAnswer
    probability: float

    @property
    def is_same(self) -> bool:
        return self.probability >= SAME_QUESTION


def spelling_of(question: str) -> str:
    """What stays of a question whatever its case, accents, spaces and last punctuation."""
    return " ".join(fold(question).split()).rstrip("?!. ")


def in_force_for(viewer: Viewer) -> QuerySet[OfficialAnswer]:
    readable = OfficialAnswer.objects.of_tenant(viewer.site_id).filter(readable_by(viewer, "document__"))
    return readable.filter(not_hidden("document__"), returned_for="", document__status=Status.READY)


def best_match(viewer: Viewer, question: str) -> Match | None:
    """The official answer that the viewer is served for this question, or one that may help."""
    # Two masked values look alike, and may be different people's.
    if MASK in question or len(question) > _LONGEST_ASKED:
        return None
    wordings = _nearest(in_force_for(viewer), question)
    matches = [each for each in _compared(wordings, question) if each.probability >= MAY_HELP]
    # The sweep would return an outdated one within seconds, but nobody may be served it meanwhile.
    outdated = return_outdated(OfficialAnswer.unscoped.filter(pk__in=[each.official.pk for each in matches]))
    return max((each for each in matches if each.official.pk not in outdated), key=_precedence, default=None)


def _compared(wordings: list[OfficialWording], question: str) -> list[Match]:
    exact = [each for each in wordings if spelling_of(each.text) == spelling_of(question)]
    # Only a group's own answer could come before one that has these very words.
    others = [each for each in wordings if each not in exact and (not exact or each.official.document.groups)]
    probabilities = [
        *[1.0] * len(exact),
        *inference.same_question([(each.text, question) for each in others]),
    ]
    return [Match(each.official, p) for each, p in zip([*exact, *others], probabilities, strict=True)]


def _precedence(match: Match) -> tuple[object, ...]:
    """Of two answers to one question, that of the asker's own group holds, and then the later."""
    is_own = bool(match.official.document.groups) and match.probability >= _SURELY_SAME
    return match.is_same, is_own, round(match.probability, 1), match.official.verified_at


def _nearest(answers: QuerySet[OfficialAnswer], question: str) -> list[OfficialWording]:
    wordings = OfficialWording.unscoped.filter(official__in=answers)
    if not wordings.exists():
        return []
    embed_wordings(wordings)
    embedded = wordings.filter(vector_model=settings.LASTRO_SIMILARITY_MODEL).defer("vector")
    ranked = embedded.annotate(distance=CosineDistance("vector", inference.embed([question])[0]))
    nearest = ranked.select_related("official__document", "official__verified_by").order_by("distance", "-pk")
    best: dict[UUID, OfficialWording] = {}
    for wording in nearest.filter(distance__lte=1 - _LEAST_COSINE)[:_WORDINGS_READ]:
        best.setdefault(wording.official_id, wording)
    return list(best.values())[:_NEAREST]
