"""An answer on its way from the passages to the reader."""

from dataclasses import dataclass, field

from assistant.answer.types.blocks import Block, Computed, Source
from retrieval.search.hits import Hit
from verification.flags import Flag
from verification.models import QUOTED, Answer
from verification.verifier import Verification

NEAREST_OFFERED = 3  # passages


@dataclass(frozen=True)
class Turn:
    role: str  # "user" or "assistant"
    text: str
    answer: Answer | None = None  # the stored answer; None in a history that the client sent
    is_outdated: bool = False  # its source has since changed, or the asker may no longer read it


@dataclass(frozen=True)
class Draft:
    """Unchecked text. Its `[n]` marks count in `sources`, from 1."""

    text: str
    sources: list[Source]
    confidence: float  # the probability that the sources hold the answer


@dataclass(frozen=True)
class Filtered:
    """How many of the relevant passages a trust threshold let through."""

    threshold: float
    shown: int
    total: int
    lower: float | None  # the highest round threshold that would show more
    more: int  # how many more passages `lower` would show


@dataclass(frozen=True)
class Gathered:
    """What retrieval found for a question."""

    question: str  # a follow-up has its subject put back
    language: str
    passages: list[Source]  # for a language model, best first
    confidence: float  # the probability that the passages hold the answer
    quoted: list[Block] = field(default_factory=list)  # empty unless some sentences answer
    missing: list[str] = field(default_factory=list)  # parts of the question that nothing answers
    nearest: list[Hit] = field(default_factory=list)  # passages that may help
    filtered: Filtered | None = None
    lacks_record: bool = False  # the question names a date that has no meeting or message
    computed: list[Computed] = field(default_factory=list)  # from tables, in place of quotations
    obstacle: str = ""  # why the table that the question is about can't answer it


@dataclass(frozen=True)
class Author:
    """The model that wrote the text, and the tokens and passages that it used."""

    provider: str = "lastro"
    model: str = QUOTED
    fallback_used: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    relevances: tuple[float, ...] = ()  # of the passages that a model was given, or that are quoted


@dataclass(frozen=True)
class CheckedDraft:
    """A draft with its verification. It may still contain claims that failed."""

    draft: Draft
    verification: Verification


@dataclass
class Reply:
    """Text that may be shown. If it has a `verification`, that is of exactly this text."""

    status: Answer.Status
    text: str
    route: Answer.Route = Answer.Route.DOCUMENTS
    sources: list[Source] = field(default_factory=list)
    verification: Verification | None = None
    nearest: list[Hit] = field(default_factory=list)
    conflicts: list[Source] = field(default_factory=list)  # sentences that contradict what it rests on
    official: dict[str, object] = field(default_factory=dict)  # for `Answer.official`
    is_computed: bool = False
    is_outdated: bool = False  # it quotes a statement that a later one has superseded
    filtered: Filtered | None = None
    confidence: float = 0
    factuality: float = 0
    notes: list[str] = field(default_factory=list)
    author: Author = Author()
    first_draft: CheckedDraft | None = None
    flags: set[Flag] = field(default_factory=set)
    # `triage` sets these three. Show the recorded answer, never a reply: a held reply still has its text.
    calibrated_confidence: float | None = None
    threshold: float = 0
    held: bool = False
