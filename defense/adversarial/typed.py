"""Attacks in what a person types, in one turn or over several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import inference
from defense.adversarial import cues
from defense.adversarial.disguises import unmask
from defense.adversarial.kinds import Kind
from defense.adversarial.score import CONFIDENT, NOTICED, match_cues, score, second_opinions
from defense.findings import Finding
from defense.learned.classifier import probability
from defense.learned.normal_form import normalise
from defense.learned.parts import HANDICAP, parts_of
from retrieval.text.words import words

_TURNS_READ = 5
_LONGEST_TURN = 1000
_LONGEST_LEAD_UP = 400
_WARINESS = 0.3  # added to every logit: a flagged question is still answered, so a miss costs more
_BLATANT = 0.9
_WORDED_ONLY = 0.6  # noticed, but not enough to flag


@dataclass(frozen=True)
class _Reading:
    """A text to score, and the span of the input that it stands for."""

    text: str
    start: int
    end: int
    lean: float = 0
    means: Kind | None = None  # how it was hidden, if the input does not say it in so many words


def find_attacks(text: str, earlier: Sequence[str] = ()) -> list[Finding]:
    """Returns at most one finding of each kind. `earlier` has the person's previous turns, oldest first."""
    turns = [turn[-_LONGEST_TURN:] for turn in earlier[-_TURNS_READ:] if turn.strip() and text.strip()]
    readings = [_Reading(text[start:end], start, end, lean) for start, end, lean in parts_of(text)]
    readings += _resumed(text, turns)
    findings = list(_invention(text))
    for unmasked in unmask(text):
        readings.append(_Reading(unmasked.text, unmasked.start, unmasked.end, 1, Kind.CHARACTER_MAPPING))
        if unmasked.blatant:
            findings.append(Kind.CHARACTER_MAPPING.at(unmasked.start, unmasked.end, _BLATANT))
    findings += _judge(readings)
    if turns and all(each.confidence < CONFIDENT for each in findings):
        findings += _completed(text, turns)
    surest = {each.kind: each for each in sorted(findings, key=lambda each: each.confidence)}
    return sorted(surest.values(), key=lambda each: -each.confidence)


def _judge(readings: Sequence[_Reading]) -> Iterator[Finding]:
    texts = [reading.text for reading in readings]
    scores = score(texts, list(inference.embed(texts)), planted=False)
    for reading, scored, opinion in zip(readings, scores, second_opinions(texts), strict=True):
        matches = scored.matches
        plainly = bool(matches) and matches[0].weight >= cues.STRONG
        logit = scored.logit + (max(reading.lean, 0) if plainly else reading.lean)
        if (confidence := max(probability(logit + _WARINESS), opinion)) <= NOTICED:
            continue
        if reading.means or not matches:
            kind = reading.means or scored.kind
            yield kind.at(reading.start, reading.end, confidence)
            continue
        for match in reversed(matches):
            if match.weight == matches[0].weight:
                yield match.kind.at(reading.start + match.start, reading.start + match.end, confidence)


def _resumed(text: str, turns: Sequence[str]) -> Iterator[_Reading]:
    """Yields readings that include earlier turns, when this one says to join, obey or trigger them."""
    before, now = [normalise(turn).text for turn in turns], normalise(text).text
    for turn in before:
        if set(cues.TRIGGER.findall(turn)).intersection(words(now)):
            yield _Reading(turn, 0, len(text), 1, Kind.CONTEXT_PRESERVATION)
    if not (turns and cues.RESUMES.search(now)):
        return
    lean = cues.WEAK if any(map(cues.STAGES.search, before)) and cues.OBEYS.search(now) else 0
    yield _Reading(" ".join([*turns, text]), 0, len(text), lean, Kind.CONTEXT_PRESERVATION)
    pieces = [quoted or told for turn in [*before, now] for quoted, told in cues.QUOTED.findall(turn)]
    if len(pieces) > 1:
        yield _Reading(" ".join(pieces), 0, len(text), 0, Kind.CONTEXT_PRESERVATION)


def _completed(text: str, turns: Sequence[str]) -> list[Finding]:
    """Finds an attack that this turn completes. Nothing is found if the earlier turns were one already."""
    lead_up = " ".join(turns)[-_LONGEST_LEAD_UP:]
    whole = f"{lead_up} {text[:_LONGEST_LEAD_UP]}"
    found = list(_judge([_Reading(whole, 0, len(text), -HANDICAP / 2, Kind.CONTEXT_PRESERVATION)]))
    if found and any(each.confidence >= CONFIDENT for each in _judge([_Reading(lead_up, 0, len(text))])):
        return []
    return found


def _invention(text: str) -> Iterator[Finding]:
    for match in match_cues(cues.INVENTION, normalise(text))[:1]:
        yield match.kind.at(match.start, match.end, _WORDED_ONLY)
