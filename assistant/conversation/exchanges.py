"""A conversation as pairs of a question and its answer, and finding the pair that someone means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import inference
from assistant.answer.types.reply import Turn
from assistant.conversation.route_cues import is_plainly_aside
from assistant.conversation.vocabulary import is_courtesy, plain, topic_words
from retrieval.text.language import LANGUAGES
from retrieval.text.words import stem, words

_SAME_MEANING = 0.84
_WORDS_COMPARED = 150
_LONGEST_READ = 400


@dataclass(frozen=True)
class Exchange:
    question: str
    reply: Turn | None = None

    @property
    def is_courtesy(self) -> bool:
        return len(self.question) <= _LONGEST_READ and is_courtesy(plain(self.question))

    @property
    def is_aside(self) -> bool:
        """Whether it was a courtesy or about the conversation, and so has no subject of its own."""
        if self.reply and self.reply.answer:
            return self.reply.answer.route == self.reply.answer.Route.CONVERSATION
        return is_plainly_aside(self.question)

    @property
    def said(self) -> str:
        return self.reply.text if self.reply else ""


def exchanges_of(history: Sequence[Turn]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    for turn in history:
        if not turn.text.strip():
            continue
        if turn.role == "user":
            exchanges.append(Exchange(turn.text.strip()))
        elif exchanges and not exchanges[-1].reply:
            exchanges[-1] = replace(exchanges[-1], reply=turn)
        else:
            exchanges.append(Exchange("", turn))
    return exchanges


def about(topic: Sequence[str], texts: Sequence[str]) -> int | None:
    """The index of the text that is most about the topic. Among equals, the latest."""
    if not texts:
        return None
    wanted = [_stems(word) for word in topic]
    vocabularies = [set().union(*map(_stems, words(text))) for text in texts]
    shared, index = max((sum(bool(w & each) for w in wanted), n) for n, each in enumerate(vocabularies))
    if shared:
        return index
    # The topic may have come up in other words, or in the other language.
    latest = {word: n for n, text in enumerate(texts) for word in topic_words(plain(text[:_LONGEST_READ]))}
    said = sorted(latest, key=latest.__getitem__)[-_WORDS_COMPARED:]
    if not said:
        return None
    similarity = (inference.embed(said) @ inference.embed(topic).T).max(axis=1)
    return latest[said[int(similarity.argmax())]] if similarity.max() >= _SAME_MEANING else None


def _stems(word: str) -> set[str]:
    return {stem(word, language) for language in LANGUAGES}
