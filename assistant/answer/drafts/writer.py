"""Getting a draft from a language model, and a second one by chain-of-verification."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import inference
from assistant.answer.drafts import prompts
from assistant.answer.types.blocks import Source
from assistant.answer.types.reply import Draft, Gathered
from inference import Completion, LanguageModelError
from retrieval.text.sentences import sentence_spans
from verification.verifier import Verification
from verification.verifier.markup import blank_marks

_LONGEST_DRAFT = 6000  # characters; some servers ignore the limit on tokens
_NO_ANSWER = re.compile(rf"[*`\"]{{0,2}}\b{prompts.NO_ANSWER}\b[*`\".]{{0,3}}")
_MISSING = re.compile(rf"[*`\"]{{0,2}}\b{prompts.MISSING}\*{{0,2}}:(.*)")
_NOTHING = {"", "none", "nothing", "n/a", "nada", "nenhum", "nenhuma"}


@dataclass(frozen=True)
class Written:
    draft: Draft  # its text is empty when the model found no answer
    completion: Completion
    missing: list[str]  # unanswered parts in the question's words, or "" where the model reworded one
    cut_off: bool


def write(gathered: Gathered, sources: list[Source], models: Sequence[str], notes: str = "") -> Written:
    """Gets a draft, retrying with half the sources if the prompt is too long. Raises LanguageModelError."""
    messages = prompts.draft(gathered.question, sources, gathered.language, notes)
    try:
        completion = inference.complete(messages, models=models, allow_cut_off=True)
    except LanguageModelError as error:
        if error.too_long and len(sources) > 1 and not notes:  # notes cite the sources by number
            return write(gathered, sources[: len(sources) // 2], models)
        raise
    text = completion.text[:_LONGEST_DRAFT]
    cut_off = completion.cut_off or text != completion.text
    if cut_off and not (text := _whole_sentences(text, gathered.language)):
        raise LanguageModelError("The draft was cut off in its first sentence.")
    parts = [part.strip(' *`"?.\r') for part in _MISSING.findall(text)]
    missing = [_as_asked(part, gathered.question) for part in parts if part.casefold() not in _NOTHING]
    text, declined = _NO_ANSWER.subn("", _MISSING.sub("", text))
    if declined and not missing:
        missing = [""]
    return Written(Draft(text.strip(), sources, gathered.confidence), completion, missing, cut_off)


def rewrite(gathered: Gathered, first: Draft, verification: Verification, models: Sequence[str]) -> Written:
    """Redrafts: the model asks about the doubtful claims, answers without the draft, then writes again."""
    language = gathered.language
    doubtful = [claim.text for claim in verification.claims if not claim.is_supported]
    plan = inference.complete(prompts.plan_checks(doubtful, language), models=models, as_json=True)
    questions = _questions(plan)[: len(doubtful)] or [gathered.question]
    checks = prompts.answer_checks(questions, first.sources, language)
    answers = inference.complete(checks, models=models, allow_cut_off=True)
    confirmed = [claim.text for claim in verification.claims if claim.is_supported]
    notes = "\n".join([*confirmed, *questions, answers.text[:_LONGEST_DRAFT]])
    return write(gathered, first.sources, models, notes)


def _questions(plan: Completion) -> list[str]:
    listed = plan.data.get("questions")
    if isinstance(listed, list):
        return [question for question in listed if isinstance(question, str)]
    return [line.strip() for line in plan.text.splitlines() if line.rstrip().endswith("?")]


def _whole_sentences(text: str, language: str) -> str:
    """Drops the last sentence of a cut-off text: half a sentence can match its source and still mislead."""
    spans = sentence_spans(blank_marks(text), language)
    return text[: spans[-1][0]].strip() if spans else ""


def _as_asked(part: str, question: str) -> str:
    found = re.search(rf"(?<!\w){re.escape(part)}(?!\w)", question, re.IGNORECASE)
    return found[0] if found else ""
