"""Rules that put a follow-up's subject back, and leave a change of topic as it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import inference
from assistant.answer.types.reply import Turn
from assistant.conversation.exchanges import exchanges_of
from assistant.conversation.subjects import ATTRIBUTE, Mention, Subject, Token, mentions, subject_of, tokens
from assistant.conversation.vocabulary import ASKS, has, plain
from retrieval.text.courtesies import CLOSING, THANKS
from retrieval.text.language import detect_language
from retrieval.text.patterns import any_word
from retrieval.text.references import EMPTY_IT
from retrieval.text.words import words
from verification.verifier.markup import without_marks

_EXCHANGES_READ = 12
_SAME_SORT = 0.76
LONGEST_FOLLOW_UP = 300
NEW_TOPIC = re.compile(
    r"(?:(?:mudando|trocando) de (?:assunto|tema)|outro assunto|outra (?:coisa|pergunta|d[uú]vida)"
    r"|(?:changing|switching) (?:the )?(?:topics?|subjects?)"
    r"|(?:new|another|different|unrelated) (?:topic|question|thing)"
    r"|on another note|unrelated)\s*[,:.;-]\s*",
    re.IGNORECASE,
)
_CONTINUES = re.compile(
    rf"(?:(?:{THANKS}|{CLOSING}|yes|certo|sim)[,.!]+ )*"
    r"(?:(?:but|mas),? )?"
    r"(?:(?:and )?(?:what|how) about|and|also|then|ent[aã]o|i meant?(?: to ask)?"
    r"|e quanto(?= (?:aos?|às?|a) )|e sobre|e"
    r"|(?:eu )?quis dizer)[, ]+",
    re.IGNORECASE,
)
_PREPOSITION = any_word(
    "in at on for during from with without if em n[oa]s? para pr[ao] durante com sem se d[eoa]s?"
)
_PLACE = {"in", "at", "em", "na", "no"}
_STARTS_A_QUESTION = rf"{ASKS}|^\w+ que \w+ \w|^" + any_word(
    "is are was were do_(?:i|you|we|they|the) does did can could should will has tem ha posso pode"
)
_PERSON = {"he", "she", "him", "his", "her"}
_PRONOUNS = {
    "en": dict.fromkeys(["it", "they", "them", "he", "she", "him"], "{the}")
    | dict.fromkeys(["its", "their", "his", "her"], "{the}'s")
    | {"that": "{the}", "this": "{the}", "those": "{the}", "these": "{the}", "there": "in {the}"},
    "pt": dict.fromkeys(["ele", "ela", "eles", "elas", "isso", "isto"], "{the}")
    | dict.fromkeys(["dele", "dela", "deles", "delas", "disso"], "{of}")
    | dict.fromkeys(["nele", "nela", "neles", "nelas", "nisso", "la"], "{within}"),
}
_POINTS = any_word("the this that these those [dn]?(?:ess|est)[ea]s? [dn]?[oa]s?")
_POINTS_AT_A_NOUN = (
    r"\b(?:these|those|such|(?<!\w )this|(?:is|does|of|for|in) (?:this|that)|[dn]?ess[ea]s?) "
    r"(?!(?:year|month|week|quarter|company|ano|mes|semana|trimestre|empresa)\b)\w|(?<!which)(?<!no) one$"
)
_MOST_WORDS_POINTING = 4


@dataclass(frozen=True)
class _Context:
    question: str  # the previous question, already rewritten to stand alone
    answer: str
    subject: Subject | None


def by_rules(question: str, history: Sequence[Turn]) -> str:
    context = _Context("", "", None)
    for exchange in exchanges_of(history)[-_EXCHANGES_READ:]:
        if exchange.question and not exchange.is_aside:
            asked = exchange.question[-LONGEST_FOLLOW_UP:]
            resolved = _resolve(asked, context)[-LONGEST_FOLLOW_UP:]
            kept = context.subject and context.subject.text in resolved and not mentions(asked)
            subject = context.subject if kept else subject_of(resolved)
            context = _Context(resolved, exchange.said[:LONGEST_FOLLOW_UP], subject)
    return _resolve(question, context)


def words_asked_anew(question: str) -> list[str]:
    """Returns a fragment's words ("abroad" for "And abroad?"), or [] for a whole question."""
    continued = _CONTINUES.match(question.strip())
    rest = question.strip()[continued.end() :] if continued else question
    return [] if has(_STARTS_A_QUESTION, plain(rest)) or len(words(rest)) > 6 else words(rest)


