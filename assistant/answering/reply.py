"""An answer on its way from the passages to the reader."""

from dataclasses import dataclass, field

from retrieval.search.hits import Hit
from verification.flags import Flag
from verification.models import QUOTED, Answer
from verification.verifier import Verification

NEAREST_OFFERED = 3  # passages, with an answer that declines


@dataclass(frozen=True)
class Turn:
    role: str  # "user" or "assistant"
    text: str
    answer: Answer | None = None  # where Lastro stored it; a client's history has none


@dataclass(frozen=True)
class Source:
    """A passage as a draft is given it and is checked against it."""

    hit: Hit
    text: str
    removed: tuple[str, ...] = ()  # what a guard took out of the answer, so that no citation may quote it


@dataclass(frozen=True)
class Draft:
    """Unchecked text. Its `[n]` marks count in `sources`, from 1."""

    text: str
    sources: list[Source]
    confidence: float  # that the sources hold the answer


@dataclass(frozen=True)
class Gathered:
    """What retrieval found for a question."""

    question: str  # a follow-up has its subject put back
    language: str
    passages: list[Source]  # best first, and compressed where that is needed
    confidence: float  # that they hold the answer
    quoted: Draft | None  # the sentences that answer, if some do
    missing: list[str] = field(default_factory=list)  # parts of the question that nothing answers


@dataclass(frozen=True)
class Author:
    """What wrote the text, and what that used."""

    provider: str = "lastro"
    model: str = QUOTED
    fallback_used: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    relevances: tuple[float, ...] = ()  # of the passages that a model was given, or that are quoted


@dataclass(frozen=True)
class CheckedDraft:
    """A first draft with the claims that failed still in it. For reviewers alone."""

    draft: Draft
    verification: Verification


@dataclass
class Reply:
    """Text that may be shown. Where it states anything, `verification` is of exactly this text."""

    status: Answer.Status
    text: str
    route: Answer.Route = Answer.Route.DOCUMENTS
    sources: list[Source] = field(default_factory=list)
    verification: Verification | None = None
    nearest: list[Hit] = field(default_factory=list)
    conflicts: list[Source] = field(default_factory=list)  # sentences that contradict what it rests on
    confidence: float = 0
    factuality: float = 0
    notes: list[str] = field(default_factory=list)
    author: Author = Author()
    first_draft: CheckedDraft | None = None
    flags: set[Flag] = field(default_factory=set)
    # Set by triage. Show the recorded answer, never a reply: one that is held still has its text.
    calibrated_confidence: float | None = None
    threshold: float = 0
    held: bool = False
