"""What the wording of a question says about its route."""

import re
from collections.abc import Sequence

from assistant.answer.types.reply import Turn
from assistant.conversation import vocabulary as v
from assistant.conversation.vocabulary import has, plain, topic_words
from retrieval.text.language import detect_language
from retrieval.text.patterns import any_word
from retrieval.text.words import words

_SAME_START = 5
_GAP = r" (?:\w+ ){0,2}"
_ADVERBS = r" (?:(?:just|already|ever|even|first|last|previously|actually|have|had|ve|were|was|been|m) ){0,2}"
_ADVERBIOS = r" (?:(?:me|te|lhe|ja|nao|tinha|havia|estava|tava|so|mesmo) ){0,3}"
_TURN = f"(?:{v.QUESTION}|{v.ANSWER}|{v.MESSAGE})"
# "We" is the company, unless it is talking; "was I told" has someone else speaking.
_SPEAKER = (
    r"(?:you|(?<!am )(?<!was )i(?! (?:\w+ )?(?:told|give|sen[td]|call|list|start)\w* (?!you|with))"
    rf"|we(?={_ADVERBS}(?:discuss|talk|cover|spoke|went|gone|go|say|said)))"
)
_SPOKE = (
    rf"(?:\b{_SPEAKER}{_ADVERBS}{v.SAID}|\b(?:voce|eu){_ADVERBIOS}{v.DISSE}|{v.PERGUNTEI}|{v.FALAMOS}"
    rf"|\b(?:was i|were (?:we|you)) (?:just )?(?:ask|say|talk|discuss)ing|\b(?:foi|foram) \w+ {v.EARLIER}"
    rf"|\b(?:did|didn t) {_SPEAKER}{_ADVERBS}{v.SAY}|{v.QUESTION} (?:que )?(?:eu )?(?:ja )?(?:te )?fiz\b)"
)
_OUR_TURN = (
    rf"\b(?:my|your|minhas?|suas?|tuas?){_GAP}{_TURN}|\b(?:that|this|[dn]?es[st]a) {v.ANSWER}"
    rf"|\b(?:this|our|[dn]?es[st][ae]|noss[ao]) (?:\w+ )?{v.CHAT}|{v.QUESTION} (?:que eu|i) "
    r"|\b(?:your|my|suas|minhas) (?:exact )?(?:words|palavras)\b"
    rf"|{v.SUBJECT} (?:\w+ )?(?:before|after|antes|depois)\b"
)
_NTH_TURN = rf"{v.ORDINAL} (?:\w+ )?{_TURN}|{_TURN} (?:{v.ORDINAL}|{v.EARLIER})"
_REWORK = f"{v.REPEAT}|{v.SHORTEN}|{v.SUMMARIZE}|{v.REWRITE}"
_POLITELY = r"^(?:(?:please|can|could|you|now|pode|voce|agora|por|favor) )*"
_ORDERS_REWORK = rf"{_POLITELY}(?:{_REWORK})"
_ORDERS_A_CHANGE = _POLITELY + (
    r"(?:make|put|turn|cut|say|write|dumb|spell|format|boil|deix|colo[cq]|transform|cort|di[zg]|escrev|fal)"
    r"\w* (?:that|it|this|isso)\b"
)
_ELSEWHERE = any_word(
    """meetings? e_?mails? tickets? calls? minutes_of surveys? forms? questionnaires? interviews? exams? faq
    slack teams whatsapp clients? customers? suppliers? vendors? auditors? yesterday
    last_(?:week|month|year|quarter) reuni(?:ao|oes) atas? chamados? ligacao pesquisa formularios?
    questionarios? entrevistas? provas? clientes? fornecedor(?:es)? auditor(?:es|ia)? ontem
    (?:semana|mes|ano)_passad[oa]"""
)
_RECALLS = any_word(
    """what_(?:was|were) which_(?:was|were) qual_(?:foi|era|mesmo) quais_(?:foram|eram) como_era remember
    recall lembra something algo alguma_coisa"""
)
_ASKS_MORE = any_word(
    """mean meant why sure true correct still more_about elaborate quis_dizer significa por_que certeza
    verdade corret[oa] ainda mais_sobre mais_detalhes should must devo posso preciso faco
    (?:can|do)_(?:i|we) if se_eu"""
)
# "You said X, so how...?" and "the form that you mentioned" lean on the conversation to ask something new.
_PREMISE = rf"^(?:(?:but|so|and|as|since|earlier|before|ok|mas|e|como|ja que|antes) )*(?!did){_SPOKE}"
_RETURNS = r"^(?:(?:going )?back to|about|regarding|on|voltando|sobre|quanto a|em relacao)\b"
_ANNOUNCES = rf"^(?:my|(?:a )?minha){_GAP}{v.QUESTION} (?!was|foi|era)"
_RELATIVE = (
    rf"\b(?:the|that|those|this) (?:\w+ ){{1,3}}(?:you|i|we){_ADVERBS}{v.SAID}"
    rf"|\w{{4}}(?<!sobre) que (?:eu |voce )?{_SPOKE}"
)