def _resolve(question: str, context: _Context) -> str:
    previous = context.question
    text = " ".join(question.split())
    if announced := NEW_TOPIC.match(text):
        return text[announced.end() :] or question
    if not previous or not words(text):
        return question
    continued = _CONTINUES.match(text)
    rest = text[continued.end() :] if continued else text
    if not words(rest):
        return question
    language = detect_language(f"{text} {previous}" if len(words(text)) <= 4 else text)
    is_fragment = not has(_STARTS_A_QUESTION, plain(rest)) and len(words(rest)) <= 6
    if resolved := _without_pronoun(rest, context, language):
        return _as_question(resolved, language) if continued and is_fragment else resolved
    if is_fragment and (swapped := _swapped(rest, previous, bool(continued))):
        return swapped
    completed = context.subject and _with_subject(
        rest, context.subject, bool(continued), is_fragment, language
    )
    if continued and (completed or not subject_of(rest)):
        completed = _with_period(completed or rest, previous)
    if completed:
        return _as_question(completed, language) if is_fragment else completed
    return (_as_question(rest, language) if is_fragment else rest) if continued else question


def _without_pronoun(text: str, context: _Context, language: str) -> str | None:
    previous, answer, subject, every = context.question, context.answer, context.subject, tokens(text)
    for index, token in enumerate(every):
        if token.word not in _PRONOUNS[language] or token.kind or not _refers_back(every, index, text):
            continue
        asked_who = has(r"\b(?:who|whom|quem)\b", plain(previous))
        person = token.word in _PERSON or (asked_who and has(r"^d?el[ea]$", token.word))
        asked_for_one = has(r"^(?:which|who|qual|quem|where|onde)\b", plain(previous))
        if person or (asked_for_one and not (subject and subject.named) and len(answer) < 150):
            is_about_subject = has(r"^(?:who (?:is|was)|quem (?:e|foi)) (?!(?:the|o|a) )", plain(previous))
            if (asked_who or not person) and not is_about_subject:
                subject = _name_in(answer, previous) or subject
        if not subject or set(words(subject.text)) <= set(words(text)):
            return None
        pattern = (
            "{the}" if token.word == "her" and index == len(every) - 1 else _PRONOUNS[language][token.word]
        )
        return text[: token.start] + pattern.format(**_forms(subject, language)) + text[token.end :]
    return None


def _refers_back(every: list[Token], index: int, text: str) -> bool:
    word, before, after = every[index].word, every[:index], every[index + 1 : index + 2]
    # The pronoun may refer to something in the question itself.
    earlier = [token for token in before if token.kind]
    if any(token.kind in ("name", "code") for token in earlier) or len(earlier) > 2:
        return False
    if earlier and has(r"[,.?!;]| (?:and|e|if|se) ", text[earlier[0].end : every[index].start]):
        return False
    if earlier and word in ("its", "their", "his", "her"):
        return False
    if word in ("that", "this") and not index:
        return False  # "That is fine." is a remark
    if word == "it":
        return not EMPTY_IT.search(plain(text))
    if word == "there":
        return not has(
            r"\b(?:is|are|was|were|be) there\b|\bthere (?:is|are|was|were|s|be|will)\b", plain(text)
        )
    if word in ("this", "that", "these", "those"):
        return not after or (
            after[0].kind is None and len(before) <= 2 and not earlier and not _is_period(after[0])
        )
    return True


def _is_period(token: Token) -> bool:
    return token.word in ("year", "time", "one")


def _name_in(answer: str, question: str) -> Subject | None:
    text, asked = without_marks(answer), set(words(question))
    names = [
        each.text for each in mentions(text) if each.kind == "name" and not asked & set(words(each.text))
    ]
    if not names and len(words(text)) == 1 and text[:1].isupper():
        names = [text.strip(" .")]
    return Subject(names[0], "", named=True) if names else None


def _swapped(fragment: str, previous: str, continued: bool) -> str | None:
    """Rewrites a fragment such as "And in Recife?" as the previous question with one thing changed."""
    fragment = fragment.rstrip("?!. ")
    new, every = mentions(fragment), tokens(fragment)
    leads = has(f"^{_PREPOSITION}", plain(fragment))
    if not (continued or leads):
        return None
    own = [token.word for token in every if token.kind == "words" or ATTRIBUTE.fullmatch(token.word)]
    if new and (leads or set(own) <= set(words(previous))):
        result = previous
        for mention in new:
            old = _counterpart(mention, mentions(result))
            if not old:
                return _extended(previous, fragment)
            result = result[: old.start] + mention.text + result[old.end :]
        if set(own) <= set(words(result)) or len(own) == 1:
            return result
    if len(every) == 1 and every[0].kind == "words":
        return _with_word_swapped(fragment, previous)
    return _extended(previous, fragment) if leads else None


