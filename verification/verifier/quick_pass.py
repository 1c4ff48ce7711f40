"""Checking a claim's literals against one window. A claim that fails here fails whatever the models say."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from retrieval.text.literals import (
    Conventions,
    Date,
    Kind,
    Literal,
    Quantity,
    comparable,
    conflicts,
    extract,
    supports,
)
from retrieval.text.names import looks_translated
from retrieval.text.words import fold, words
from verification.verifier import arithmetic, occasions
from verification.verifier.arithmetic import Computation, Mention
from verification.verifier.asker import falls_short
from verification.verifier.claims import Claim
from verification.verifier.direction import points_the_wrong_way
from verification.verifier.lists import figure_columns, listings
from verification.verifier.names import Vocabulary, name_words
from verification.verifier.passages import Sources
from verification.verifier.premises import ASKER, COMPUTED, Frame, premise
from verification.verifier.rankings import ranked, ranking, ranks
from verification.verifier.rows import RowWork, abridged, work_on_rows
from verification.verifier.windows import Window

_ENOUGH_VETOES = 3
_ARTICLES = {"um", "uma", "one"}
_MOST_OPERANDS_SHOWN = 4


@dataclass(frozen=True)
class Veto:
    literal: Literal | None  # None where the claim's ranking or total is wrong
    rival: int | None = None  # the passage that has another value in its place


@dataclass(frozen=True)
class QuickPass:
    window: Window  # with the passages that hold the claim's literals, or those they are computed from
    premise: str
    statement: str  # with each figure spelled as the evidence spells it, which is all a model can compare
    vetoes: tuple[Veto, ...]
    computations: tuple[str, ...]
    denial_follows: bool  # the claim is a "No", and the asker's figure is outside the rule's limit


def check_literals(claim: Claim, window: Window, sources: Sources) -> QuickPass:
    return _Check(claim, window, sources).result()


def premise_of(
    numbers: Sequence[int],
    claim: Claim,
    sources: Sources,
    more: Sequence[tuple[Frame, str]] = (),
    operands: Sequence[Literal] = (),
) -> str:
    """The passages in the order in which they were written, each with its context."""
    read = sorted((sources.passages[n] for n in sources.with_context(numbers)), key=lambda p: p.origin.moment)
    said = [(each.frame, abridged(each, claim, operands) if operands else each.reading) for each in read]
    return premise([*said, *more], claim.literals)


class _Check:
    def __init__(self, claim: Claim, window: Window, sources: Sources) -> None:
        self.claim, self.window, self.sources = claim, window, sources
        self.best = sources.passages[window.best]
        self.is_translated = self.best.language != claim.language
        self.near = sources.with_context(window.whole)
        self.further = [
            number
            for number in window.candidates
            if number not in self.near and not (self.best.is_row and sources.passages[number].is_row)
        ]
        self.holders: list[int] = []
        self.vetoes: list[Veto] = []
        self.computations: list[Computation] = []
        self.spellings: dict[Literal, str] = {}
        self.denial_follows = False
        self.rests_on_asker = bool(claim.told) and claim.is_reply

    def result(self) -> QuickPass:
        work = work_on_rows(self.claim, self.window.best, self.sources) if self.best.cells else RowWork()
        self.vetoes += [Veto(work.wrong, work.rival)] * work.fails
        for computation in work.computations:
            self._note(computation)
        if work.names_rows:
            self.near = self.sources.with_context([*self.near, *self.holders])
        for literal in self.claim.literals:
            if literal not in work.settled and len(self.vetoes) < _ENOUGH_VETOES:
                (self._check_name if literal.kind is Kind.NAME else self._check_figure)(literal)
        if not self.computations and not self.best.is_row:
            self._compare()
        wrong = (each for each in self.computations if points_the_wrong_way(self.claim, each, self.sources))
        self.vetoes += [Veto(None, each.operands[0].passage) for each in wrong]
        needed = tuple(dict.fromkeys([*self.window.needed, *self.holders]))
        window = replace(
            self.window, needed=needed, nearby=tuple(n for n in self.window.nearby if n not in needed)
        )
        computed = tuple(each.text for each in self.computations if each.text)
        more = [
            *[(ASKER, self.claim.question)] * self.rests_on_asker,
            *((COMPUTED, line) for each in self.computations for line in (each.text, each.meaning) if line),
        ]
        operands = [each.literal for computation in self.computations for each in computation.operands]
        read = premise_of(window.whole, self.claim, self.sources, more, operands)
        return QuickPass(window, read, self._respelled(), tuple(self.vetoes), computed, self.denial_follows)

    def _note(self, computation: Computation) -> None:
        self.computations.append(computation)
        places = [each.passage for each in computation.operands if each.passage is not None]
        self.holders += places[:_MOST_OPERANDS_SHOWN]
        self.rests_on_asker |= any(each.literal in self.claim.told for each in computation.operands)

    def _mentions(self, numbers: Iterable[int]) -> list[Mention]:
        return [
            Mention(each, n, counts_back=bool(arithmetic.BACKWARDS.search(fold(passage.reading))))
            for n, passage in ((n, self.sources.passages[n]) for n in numbers)
            for each in passage.literals
            if each.kind is not Kind.NAME
        ]

    def _framing(self) -> list[Mention]:
        """The figures of the titles, and the day of the best passage. Other messages' days are not its."""
        frames = dict.fromkeys(self.sources.passages[number].frame for number in self.near)
        day = self.best.frame.date
        is_dated = day is not None and any(supports(day, each) for each in self.claim.literals)
        days = [frame.date for frame in frames] if is_dated else [day]
        order = Conventions(self.best.conventions.day_first)
        titled = (each for frame in frames for each in extract(frame.title, self.best.language, order))
        return [Mention(each) for each in [*days, *titled] if each and each.kind is not Kind.NAME]

    def _check_figure(self, figure: Literal) -> None:
        near, further = [*self.window.whole, *self.near], self.further
        if is_occasion := bool(self.best.frame.day) and occasions.dates_an_occasion(self.claim, figure):
            near, further = self.sources.with_context([self.window.best]), []
        close = self._mentions(dict.fromkeys(near))
        said = [*self._framing(), *close, *self._mentions(further)]
        if holder := next((each for each in said if _holds(each.literal, figure, close)), None):
            if holder.passage is not None and not figure.loose:
                self.holders.append(holder.passage)
            if holder.passage is not None and _is_respelling(holder.literal, figure):
                self.spellings[figure] = holder.literal.text
        elif is_occasion or not (
            self._is_meant(figure, near)
            or self._is_askers(figure, close)
            or self._is_computed(figure, further)
            or self._was_named_before(figure)
        ):
            self._note_missing(figure, close)

    def _is_meant(self, figure: Literal, numbers: Sequence[int]) -> bool:
        for number in numbers:
            if said := occasions.day_meant(figure, self.sources.passages[number]):
                self.spellings[figure] = said
                self.holders.append(number)
                return True
        return False

    def _was_named_before(self, figure: Literal) -> bool:
        holder = occasions.named_before(self.claim, figure, self.best, self.sources)
        self.holders += [] if holder is None else [holder]
        return holder is not None

    def _is_askers(self, figure: Literal, close: list[Mention]) -> bool:
        """Whether the asker gave this figure, and the evidence has one to hold it against."""
        is_told = any(supports(each, figure) for each in self.claim.told)
        is_asked = figure.start < self.claim.reply_at
        if not ((is_told or is_asked) and any(comparable(each.literal, figure) for each in close)):
            return False
        gives_rule = any(
            supports(said.literal, each)
            for said in close
            for each in self.claim.literals
            if comparable(each, figure)
        )
        if not (is_asked or gives_rule or self.claim.is_reply):  # it may be giving their figure as the rule
            return False
        self.rests_on_asker |= is_told
        return True

    def _is_computed(self, figure: Literal, further: list[int]) -> bool:
        if self.best.is_row:
            return self._derives(figure, self._mentions([self.window.best]))
        told = [Mention(each) for each in self.claim.told]
        mentions = [*self._mentions(self.near), *told, *self._mentions(further)]
        day = [Mention(self.best.frame.date)] if self.best.frame.date else []
        if self._derives(figure, [*mentions, *day]):
            return True
        columns = figure_columns(self.window.needed, self.sources)
        if not arithmetic.ADDS.search(fold(self.claim.statement)):
            return any(self._derives(figure, each) for each in columns) or self._counts(figure, further)
        if whole := next(filter(None, (arithmetic.total_of_all(figure, each) for each in columns)), None):
            self._note(whole)
        return bool(whole) or self._counts(figure, further)

    def _derives(self, figure: Literal, mentions: list[Mention]) -> bool:
        firm = [each for each in mentions if not each.literal.loose or each.literal.kind is Kind.DURATION]
        if found := not figure.loose and arithmetic.derive(figure, firm, self.claim.statement):
            self._note(found)
        return bool(found)

    def _counts(self, figure: Literal, further: list[int]) -> bool:
        """Counts the list that the claim counts. If it has another length, that is a veto."""
        if not (arithmetic.is_count(figure) and isinstance(figure.value, Quantity)):
            return False
        found = listings(
            self.claim, figure.value.counted, [self.window.best, *self.near, *further], self.sources
        )
        meant = [each for each in found if each.is_meant]
        if right := next((each for each in meant or found if len(each.items) == figure.value.number), None):
            self._note(arithmetic.count(figure, right.items, right.passages))
        elif meant:
            self.vetoes.append(Veto(figure))
        return bool(right or meant)

    def _compare(self) -> None:
        """Orders the figures that a comparison is about, which a model does poorly."""
        asked = [each for each in self.claim.literals if each.start < self.claim.reply_at]
        given = [
            *self.claim.told * self.rests_on_asker,
            *(each for each in asked if each.kind is not Kind.NAME),
        ]
        said = self._mentions(dict.fromkeys([*self.window.needed, *self.holders]))
        if given:
            said = [each for each in said if any(comparable(each.literal, own) for own in given)]
            if (
                self.claim.is_yes_or_no
                and said
                and falls_short(self.claim.statement, given[0], said[0].literal)
            ):
                self.denial_follows = words(self.claim.statement)[-1] not in ("yes", "sim")
                self.vetoes += [Veto(None, said[0].passage)] * (not self.denial_follows)
        elif not arithmetic.COMPARES.search(fold(self.claim.statement)) or self._repeats_comparison():
            return
        elif ranks(self.claim) and (columns := figure_columns(self.window.needed, self.sources)):
            # With two figures to an item, either may be the one meant.
            leaders = {ranked(self.claim, each)[0].passage for each in columns}
            if len(leaders) == 1 and (found := ranking(self.claim, columns[0], self.sources)):
                self._note(found)
            return
        if ordered := arithmetic.in_order([*map(Mention, given), *said]):
            is_own = self.rests_on_asker and given and not self.claim.is_reply
            self.computations.append(replace(ordered, meaning=f"You have {given[0].text}." if is_own else ""))

    def _repeats_comparison(self) -> bool:
        return any(
            arithmetic.COMPARES.search(fold(self.sources.passages[n].reading)) for n in self.window.needed
        )

    def _note_missing(self, literal: Literal, close: list[Mention]) -> None:
        rivals = (
            mention
            for mention in close
            if conflicts(mention.literal, literal)
            and mention.literal.text.lower() not in _ARTICLES
            and not any(supports(mention.literal, other) for other in self.claim.literals)
        )
        value = literal.value
        is_label = isinstance(value, Quantity) and literal.kind is Kind.NUMBER and not value.counted
        asked = extract(self.claim.question, self.claim.language) if is_label else []
        if literal.loose or any(supports(other, literal) for other in asked):
            if rival := next((mention for mention in rivals if _replaces(literal, mention.literal)), None):
                self.vetoes.append(Veto(literal, rival.passage))
        else:
            self.vetoes.append(Veto(literal, next((mention.passage for mention in rivals), None)))

    def _check_name(self, name: Literal) -> None:
        sources, own = self.sources, name_words(name)
        if name.loose and sources.proper_words.isdisjoint(own):
            return
        if occasions.names_another_sender(self.claim, name, self.best, sources):
            self.vetoes.append(Veto(name))
            return
        wordings = sources.wordings_of(self.near)
        lacking = Vocabulary(wordings).unknown_words(name)
        nowhere = set(lacking).intersection(sources.vocabulary.unknown_words(name))
        if self.is_translated:
            read = " ".join(text for text, _ in wordings)
            translated = {word for word in nowhere if looks_translated(word, read)}
            lacking, nowhere = [word for word in lacking if word not in translated], nowhere - translated
        is_shortened = len(lacking) < len(own) and not (nowhere or self.best.is_row)  # "Ana" for "Ana Reis"
        if not lacking or is_shortened:
            return
        holders = (n for n in self.further if set(lacking) <= set(words(sources.wordings_of([n])[-1][0])))
        if (holder := next(holders, None)) is not None:
            self.holders.append(holder)
        elif not self._may_go_unsaid(lacking, nowhere):
            self.vetoes.append(Veto(name))

    def _may_go_unsaid(self, lacking: list[str], nowhere: set[str]) -> bool:
        # Places, peoples and acronyms change with the language, and the models know them.
        if (self.is_translated and nowhere) or set(lacking) <= set(words(self.claim.question)):
            return True
        # Prose leaves its topic and its own organization unsaid. A row is one of many alike.
        return not nowhere and not self.best.is_row

    def _respelled(self) -> str:
        statement = self.claim.statement
        for literal in sorted(self.spellings, key=lambda literal: -literal.start):
            statement = statement[: literal.start] + self.spellings[literal] + statement[literal.end :]
        return statement


