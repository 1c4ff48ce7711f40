"""Verification, step by step."""

import re
from collections.abc import Sequence

import inference
from retrieval.text.language import detect_language
from retrieval.text.sentences import sentence_spans
from retrieval.text.words import stems, words
from verification.literals import extract, supports
from verification.verifier.results import Alignment, CheckedClaim, Evidence, Judge, Verdict, Verification

_MARK = re.compile(r"\[(\d{1,4})\]")


def verify(
    answer: str,
    sources: Sequence[str],
    question: str | None = None,
    *,
    seconds: float | None = None,
    judge: Judge | None = None,
) -> Verification:
    language = detect_language(answer)
    passages = [
        Evidence(number, start, end, source[start:end])
        for number, source in enumerate(sources)
        for start, end in sentence_spans(source, detect_language(source))
    ]
    masked = _MARK.sub(lambda mark: " " * len(mark[0]), answer)
    spans = sentence_spans(masked, language)
    claims = []
    with inference.time_limit(seconds):
        for number, (start, end) in enumerate(spans):
            until = spans[number + 1][0] if number + 1 < len(spans) else len(answer)
            cited = tuple(map(int, _MARK.findall(answer[start:until])))
            verdict, confidence, evidence, alignment = _check(masked[start:end], passages, language)
            by = tuple(dict.fromkeys(e.source + 1 for e in evidence if verdict is Verdict.SUPPORTED))
            text = answer[start:end]
            claims.append(
                CheckedClaim(
                    text, start, end, verdict, confidence, evidence, None, cited, by, {}, alignment, number
                )
            )
    return Verification(tuple(claims), min((claim.confidence for claim in claims), default=0.0))


def _check(
    claim: str, passages: list[Evidence], language: str
) -> tuple[Verdict, float, tuple[Evidence, ...], Alignment]:
    if quoted := tuple(passage for passage in passages if words(passage.text) == words(claim)):
        return Verdict.SUPPORTED, 1.0, quoted, Alignment.EXACT
    wanted = set(stems(claim, language))
    best = tuple(sorted(passages, key=lambda passage: -len(wanted & set(stems(passage.text, language))))[:2])
    premise = " ".join(passage.text for passage in best)
    said = extract(premise, detect_language(premise))
    if not best or any(not c.loose and not any(supports(s, c) for s in said) for c in extract(claim, language)):
        return Verdict.UNSUPPORTED, 0.0, best, Alignment.NONE
    try:
        (result,) = inference.entail([(premise, claim)])
    except inference.InferenceError:
        return Verdict.UNVERIFIED, 0.0, best, Alignment.NONE
    if result.entailment > 0.5:
        return Verdict.SUPPORTED, result.entailment, best, Alignment.INFERENCE
    verdict = Verdict.CONTRADICTED if result.contradiction > 0.5 else Verdict.UNSUPPORTED
    return verdict, result.entailment, best, Alignment.NONE