def lean_of_wording(question: str, history: Sequence[Turn] = ()) -> float:
    """Scores the wording: positive for the conversation, negative for the documents, larger when surer."""
    text = plain(question)
    if v.is_courtesy(text) or v.asks_what_it_does(text):
        return 10
    topic = topic_words(text)
    if not topic:
        return _lean_without_topic(text)
    lean = _lean_with_topic(question, text)
    if has(_ELSEWHERE, text) and not has(rf"{v.EARLIER}|\b(?:you|your|voce)\b|\b(?:sua|essa) resposta", text):
        lean -= 5
    # A question about what was said brings few words that were not said.
    said = {word[:_SAME_START] for turn in history for word in words(turn.text)}
    return lean - 0.7 * max(sum(word[:_SAME_START] not in said for word in topic) - 1, 0)


def readings(message: str) -> list[str]:
    """Returns the texts to route by: the message, its last sentence or both, since a preamble can mislead."""
    *preamble, last = re.split(r"(?<=[.!?:;])\s+|\s[-–—]\s", message.strip())
    if not preamble or has(_ELSEWHERE, plain(" ".join(preamble))):
        return [message]
    stands_alone = topic_words(plain(last)) and has(v.ASKS, plain(last))
    if v.is_courtesy(plain(last)):
        return [message]
    return [last] if stands_alone and last.endswith("?") else [message, last]


def continues_recall(question: str, history: Sequence[Turn]) -> bool:
    """Whether this is a bare "And the second?" that follows a question about the conversation."""
    if not is_bare_position(question):
        return False
    earlier = (turn.text for turn in reversed(history) if turn.role == "user")
    before = next((text for text in earlier if not is_bare_position(text)), "")
    return is_plainly_aside(before) and not v.is_courtesy(plain(before))


def is_plainly_aside(question: str) -> bool:
    """Whether its wording alone shows it to be a courtesy, or about the conversation."""
    return len(question) <= v.LONGEST_ABOUT_CONVERSATION and lean_of_wording(question) >= 3


def is_bare_position(question: str) -> bool:
    text = plain(question)
    return has(rf"^(?:(?:and|what|how|about|the|e|a|o|qual|foi) ){{0,4}}{v.ORDINAL}(?: one)?$", text)


def _lean_without_topic(text: str) -> float:
    if has(any_word("mean meant quis_dizer (?:documento?|arquivo|file)_(?:fala|diz|says?|covers?)"), text):
        return -2
    if has(f"{_SPOKE}|{_OUR_TURN}|{_NTH_TURN}|{_REWORK}|{v.CHAT}|{v.OWN_NAME}", text):
        return 4
    if has(rf"\b(?:i|you|eu|voce)\b.*(?:{v.SAID}|{v.DISSE})", text):
        return 3
    if has(f"{v.SOURCE}|{_TURN}|{v.SUBJECT}|{v.EARLIER}", text):
        return 1.5
    return -2


def _has_premise(question: str) -> bool:
    clauses = [plain(clause) for clause in re.split(r"[.!?;,]\s", question)]
    # Portuguese asks "did you say X?" in the word order of a statement.
    asks_whether = len(clauses) == 1 and question.rstrip().endswith("?") and detect_language(question) == "pt"
    return not asks_whether and any(has(_PREMISE, clause) for clause in clauses)


def _lean_with_topic(question: str, text: str) -> float:
    recalls = has(f"{_RECALLS}|{_REWORK}", text)
    if has(_SPOKE, text):
        if recalls:
            return 4
        if has(_ASKS_MORE, text) or _has_premise(question):
            return -2
        return 4 if not has(_RELATIVE, text) else -2 if has(r"^(?:where|how|onde|como)\b", text) else -0.5
    if has(_OUR_TURN, text):
        if has(f"{_RETURNS}|{_ANNOUNCES}|{_ASKS_MORE}", text) and not recalls:
            return -2
        return 3.5 if recalls or has(f"{v.ORDINAL}|{v.CHAT}|{v.SOURCE}|{v.SUBJECT}|{v.ANSWER}", text) else 0.5
    if has(_NTH_TURN, text):
        return 1.5 if has(f"{_REWORK}|{v.SOURCE}|{_TURN} (?:about|sobre)", text) else -1
    if has(rf"(?:{_REWORK}) (?:that|it|this|isso)(?: (?:in|for|to|as|so|em|para|pra|de|com)\b|$)", text):
        return 2 if has(_ORDERS_REWORK, text) else -1
    if has(_ORDERS_A_CHANGE, text):
        return 2.5
    if has(rf"{v.EARLIER}.*\b(?:you|voce)\b|\b(?:you|voce)\b.*{v.EARLIER}", text):
        return 1
    return -0.5 if has(_REWORK, text) and not has(rf"{_ASKS_MORE}|{v.ASKS}", text) else -2.5
