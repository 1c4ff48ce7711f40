"""The little grammar that claims need, in both languages: verbs, clauses and subjects."""

import re

from retrieval.text.references import EMPTY_IT, POINTER, PRONOUN, without_connective

_DETERMINER = r"the|an?|each|every|all|no|some|os?|as|uma?|cada|tod[oa]s?|nenhuma?"
_COMMON_VERB = (
    r"is|are|was|were|has|have|had|can|cannot|could|may|might|must|shall|should|will|would|do|does|did"
    r"|\w+n['’]t"
    r"|é|são|foi|foram|era|eram|será|serão|está|estão|tem|têm|teve|há|pode|podem|deve|devem|vai|vão|não"
    r"|custa|custam|inclui|incluem|fica|ficam|vale|valem|possui|oferece|cobre|dura|abre|fecha|exige|permite"
    r"|costs?|includes?|offers?|covers?|takes|opens|closes|requires?|allows?|provides?|needs?"
)
_VERB = re.compile(rf"\b(?:{_COMMON_VERB}|[a-z]{{3,}}ed|[a-zçã]{{3,}}(?:ou|aram|eram|iram|ava|ará|erá))\b")
PAST = re.compile(
    r"\b(?:was|were|had|rose|fell|grew|met|took|sold|spent|made|won|lost|came"
    r"|(?<!is )(?<!are )(?<!be )[a-z]{3,}ed|foi|foram|teve|tiveram|houve|fez"
    r"|[a-z]{2,}(?:ou|iu|eu|aram|eram|iram))\b"
)
_STARTS_WITH_PRONOUN = re.compile(rf"(?:{PRONOUN})\b(?!['’])", re.IGNORECASE)
_CONDITION = re.compile(
    r"\b(?:if|unless|when|whenever|provided|either|neither|false|se|caso|quando|desde que|falso)\b(?<!-se)",
    re.IGNORECASE,
)
_JOINT = re.compile(
    r";\s(?:(?:however|and|but|e|mas|porém),? )?"
    r"|,\s(?:but|while|whereas|mas|porém|contudo|enquanto(?: que)?),? "
    rf"|,?\s(?:and|but|e|mas) (?=(?:{_DETERMINER}|{POINTER}|you|we|there|você)\b)"
)
_SETTING = re.compile(
    r"(?:in|on|at|for|during|since|em|n[oa]s?|para|durante|desde) [^,;]{2,40}, ", re.IGNORECASE
)
_SHORTEST_CLAUSE = 4
_LONGEST_SUBJECT = 7


def has_verb(text: str) -> bool:
    """Whether the text has a verb that can be recognized without a parser."""
    return bool(_VERB.search(text))


def clause_spans(sentence: str) -> list[tuple[int, int]]:
    """Returns the spans of the clauses that could each be a sentence. A conditional is never split."""
    spans, start = [], 0
    joints = [] if _CONDITION.search(sentence) else list(_JOINT.finditer(sentence))
    limits = [joint.start() for joint in joints[1:]] + [len(sentence)]
    for joint, limit in zip(joints, limits, strict=False):
        left, right = sentence[start : joint.start()], sentence[joint.end() : limit]
        if _is_clause(left) and _is_clause(right) and left.count("(") == left.count(")"):
            spans.append((start, joint.start()))
            start = joint.end()
    return [*spans, (start, len(sentence))]


def setting(sentence: str) -> str:
    """An opening such as "In June, ", which holds for every clause."""
    found = _SETTING.match(sentence)
    return found[0] if found else ""


def subject(sentence: str) -> str:
    """Returns the few words before the first verb, or "" if they do not clearly name a subject."""
    sentence = sentence.removeprefix(setting(sentence))
    verb = _VERB.search(sentence)
    opening = sentence[: verb.start()].strip() if verb else ""
    names_something = re.match(rf"(?i:{_DETERMINER}) \w|[A-ZÀ-Ý]\w*(?:$| [A-ZÀ-Ý\d])", opening)
    if not names_something or len(opening.split()) > _LONGEST_SUBJECT or re.search(r"[,:;]", opening):
        return ""
    return "" if re.match(rf"(?:{POINTER}|there|you|we|i|você)\b", opening, re.IGNORECASE) else opening


def with_subject(sentence: str, earlier_subject: str) -> str:
    """The sentence with its opening pronoun, or its missing subject, replaced."""
    if not earlier_subject:
        return sentence
    if (pronoun := _STARTS_WITH_PRONOUN.match(sentence)) and not EMPTY_IT.match(sentence):
        return earlier_subject + sentence[pronoun.end() :]
    return f"{earlier_subject} {sentence}" if _VERB.match(sentence) else sentence


def capitalized(text: str) -> str:
    first_word = text.partition(" ")[0].rstrip(",")
    return text[:1].upper() + text[1:] if first_word.isalpha() and first_word.islower() else text


def _is_clause(text: str) -> bool:
    return len(text.split()) >= _SHORTEST_CLAUSE and has_verb(text)


def needs_antecedent(sentence: str) -> bool:
    """Whether the sentence opens with a pronoun or a verb, and so takes its subject from the one before."""
    sentence = without_connective(sentence)
    bare_pointer = re.match(rf"(?:{PRONOUN}|its|their|his|her|isso|isto)\b", sentence, re.IGNORECASE)
    demonstrative = re.match(
        rf"(?:this|that|these|those) (?:{_COMMON_VERB}|means)\b", sentence, re.IGNORECASE
    )
    return bool(
        bare_pointer or demonstrative or re.match(rf"(?:{_COMMON_VERB})\b", sentence)
    ) and not EMPTY_IT.match(sentence)
