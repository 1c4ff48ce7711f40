"""How far an entry is about what a question asks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from assistant.answer.evidence.question import read_question
from assistant.answer.reader import coverage
from assistant.answer.reader.assessment import ANSWERED_FROM, Assessment
from assistant.answer.reader.records.entries import Entry
from retrieval.text import meetings
from retrieval.text.literals import Kind
from retrieval.text.terms import Keyword, codes
from retrieval.text.words import fold

# The share of the topic that an entry must have to be quoted where the reader is in doubt.
_NAMES_IT, _NAMES_IT_OVER_TIME = 0.75, 0.55
_PER_LOGIT, _USUAL_LOGIT = 0.04, -1.5  # the better the reader finds the passage, the fewer words it needs
_SURE_OF_NAMED = 0.65
_WHO_OR_WHY = re.compile(r"\b(?:who|why|quem|por ?que)\b")
_VERSION = re.compile(r"\b\d{1,2}\.\d{1,2}\.\d{1,2}\b")
_OWN_WORDS, _EXPECTED_KIND = 0.4, 0.2


class Topic:
    def __init__(self, part: Assessment) -> None:
        self.part, query = part, part.found.query
        self.asked, self.question = read_question(query), fold(query.text)
        self.wants_history = bool(meetings.ASKS_HISTORY.search(self.question))
        self.wants_state = bool(meetings.ASKS_STATE.search(self.question))
        self.wants_summary = bool(re.search(meetings.SUMMARY, self.question))
        said = {*meetings.topic_words(query.text), *codes(query.text)}
        self.keywords = [each for each in query.keywords if each.text in said]
        self._chances: dict[tuple[int, int], float] = defaultdict(float)
        for (hit, number), chance in part.chances.items():
            self._chances[hit.chunk.pk, number] += chance

    def share(self, terms: set[str], keywords: Sequence[Keyword] | None = None) -> float:
        """The share of the keywords, weighted by rarity, that these terms have."""
        weights = {each: self.part.found.matches.idf(each.text) for each in keywords or self.keywords}
        return sum(weight for each, weight in weights.items() if each.terms & terms) / (
            sum(weights.values()) or 1
        )

    def chance(self, entry: Entry) -> float:
        """The reader's probability that the answer needs the entry."""
        numbers = set(entry.numbers)
        places = (place for place, own in entry.stretch.number_of.items() if own in numbers)
        return min(sum(self._chances[hit.chunk.pk, number] for hit, number in places), 1)

    def has_kind(self, entry: Entry) -> bool:
        """Whether it has the kind of value asked for. A message's sender may be the person asked for."""
        expects = self.asked.expects
        if not expects or (Kind.NAME in expects and entry.document.is_message):
            return True
        return (
            coverage.has_expected_kind(self.asked, entry.text, entry.hit.chunk.language)
            or Kind.NAME in expects
        )

    def has_versions(self, entries: Sequence[Entry]) -> bool:
        """Whether these have each number such as 3.7.1 that is asked about. Another release's won't do."""
        said = " ".join(f"{each.setting} {each.text}" for each in entries)
        return all(version in said for version in _VERSION.findall(self.question))

    def is_revised_by(self, entry: Entry) -> bool:
        """Whether the entry takes something back, or changes something that the question asks about."""
        if entry.text.endswith("?") or not meetings.REVISES.search(entry.folded):
            return False
        has_value = self.asked.expects and Kind.NAME not in self.asked.expects and self.has_kind(entry)
        return bool(meetings.CALLS_OFF.search(entry.folded) or self.share(entry.terms) or has_value)

    def score(self, entry: Entry) -> float:
        trust_in_reader = 1.5 if self.part.confidence >= ANSWERED_FROM else 0.5
        by_words = self.share(entry.all_terms) + _OWN_WORDS * self.share(entry.terms)
        return by_words + trust_in_reader * self.chance(entry) + _EXPECTED_KIND * self.has_kind(entry)

    def confidence(self, best: Entry, shown: Sequence[Entry], is_selected: bool) -> float:
        """The reader's confidence, unless it underrates terse notes that have the words of the question."""
        if self.part.confidence >= ANSWERED_FROM or not self._words_may_decide(shown, is_selected):
            return self.part.confidence
        # The title counts too, since it names the organization or the series.
        known = best.hit.context_terms.union(
            best.all_terms, *(e.terms for e in shown if e.stretch is best.stretch)
        )
        needed = _NAMES_IT_OVER_TIME if self._is_broad else _NAMES_IT
        # The reader can't see that a sender is the person asked for, or that a reason is in another message.
        if not (self._is_broad or (best.document.is_message and _WHO_OR_WHY.search(self.question))):
            needed -= _PER_LOGIT * (best.hit.logit - _USUAL_LOGIT)
        is_named = self.share(known) >= needed or self._share_in_other_words(best, known) >= needed
        return _SURE_OF_NAMED if is_named else self.part.confidence

    @property
    def _is_broad(self) -> bool:
        return self.wants_history or self.wants_state or self.wants_summary

    def _words_may_decide(self, shown: Sequence[Entry], is_selected: bool) -> bool:
        """Words can't tell which of several figures is meant, and one word alone says too little."""
        fewest = 1 if is_selected or self._is_broad or self.asked.names else 2
        wants_amount = Kind.MONEY in self.asked.expects and not self.wants_history
        return len(self.keywords) >= fewest and not wants_amount and any(map(self.has_kind, shown))

    def _share_in_other_words(self, entry: Entry, terms: set[str]) -> float:
        asked = replace(self.asked, query=replace(self.asked.query, keywords=self.keywords))
        likeness = coverage.likeness(asked, f"{entry.setting} {entry.text}", terms)
        weights = [self.part.found.matches.idf(each.text) for each in self.keywords]
        return float(likeness @ weights / sum(weights))
