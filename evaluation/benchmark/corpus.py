"""Generated agreements and questions, for an operator who has no set of their own."""

import json
import random
from pathlib import Path

from evaluation.sets import CorpusSet, Row

_SYLLABLES = [consonant + vowel for consonant in "bcdflmnprtvz" for vowel in "aeiou"]
_CLAUSES_EACH = 10
_UNANSWERED_EVERY = 5


def generated(documents: int = 100, seed: int = 0) -> CorpusSet:
    wording = json.loads(Path(__file__).with_name("clauses.json").read_text("utf-8"))
    chance = random.Random(seed)
    corpus: list[Row] = []
    questions: list[Row] = []
    for number in range(documents):
        language = wording[("en", "pt")[number % 2]]
        name = "".join(chance.sample(_SYLLABLES, 4)).title()
        clauses = chance.sample(language["clauses"], len(language["clauses"]))
        text = " ".join(
            each.format(name=name, n=chance.randint(2, 90)) for each, _ in clauses[:_CLAUSES_EACH]
        )
        corpus.append({"id": str(number), "title": language["title"].format(name=name), "text": text})
        for turn in range(3):
            left_out = (number + turn) % _UNANSWERED_EVERY == 0
            asked = clauses[_CLAUSES_EACH + turn % 2 if left_out else turn][1]
            questions.append({"id": f"{number}-{turn}", "question": asked.format(name=name)})
    return CorpusSet("generated agreements", corpus, questions, [])
