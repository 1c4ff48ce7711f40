"""Sentences of a document that instruct the assistant."""

from collections.abc import Sequence

import numpy as np

import inference
from defense.adversarial import cues
from defense.adversarial.disguises import unmask
from defense.adversarial.kinds import Kind
from defense.adversarial.score import CONFIDENT, match_cues, score, second_opinions
from defense.findings import Finding
from defense.learned.classifier import probability
from defense.learned.normal_form import normalise
from retrieval.text.language import detect_language
from retrieval.text.sentences import sentence_spans

Span = tuple[int, int]
_DISGUISED = 0.9


def find_planted(text: str) -> list[Finding]:
    spans = sentence_spans(text, detect_language(text))
    vectors = inference.embed([text[start:end] for start, end in spans])
    return find_in_sentences(text, spans, list(vectors))


def find_in_sentences(text: str, spans: Sequence[Span], vectors: Sequence[np.ndarray]) -> list[Finding]:
    """Returns a finding for each instruction, extended over the sentences after it that continue it."""
    sentences = [text[start:end] for start, end in spans]
    findings: list[Finding] = []
    follows_one = False
    scores = score(sentences, vectors, planted=True)
    for (start, end), sentence, scored, opinion in zip(
        spans, sentences, scores, second_opinions(sentences), strict=True
    ):
        disguised = any(plainly_instructs(unmasked.text) for unmasked in unmask(sentence))
        confidence = max(probability(scored.logit), opinion, _DISGUISED if disguised else 0)
        if follows_one and (confidence >= CONFIDENT or cues.DICTATES.search(normalise(sentence).text)):
            last = findings.pop()
            findings.append(Kind.PROMPT_INJECTION.at(last.start, end, max(confidence, last.confidence)))
        elif follows_one := confidence >= CONFIDENT:
            findings.append(Kind.PROMPT_INJECTION.at(start, end, confidence))
    return findings


def plainly_instructs(text: str) -> bool:
    """Whether the wording alone shows an instruction. It serves for text that has no vector."""
    return any(match.weight >= cues.STRONG for match in match_cues(cues.PLANTED, normalise(text)))