def _holds(said: Literal, claimed: Literal, close: list[Mention]) -> bool:
    if supports(said, claimed):
        return True
    one, other = said.value, claimed.value
    if not (isinstance(one, Date) and isinstance(other, Date) and other.year and not one.year):
        return False
    # A date with no year takes the only year given nearby, as in "In 2024 ... on 5 May".
    years = {each.literal.value.year for each in close if isinstance(each.literal.value, Date)} - {None}
    return years == {other.year} and other.parts == one.parts | {"year": other.year}


def _is_respelling(said: Literal, claimed: Literal) -> bool:
    if isinstance(said.value, Date) and isinstance(claimed.value, Date) and "/" in said.text:
        return bool(claimed.value.month) or supports(claimed, said)  # a model can't read 12/03 as March
    if (
        claimed.text.lower() in (said.text.lower(), said.text.lower().strip("()-"))
        or not comparable(said, claimed)
        or not supports(claimed, said)
    ):
        return False
    if isinstance(said.value, Quantity) and isinstance(claimed.value, Quantity):
        is_adjective = not any(char.isdigit() or char == " " for char in said.text + claimed.text)
        frequency = any(
            one.loose and one.kind is Kind.DURATION and " " not in one.text for one in (said, claimed)
        )
        return not (is_adjective or frequency or {said.text.lower(), claimed.text.lower()} & _ARTICLES)
    return not (said.text.isalpha() and claimed.text.isalpha())


def _replaces(loose: Literal, said: Literal) -> bool:
    """Whether a loose word stands exactly where the evidence has another figure."""
    if not (isinstance(loose.value, Quantity) and isinstance(said.value, Quantity)):
        return False
    if loose.kind is Kind.DURATION:
        return said.loose and " " not in said.text + loose.text  # "weekly" for "monthly"
    same_thing = bool(loose.value.counted) and loose.value.counted == said.value.counted
    return same_thing and loose.text.lower() not in _ARTICLES
