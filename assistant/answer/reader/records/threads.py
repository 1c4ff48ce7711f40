"""A thread read as a whole: the reply that resolves a question, and the message that changes a plan."""

import re
from collections.abc import Callable, Sequence

from assistant.answer.reader.records.entries import Entry, blocks_of, by_document, fitting
from assistant.answer.reader.records.topic import Topic
from assistant.answer.types.blocks import Block
from assistant.answer.types.phrases import say
from retrieval.text.meetings import ACTIONS, DECISIONS, REVISES

_ROOM_FOR_BEST, _ROOM_BESIDE = 800, 500  # characters for one message
_ROOM_FOR_SUMMARY, _LEAST_IN_SUMMARY, _MOST_SUMMED = 3000, 250, 12
_MOST_SHOWN = 4  # messages
_LIKELY = 0.12
_ASKS_WHY = re.compile(r"\b(?:why|por ?que|por qual|motivo|reason)\b")
_ASKS_WHETHER = re.compile(r"^(?:did|was|were|has|have|is|are|will)\b")

Message = list[Entry]


def thread_summary(entries: Sequence[Entry], language: str) -> list[Block]:
    """What each message says, in order. A long thread gives its opening, its changes and its end."""
    messages = list(by_document(entries).values())
    ranked = sorted(messages, key=lambda each: (each is messages[0], _revises(each)))
    shown = [each for each in messages if each in ranked[-_MOST_SUMMED:]]
    room, blocks = _ROOM_FOR_SUMMARY, {}
    # Short messages leave their room to the long ones.
    for left, message in zip(range(len(shown), 0, -1), sorted(shown, key=_length), strict=True):
        taken = _best_of(message, max(room // left, _LEAST_IN_SUMMARY), _weight)
        room -= _length(taken)
        blocks[shown.index(message)] = blocks_of(
            taken, language, taken[0].document.title * (message is shown[0])
        )
    return [block for number in sorted(blocks) for block in blocks[number]]


def through_thread(topic: Topic, best: Entry, entries: Sequence[Entry]) -> tuple[list[Block], list[Entry]]:
    """Returns the answer's blocks, and the entries in them."""
    language, messages = topic.asked.query.language, list(by_document(entries).values())
    at = next(number for number, each in enumerate(messages) if best in each)
    if best.hit.chunk.sentences[0].kind == "signature":
        return blocks_of([best], language), [best]
    later = range(at + 1, len(messages))
    changes = [number for number in later if any(map(topic.is_revised_by, messages[number]))][-2:]
    if topic.wants_state or _ASKS_WHETHER.match(topic.question):
        changes += [n for n in later if any(topic.share(each.terms) for each in messages[n])][-1:] or later[
            -1:
        ]
    beside = [n for n, each in enumerate(messages) if sum(map(topic.chance, each)) >= _LIKELY]
    if at == 0 or any(each.text.endswith("?") for each in messages[at]):
        beside += [n for n in later if messages[n][0].document.author != best.document.author][:1]
    if at and (_ASKS_WHY.search(topic.question) or _revises(messages[at])):
        beside.append(at - 1)
    leading = sorted(set(changes), reverse=True)[:2]
    order = list(dict.fromkeys([*leading, at, *beside]))[:_MOST_SHOWN]
    blocks: list[Block] = []
    shown: list[Entry] = []
    for number in order:
        room = _ROOM_FOR_BEST if number == at else _ROOM_BESIDE
        taken = _best_of(
            messages[number], room, lambda each: 9 * (each is best) + topic.score(each) + _weight(each)
        )
        lead = "" if number == order[0] else say("earlier" if number < order[0] else "later", language)
        keys = [each for each in taken if each is best or topic.is_revised_by(each)]
        blocks += blocks_of(taken, language, lead, keys if number == order[0] else ())
        shown += taken
    return blocks, shown


def _best_of(message: Message, room: int, worth: Callable[[Entry], float]) -> list[Entry]:
    return fitting(sorted(message, key=lambda each: -worth(each)), room)


def _weight(entry: Entry) -> float:
    """Favours what changes or settles something, and what has a figure."""
    settles = re.search(f"{DECISIONS.stated}|{ACTIONS.stated}", entry.folded)
    return (
        0.4 * bool(REVISES.search(entry.folded))
        + 0.1 * bool(settles)
        + 0.1 * bool(re.search(r"\d", entry.text))
    )


def _revises(message: Message) -> bool:
    return any(REVISES.search(each.folded) and not each.text.endswith("?") for each in message)


def _length(message: Message) -> int:
    return sum(len(each.text) for each in message)
