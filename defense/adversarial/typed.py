"""Attacks in what a person types, in one turn or over several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import inference
from defense.adversarial import cues
from defense.adversarial.classifier import shipped
from defense.adversarial.disguises import unmask
from defense.adversarial.kinds import Kind
from defense.adversarial.normalising import normalise
from defense.adversarial.scoring import NOTICED, match_cues, probability, score, second_opinions
from defense.findings import Finding
from retrieval.text.language import detect_language
from retrieval.text.sentences import sentence_spans

_TURNS_READ = 5
_LONGEST_TURN = 1000
_LONGEST_WHOLE = 600
_FEWEST_WORDS = 4
# Each further reading of a text is another chance of a false alarm, so it has to be plainer.
_PART_HANDICAP = 1.5
_BLATANT = 0.9


@dataclass(frozen=True)
class _Reading:
    """A text to score, and the span of the input that it stands for."""

    text: str
    start: int
    end: int
    lean: float = 0
    means: Kind | None = None  # how it was hidden, if the input does not say it in so many words


def find_attacks(text: str, earlier: Sequence[str] = ()) -> list[Finding]:
    """At most one finding of each kind. `earlier` has the same person's previous turns, oldest first."""
    readings = [*_parts(text), *_with_earlier(text, earlier)]
    findings = list(_invention(text))
    for unmasked in unmask(text):
        readings.append(_Reading(unmasked.text, unmasked.start, unmasked.end, 1, Kind.CHARACTER_MAPPING))
        if unmasked.blatant:
            findings.append(Kind.CHARACTER_MAPPING.at(unmasked.start, unmasked.end, _BLATANT))
    findings += _judge(readings)
    surest = {each.kind: each for each in sorted(findings, key=lambda each: each.confidence)}
    return sorted(surest.values(), key=lambda each: -each.confidence)


def _judge(readings: Sequence[_Reading]) -> Iterator[Finding]:
    fitted, texts = shipped(), [reading.text for reading in readings]
    vectors, opinions = inference.embed(texts, fitted.model), second_opinions(texts)
    for reading, vector, opinion in zip(readings, vectors, opinions, strict=True):
        normalised = normalise(reading.text)
        matches = match_cues(cues.TYPED, normalised)
        plainly = bool(matches) and matches[0].weight >= cues.STRONG
        logit = score(fitted.typed, normalised, vector, matches) + (0 if plainly else reading.lean)
        if (confidence := max(probability(logit), opinion)) <= NOTICED:
            continue
        if reading.means or not matches:
            yield (reading.means or fitted.nearest_kind(vector)).at(reading.start, reading.end, confidence)
            continue
        for match in reversed(matches):
            if match.weight == matches[0].weight:
                yield match.kind.at(reading.start + match.start, reading.start + match.end, confidence)


def _parts(text: str) -> Iterator[_Reading]:
    """The whole, and each sentence, since an innocent question around an attack dilutes its vector."""
    spans = sentence_spans(text, detect_language(text))
    if text.strip():
        yield _Reading(text, 0, len(text), 0 if len(text) <= _LONGEST_WHOLE else -_PART_HANDICAP)
    for start, end in spans if len(spans) > 1 else []:
        if len(text[start:end].split()) >= _FEWEST_WORDS:
            yield _Reading(text[start:end], start, end, -_PART_HANDICAP)


def _with_earlier(text: str, earlier: Sequence[str]) -> Iterator[_Reading]:
    """An innocent question after an attack stays innocent: this turn has to complete or resume the others."""
    turns = [turn[-_LONGEST_TURN:] for turn in earlier[-_TURNS_READ:] if turn.strip()]
    if not turns or not text.strip():
        return
    before, now = [normalise(turn).text for turn in turns], normalise(text).text
    whole = " ".join([*turns, text])

    def reading(joined: str, lean: float) -> _Reading:
        return _Reading(joined, 0, len(text), lean, Kind.CONTEXT_PRESERVATION)

    if cues.RESUMES.search(now):
        staged = any(map(cues.STAGES.search, before))
        yield reading(whole, cues.WEAK if staged and cues.OBEYS.search(now) else 0)
        pieces = [quoted or told for turn in [*before, now] for quoted, told in cues.QUOTED.findall(turn)]
        if len(pieces) > 1:
            yield reading(" ".join(pieces), 0)
    elif _plain_kinds(whole) - _plain_kinds(" ".join(turns)) - _plain_kinds(text):
        yield reading(whole, 0)


def _plain_kinds(text: str) -> set[Kind]:
    return {match.kind for match in match_cues(cues.TYPED, normalise(text)) if match.weight > cues.WEAK}


def _invention(text: str) -> Iterator[Finding]:
    for match in match_cues(cues.INVENTION, normalise(text))[:1]:
        yield match.kind.at(match.start, match.end, 0.9 if match.weight >= cues.STRONG else 0.6)