def _with_word_swapped(word: str, previous: str) -> str | None:
    """Swaps the word for the previous question's most similar one, or returns None if none is close."""
    old = [token for token in tokens(previous) if token.kind == "words"]
    vectors = inference.embed([word, *(previous[token.start : token.end] for token in old)])
    similarity = vectors[1:] @ vectors[0]
    if not old or similarity.max() < _SAME_SORT:
        return None
    nearest = old[int(similarity.argmax())]
    return previous[: nearest.start] + word + previous[nearest.end :]


def _counterpart(new: Mention, old: list[Mention]) -> Mention | None:
    alike = [each for each in old if (each.kind == "time") == (new.kind == "time")]
    if new.kind == "name" and new.after in _PLACE:
        alike = [
            each
            for each in alike
            if each.kind == "name" and (each.after in _PLACE or each.after[:1] in "dot")
        ]

    def likeness(each: Mention) -> tuple[bool, ...]:
        shape = (each.text.isdigit(), each.text[:2]) == (new.text.isdigit(), new.text[:2])
        return shape, each.kind == new.kind, (each.after in _PLACE) == (new.after in _PLACE)

    return max(reversed(alike), key=likeness, default=None)


def _extended(previous: str, fragment: str) -> str:
    """Appends the fragment to the previous question, replacing a last phrase with the same preposition."""
    stem, first = previous.rstrip("?!. "), words(fragment)[0]
    every = tokens(stem)
    for token in reversed(every[-4:]):
        if token.word == first and not any(
            each.kind in ("name", "code") for each in every if each.start > token.start
        ):
            stem = stem[: token.start].rstrip()
            break
    return f"{stem} {fragment[0].lower()}{fragment[1:]}?"


def _with_subject(
    text: str, subject: Subject, continued: bool, is_fragment: bool, language: str
) -> str | None:
    every, known = tokens(text), words(subject.text)
    if any(token.kind in ("name", "code") for token in every if not token.word.isdigit()):
        return None
    # After a question about a named contract, "the contract" means that one.
    for before, token in zip(every, every[1:], strict=False):
        if subject.named and token.kind == "words" and token.word in known and has(_POINTS, before.word):
            return text[: token.start] + subject.text + text[token.end :]
    own = [token for token in every if token.kind == "words"]
    if continued and is_fragment:
        most_own = 2 if subject.named else 1
    else:
        # "E quem fabrica?" lacks a subject; "e como funcionam as férias?" brings its own.
        most_own = int(continued and not any(has(rf"{_POINTS} {token.word}\b", plain(text)) for token in own))
    points_back = (
        has(_POINTS_AT_A_NOUN, plain(text)) and len(own) <= _MOST_WORDS_POINTING and "?" not in text[:-1]
    )
    if (len(own) > most_own and not points_back) or any(token.word in known for token in own):
        return None
    forms = _forms(subject, language)
    ends_in_noun = ATTRIBUTE.fullmatch(every[-1].word) or (is_fragment and continued)
    if plain(text).endswith(" one"):
        return re.sub(r"one\W*$", lambda _: f"{subject.text}?", text)
    if points_back:
        link = f"({subject.text})"
    elif ends_in_noun:
        link = forms["of"]
    else:
        link = forms["the"] if language == "pt" else f"for {forms['the']}"
    return f"{text.rstrip('?!. ')} {link}?"


def _with_period(text: str, previous: str) -> str:
    period = next((each for each in mentions(previous) if each.kind == "time"), None)
    if not period or any(each.kind == "time" for each in mentions(text)):
        return text
    preposition = f"{period.after} " if has(_PREPOSITION, period.after) else ""
    return f"{text.rstrip('?!. ')} {preposition}{period.text}?"


def _forms(subject: Subject, language: str) -> dict[str, str]:
    """The subject with its article, after "of" and after "in"."""
    if language == "en":
        the = f"the {subject.text}" if subject.article == "the" else subject.text
        return {"the": the, "of": f"of {the}", "within": f"in {the}"}
    if subject.article in ("", "the"):
        return {"the": subject.text, "of": f"de {subject.text}", "within": f"em {subject.text}"}
    the = f"{subject.article} {subject.text}"
    return {"the": the, "of": f"d{the}", "within": f"n{the}"}


def _as_question(fragment: str, language: str) -> str:
    openers = (
        {"the": "What is"}
        if language == "en"
        else {"o": "Qual é", "a": "Qual é", "os": "Quais são", "as": "Quais são"}
    )
    opener = openers.get(words(fragment)[0])
    if has(r"^(?:the|o|a) (?:manager|owner|gerente|gestora?|responsavel|don[oa])\b", plain(fragment)):
        opener = "Who is" if language == "en" else "Quem é"
    return f"{opener} {fragment[0].lower()}{fragment[1:]}" if opener else fragment
