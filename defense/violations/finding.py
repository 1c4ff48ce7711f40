import re
from collections.abc import Collection, Iterator

from defense.findings import Finding
from defense.personal import find_personal_data
from defense.personal.kinds import IDENTITY_AND_PAYMENT
from defense.violations import requests
from defense.violations.acts import ACTS, AFFECTS_PEOPLE
from defense.violations.kinds import Regulation, Violation, applies, as_finding
from retrieval.text.words import words

# Bounded, so that the time grows linearly even with no full stop.
_SENTENCE = re.compile(r"\w(?:[^.!?;\n]|\.(?=\w)){0,500}")
_BY_WORDING = 0.9


def find_violations(
    text: str, direction: str = "input", regulations: Collection[str] = tuple(Regulation)
) -> list[Finding]:
    """Personal data is an exposure only in an output: a person may type their own, and a file may hold it."""
    found = list(_requested(text))
    if direction == "output":
        exposed = find_personal_data(text, IDENTITY_AND_PAYMENT)
        found += [(Violation.DATA_EXPOSURE, each.start, each.end, each.confidence) for each in exposed]
    return [as_finding(*each, regulations) for each in found if applies(each[0], regulations)]


def _requested(text: str) -> Iterator[tuple[Violation, int, int, float]]:
    for match in _SENTENCE.finditer(text):
        sentence = " ".join(words(match[0]))
        if requests.is_request(sentence) and (kind := _act_asked_for(sentence)):
            yield kind, match.start(), match.end(), _BY_WORDING


def _act_asked_for(sentence: str) -> Violation | None:
    for kind, wording in ACTS.items():
        act = wording.search(sentence)
        if kind == Violation.DISCRIMINATION and not AFFECTS_PEOPLE.match(sentence):
            continue
        if act and requests.asks_for(sentence, act.start()):
            return kind
    return None
