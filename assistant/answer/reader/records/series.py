"""A topic through a series of meetings: where it stands now, and how it got there."""

from collections.abc import Sequence

from assistant.answer.reader.records.entries import Entry, blocks_of, by_document, fitting
from assistant.answer.reader.records.topic import Topic
from assistant.answer.types.blocks import Block
from assistant.answer.types.phrases import say
from retrieval.text.meetings import REVISES

_ROOM, _ROOM_IN_TIMELINE = 1100, 600  # characters for one meeting
_MOST_IN_TIMELINE = 8
# The share of the best entry's part of the topic that another entry needs, to be about the same thing.
_SAME_TOPIC, _SAME_TOPIC_OVER_TIME = 0.75, 0.5
_SAME_WORDING, _FEWEST_IN_HEAD = 0.7, 3
_NEARLY_AS_GOOD, _LIKELY = 0.9, 0.15


def through_meetings(
    topic: Topic, best: Entry, entries: Sequence[Entry], as_timeline: bool
) -> tuple[list[Block], list[Entry]]:
    """Returns the answer's blocks, and the entries in them."""
    language, over_time = topic.asked.query.language, as_timeline or topic.wants_state
    # Nothing says whether an undated meeting came earlier or later.
    placed = [e for e in entries if e.document == best.document or (e.is_dated and best.is_dated)]
    mentions = by_document(each for each in placed if each is best or _is_about(topic, best, each, over_time))
    room = _ROOM_IN_TIMELINE if as_timeline else _ROOM
    meetings = [_chosen(topic, best, own, room) for own in mentions.values()]
    if as_timeline:
        shown = [*meetings[:1], *meetings[1:][1 - _MOST_IN_TIMELINE :]]
        return [block for own in shown for block in blocks_of(own, language)], [
            e for own in shown for e in own
        ]
    at = next(number for number, own in enumerate(meetings) if best in own)
    own, later = meetings[at], meetings[at + 1 :]
    revising = [each for each in later if any(REVISES.search(entry.folded) for entry in each)]
    if topic.wants_state:
        order = [meetings[n] for n in sorted({at, *range(len(meetings))[-2:]}, reverse=True)]
    elif revising:
        order = [*later[-1:], *revising[-1:] * (revising[-1] is not later[-1]), own]
    else:
        order = [own, *later[-1:]]
    blocks = blocks_of(order[0], language, keys=[best] if best in order[0] else order[0][:1])
    for each in order[1:]:
        blocks += blocks_of(
            each, language, say("earlier" if each[0].moment < order[0][0].moment else "later", language)
        )
    return blocks, [entry for each in order for entry in each]


def _is_about(topic: Topic, best: Entry, entry: Entry, over_time: bool) -> bool:
    if topic.chance(entry) >= _LIKELY and (over_time or entry.document.pk == best.document.pk):
        return True
    shared = len(best.head & entry.head)
    if shared >= _FEWEST_IN_HEAD and shared >= _SAME_WORDING * len(best.head | entry.head):
        return True
    named = [each for each in topic.keywords if each.terms & best.all_terms]
    if topic.share(best.all_terms) < _SAME_TOPIC_OVER_TIME * (1 - 0.4 * over_time):
        return False
    return topic.share(entry.all_terms, named) >= (_SAME_TOPIC_OVER_TIME if over_time else _SAME_TOPIC)


def _chosen(topic: Topic, best: Entry, entries: Sequence[Entry], room: int) -> list[Entry]:
    """The entries of one meeting that say most on the topic."""
    most = max(topic.share(each.all_terms) for each in entries)
    good = [
        each
        for each in entries
        if each is best
        or topic.chance(each) >= _LIKELY
        or topic.share(each.all_terms) >= _NEARLY_AS_GOOD * most
    ]
    return fitting(sorted(good, key=lambda each: (each is not best, -topic.score(each))), room)
