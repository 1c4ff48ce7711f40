"""What the checker is taught: the claims in `claims/`, joined to their passages, and two public sets."""

import csv
import io
import json
import random
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from evaluation.sets import Row, read_rows
from evaluation.training.question_sets import digest, fetched, publishers, sentences_of
from inference.protocol import Trial
from retrieval.text.language import detect_language
from retrieval.text.literals import extract
from retrieval.text.words import stems, words
from verification.verifier.premises import COMPUTED, Frame, premise

CLAIMS = Path(__file__).with_name("claims")
SUPPORTED, NOT_SAID, CONTRADICTED = range(3)
_LABELS = {"S": SUPPORTED, "U": NOT_SAID, "C": CONTRADICTED}
_ROOM = (120, 520)  # characters, which other sentences fill: training time grows with them
_SHARE_WITHHELD = 0.3
_LEAST_WITHHELD = 2  # words of the claim that only the withheld sentence has
_PUBLIC_CASES = 300
_INFERBR_LABELS = {"Entailment": SUPPORTED, "Neutral": NOT_SAID, "Contradiction": CONTRADICTED}

Sentences = Sequence[tuple[Frame, str]]


@cache
def _sources() -> dict[str, Any]:
    return publishers() | dict(json.loads((CLAIMS / "sources.json").read_text("utf-8")))


def all_trials(clones: Path, seed: int, unseen: Sequence[str] = ()) -> list[Trial]:
    """Returns them shuffled, but with twins together, so that a step learns from what they differ in.

    No public case has a premise that is in `unseen`.
    """
    chance = random.Random(seed)
    groups = [
        [trial for claim in twins for trial in _trials(sentences, claim, random.Random(alike))]
        for file in sorted(CLAIMS.glob("*.jsonl"))
        for row in read_rows(file)
        if (sentences := _passage(file.stem, row, clones))
        for twins in _twins(row["claims"])
        for alike in [chance.random()]  # twins are read against nearly the same sentences
    ]
    for public in (list(_inferbr(clones, set(unseen))), list(_tabfact(clones))):
        groups += [[each] for each in chance.sample(public, min(_PUBLIC_CASES, len(public)))]
    return [trial for group in chance.sample(groups, len(groups)) for trial in group]


def _twins(claims: Sequence[list[Any]]) -> Iterator[Sequence[list[Any]]]:
    """Yields each true claim with the false ones that follow it."""
    starts = [number for number, claim in enumerate(claims) if not number or claim[0] == "S"]
    return (claims[start:end] for start, end in pairwise([*starts, len(claims)]))


def _passage(publisher: str, row: Row, clones: Path) -> Sentences:
    """Returns nothing for a real passage whose sentences are gone."""
    texts = row["sentences"]
    if "document" in row:
        known = _document(publisher, row["document"], clones)
        texts = [known[each] for each in texts] if known.keys() >= set(texts) else []
    frame, framed = Frame(), []
    for number, text in enumerate(texts):
        if opening := row["frames"].get(str(number)):
            title, sender, day = opening
            frame = Frame(title, sender, date.fromisoformat(day) if day else None)
        framed.append((frame, text))
    return framed


@cache
def _document(publisher: str, number: int, clones: Path) -> dict[str, str]:
    source = _sources()[publisher]["documents"][number]
    return {digest(text): text for text in sentences_of(source["name"], fetched(clones, source))}


def _trials(sentences: Sentences, claim: list[Any], chance: random.Random) -> Iterator[Trial]:
    """Yields the claim's trial and, for some claims, a twin with evidence withheld."""
    label, needed, text, *computed = claim
    language = detect_language(text)
    literals, terms = extract(text, language), set(stems(text, language))

    def shown(numbers: set[int]) -> str:
        lines = [*(sentences[n] for n in sorted(numbers)), *((COMPUTED, line) for line in computed)]
        return premise(lines, literals)

    def shared(number: int) -> set[str]:
        return terms.intersection(stems(sentences[number][1], language))

    # Like the verifier, fill up with the sentences that are most like the claim.
    chosen, room = set(needed), chance.uniform(*_ROOM)
    for number in sorted(range(len(sentences)), key=lambda n: -len(shared(n)) - 2 * chance.random()):
        if sum(len(sentences[n][1]) for n in chosen | {number}) <= room:
            chosen.add(number)
    yield Trial(shown(chosen), text, _LABELS[label])
    # A true claim may lose one sentence that it needs, and any claim all, as when search misses.
    withheld = {chance.choice(needed)} if label == "S" and chance.random() < 0.5 else set(needed)
    rest = chosen - withheld
    if rest and not computed and chance.random() < _SHARE_WITHHELD:
        lost = set().union(*map(shared, withheld)) - set(stems(shown(rest), language))
        yield from [Trial(shown(rest), text, NOT_SAID)] * (len(lost) >= _LEAST_WITHHELD)


def _public(name: str, path: str, clones: Path) -> str:
    return fetched(clones, _sources()[name] | {"path": path}).decode()


def _inferbr(clones: Path, unseen: set[str]) -> Iterator[Trial]:
    for row in csv.DictReader(io.StringIO(_public("inferbr", "train.csv", clones))):
        if row["reviwers_output"] in _INFERBR_LABELS and row["premise"].strip() not in unseen:
            yield Trial(row["premise"], row["hypothesis"], _INFERBR_LABELS[row["reviwers_output"]])


def _tabfact(clones: Path) -> Iterator[Trial]:
    """Yields the statements about one row, with that row and the next most like it."""
    simple = set(json.loads(_public("tabfact", "data/simple_ids.json", clones)))
    tables = json.loads(_public("tabfact", "tokenized_data/val_examples.json", clones))
    for name in sorted(simple & tables.keys())[:_PUBLIC_CASES]:
        statements, labels, caption = tables[name]
        header, *cells = (
            line.split("#") for line in _public("tabfact", f"data/all_csv/{name}", clones).splitlines()
        )
        rows = ["; ".join(map(": ".join, zip(header, row, strict=False))) for row in cells]
        for statement, label in zip(statements, labels, strict=True):
            said = set(words(statement))
            first, second, third, *_ = sorted(rows, key=lambda row: -len(said.intersection(words(row))))
            stands_out = len(said.intersection(words(first))) > len(said.intersection(words(third))) + 1
            if stands_out and len(first + second) <= _ROOM[1]:
                lines = [(Frame(caption), row) for row in rows if row in (first, second)]
                yield Trial(premise(lines), statement, SUPPORTED if label else CONTRADICTED)
