"""What a verification says, and the scores that follow from it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from statistics import fmean

# (claim, evidence) -> whether the evidence supports the claim, or None for no opinion.
Judge = Callable[[str, str], bool | None]

VALID_SUPPORT_RATIO = 0.8
PASSING_SUPPORT_RATIO = 0.9
PASSING_FACTUALITY = 0.5


class Verdict(StrEnum):
    """A claim's verdict. The members are ordered from best to worst."""

    SUPPORTED = "supported"
    UNSUPPORTED = "unsupported"
    UNVERIFIED = "unverified"
    CONTRADICTED = "contradicted"


class Alignment(StrEnum):
    EXACT = "exact"
    PARAPHRASE = "paraphrase"
    INFERENCE = "inference"
    NONE = "none"

    @property
    def strength(self) -> float:
        return {"exact": 1.0, "paraphrase": 0.9, "inference": 0.7, "none": 0.0}[self.value]


@dataclass(frozen=True)
class Evidence:
    source: int  # from 0
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class CheckedClaim:
    text: str
    start: int
    end: int
    verdict: Verdict
    confidence: float  # the probability that the claim is supported
    evidence: tuple[Evidence, ...] = ()
    correction: str | None = None  # what the source says instead
    cited: tuple[int, ...] = ()  # the [n] marks as written
    supported_by: tuple[int, ...] = ()  # sources, from 1
    votes: Mapping[str, bool] = field(default_factory=dict)
    alignment: Alignment = Alignment.NONE
    faults: tuple[tuple[int, int], ...] = ()  # in the answer: the figures and names that the evidence lacks
    worked: tuple[str, ...] = ()  # the arithmetic that it rests on
    sentence: int = 0  # clauses of one sentence share this number
    layout: Mapping[str, object] = field(
        default_factory=dict
    )  # for a quotation: its `role`, `depth` and `key`

    @property
    def is_supported(self) -> bool:
        return self.verdict is Verdict.SUPPORTED

    @property
    def source_valid(self) -> bool:
        """Whether a source supports the claim, and every source that it cites does."""
        return self.is_supported and set(self.cited) <= set(self.supported_by)


@dataclass(frozen=True)
class AlignmentSummary:
    mean: float
    exact_share: float
    unaligned_share: float


@dataclass(frozen=True)
class Verification:
    claims: tuple[CheckedClaim, ...]
    score: float  # the probability that all of the answer is supported
    out_of_time: bool = False

    @property
    def is_complete(self) -> bool:
        return all(claim.verdict is not Verdict.UNVERIFIED for claim in self.claims)

    @property
    def verdict(self) -> Verdict:
        """The verdict of the worst claim. An answer with no claims is unsupported."""
        verdicts = (claim.verdict for claim in self.claims)
        return max(verdicts, key=list(Verdict).index, default=Verdict.UNSUPPORTED)

    @property
    def support_ratio(self) -> float:
        return _mean(claim.is_supported for claim in self.claims)

    @property
    def is_valid(self) -> bool:
        """Whether enough claims are supported, and none is contradicted or unverified. The rest must go."""
        is_open = self.verdict in (Verdict.CONTRADICTED, Verdict.UNVERIFIED)
        return self.support_ratio > VALID_SUPPORT_RATIO and not is_open

    @property
    def mean_confidence(self) -> float:
        return _mean(claim.confidence for claim in self.claims)

    @property
    def grounding(self) -> float:
        """A score that blends the support of claims, sentences and the whole answer. It decides nothing."""
        sentences: dict[int, list[bool]] = defaultdict(list)
        for claim in self.claims:
            sentences[claim.sentence].append(claim.is_supported)
        whole = self.support_ratio * self.contradiction_penalty
        return 0.5 * self.mean_confidence + 0.3 * _mean(map(all, sentences.values())) + 0.2 * whole

    @property
    def contradiction_penalty(self) -> float:
        return 0.5 if self.verdict is Verdict.CONTRADICTED else 1.0

    @property
    def alignment(self) -> AlignmentSummary:
        kinds = [claim.alignment for claim in self.claims]
        return AlignmentSummary(
            mean=_mean(kind.strength for kind in kinds),
            exact_share=_mean(kind is Alignment.EXACT for kind in kinds),
            unaligned_share=_mean(kind is Alignment.NONE for kind in kinds),
        )

    def citation_quality(self, relevances: Sequence[float]) -> float:
        """The mean relevance of the sources cited, an invalid citation counting 0."""
        return _mean(
            relevances[number - 1] if number in claim.supported_by and number <= len(relevances) else 0.0
            for claim in self.claims
            for number in claim.cited
        )

    def passes(self, relevances: Sequence[float], retrieval_quality: float) -> bool:
        """Whether a draft needs no redraft. Its failed claims must still be removed."""
        return (
            self.support_ratio >= PASSING_SUPPORT_RATIO
            and factuality(self, relevances, retrieval_quality) >= PASSING_FACTUALITY
        )


def factuality(verification: Verification, relevances: Sequence[float], retrieval_quality: float) -> float:
    """Scores an answer from 0 to 1. `relevances` has one number from 0 to 1 for each source."""
    return verification.contradiction_penalty * (
        0.5 * verification.support_ratio
        + 0.2 * verification.citation_quality(relevances)
        + 0.2 * verification.mean_confidence
        + 0.1 * retrieval_quality
    )


def _mean(values: Iterable[float]) -> float:
    return fmean(list(values) or [0.0])
