"""From the likeliest sentences to the units that a person needs: a paragraph, a whole list, a row."""

from collections import defaultdict
from dataclasses import dataclass, field

from assistant.answer.evidence.question import Asked, read_question
from assistant.answer.evidence.scope import Scope
from assistant.answer.evidence.stretches import Stretch, around
from assistant.answer.evidence.topics import topic_to_outline
from assistant.answer.reader.assessment import Assessment
from assistant.answer.reader.context import terms_in_context
from assistant.answer.reader.units import Unit
from retrieval.search.hits import Hit

ROOM = 950  # characters for the whole answer; the first unit is quoted whole even if longer
OUTLINE_ROOM = 1500
# A further sentence is quoted if it adds this much probability per 100 characters.
_WORTH = 0.02
_LEAST_CHANCE, _LIKELY_ELSEWHERE = 0.02, 0.12
# The reader's logit that a further passage needs, in the leading document and in any other.
_ANSWERS_BESIDE, _ANSWERS_ELSEWHERE = -1.0, 0.0
_RIVAL = 0.4  # the share of the best chance that a key sentence, or a second row, needs
_TRUSTED_ALIKE = 0.03
_FURTHER_OFF_TOPIC = 0.5  # how much further from the conversation's topic than the lead a passage may be


@dataclass
class Excerpt:
    """Sentences of a stretch, by their numbers there."""

    stretch: Stretch
    numbers: set[int] = field(default_factory=set)
    keys: set[int] = field(default_factory=set)  # the sentences that answer; the rest are context
    is_cut: bool = False


def choose_excerpts(scope: Scope, part: Assessment) -> list[Excerpt]:
    """Chooses the best sentence with its unit, then others that the answer may need, while there is room."""
    asked, lead = read_question(part.found.query), next(iter(part.chances))[0]
    chances: dict[Stretch, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for (hit, number), chance in part.chances.items():
        stretch = next((each for each in chances if hit in each.hits), None)
        if stretch is None and (hit is lead or _may_join(asked, lead, hit, chance)):
            stretch = around(scope, hit, part.found.hits)
        if stretch:
            chances[stretch][stretch.number_of[hit, number]] += chance  # chunks overlap
    ranked = [(chance, stretch, number) for stretch in chances for number, chance in chances[stretch].items()]
    ranked.sort(key=lambda each: -each[0])
    excerpts = {stretch: Excerpt(stretch) for stretch in chances}
    best, said = ranked[0], set()
    is_outline = topic_to_outline(asked.query.text) is not None
    most, worth = (OUTLINE_ROOM, _WORTH / 2) if is_outline else (ROOM, _WORTH)
    for chance, stretch, number in ranked:
        excerpt, is_best = excerpts[stretch], (stretch, number) == best[1:]
        if not is_best and (
            chance < _LEAST_CHANCE or _is_another_entry(asked, best, chance, stretch, number)
        ):
            continue
        if number in stretch.retired or (stretch.texts[number] in said and number not in excerpt.numbers):
            continue
        unit = Unit(stretch, number, chances[stretch], asked.wants_all, is_best)
        # A list has the current wording in the place of a retired item. A paragraph can do without.
        gone = {each for each in stretch.retired if stretch.lines[stretch.line_of[each]].role != "item"}
        added = unit.numbers - gone - excerpt.numbers
        room = most - sum(each.stretch.length(each.numbers) for each in excerpts.values())
        gain = sum(chances[stretch].get(each, 0) for each in added)
        if is_best or not added or stretch.length(added) <= min(room, 100 * gain / worth):
            excerpt.numbers |= added
            excerpt.keys |= {number} if chance >= _RIVAL * best[0] else set()
            excerpt.is_cut |= unit.is_cut
            said.add(stretch.texts[number])
    return [excerpt for excerpt in excerpts.values() if excerpt.numbers]


def _may_join(asked: Asked, lead: Hit, hit: Hit, chance: float) -> bool:
    # A correction's original matches the question by the very sentence that was corrected.
    if hit.chunk.document_id == lead.chunk.document_id and (asked.wants_all or not lead.chunk.subject):
        return chance >= _LEAST_CHANCE and hit.logit >= _ANSWERS_BESIDE
    is_trusted = hit.chunk.trust_score >= lead.chunk.trust_score - _TRUSTED_ALIKE
    is_on_topic = hit.off_topic - lead.off_topic < _FURTHER_OFF_TOPIC
    return chance >= _LIKELY_ELSEWHERE and hit.logit >= _ANSWERS_ELSEWHERE and is_trusted and is_on_topic


def _is_another_entry(
    asked: Asked, best: tuple[float, Stretch, int], chance: float, stretch: Stretch, number: int
) -> bool:
    """Whether the sentence is in a look-alike row or item that would only confuse beside the best one."""
    best_chance, best_stretch, best_number = best
    line, best_line = (
        stretch.lines[stretch.line_of[number]],
        best_stretch.lines[best_stretch.line_of[best_number]],
    )
    holds_best = stretch is best_stretch and best_line.parent == stretch.line_of[number]
    if holds_best and line.role == "item" and not asked.wants_all:
        return True  # it is already quoted as the parent, and choosing it would bring in its siblings
    are_cousins = line.depth > 0 and best_line.depth > 0 and line.parent != best_line.parent
    if not (are_cousins or line.role == best_line.role == "row"):
        return False

    def matched(own: Stretch, at: int) -> set[str]:
        terms = terms_in_context(*own.places[at])
        return {keyword.text for keyword in asked.query.keywords if keyword.terms & terms}

    return chance < _RIVAL * best_chance or matched(stretch, number) < matched(best_stretch, best_number)
