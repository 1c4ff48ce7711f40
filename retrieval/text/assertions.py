"""What a sentence asserts, apart from who says it, how sure they are, and what used to hold."""

import re
from functools import partial

from retrieval.text.courtesies import EVERYONE, SALUTATION
from retrieval.text.negation import is_negated
from retrieval.text.questions import QUESTION_WORD
from retrieval.text.words import fold

_SPEAKER = re.compile(
    r"(?:\[?\d\d?:\d\d\]? )?@?(?P<name>[^\W\d][\w.]*(?: [A-ZÀ-Ý]\w+)?)(?: \(\d\d?:\d\d\))?: "
)
_LEAD_IN = re.compile(
    rf"(?:(?:{SALUTATION}),?(?: \w+){{0,2}}[,:!] "
    rf"|(?:{EVERYONE})[,!] |(?:fyi|btw|well|so|yes|ok|reminder|note|update|actually|all|everyone|pessoal"
    r"|olha|então|sim|lembrete|aviso|atenção)[,:!] |(?:fyi|btw) "
    r"|(?:according to|as far as|if i re\w+|if memory|from what i|segundo|de acordo com|pelo que"
    r"|se não me) [^,]+, "
    r"|(?:[\w'’,]+ ){0,12}?(?:heard|think|believe|said|says|told me|confirm(?:ed|s|ing)?|concluded|found|sure"
    r"|remember|reminder|checked|learn(?:ed|t)) that "
    r"|(?:they|people) (?:say|are saying) (?:that )?|(?:word is|rumou?r has it|apparently),? (?:that )?"
    r"|(?:est[aã]o? |t[aã]o |andam )(?:dizendo|falando|comentando) que "
    r"|i (?:heard|think|believe|guess) |(?:i['’]m )?pretty sure |as far as i know,? "
    r"|(?:[\w,]+ ){0,6}?(?:ouvi|ouvi dizer|acho|diz|dizem|disse|disseram|falaram|falar pr[oa] \w+|confirm\w+"
    r"|verific\w+|concluiu|lembr\w+|parece|inform\w+|soube) que |(?:pelo )?que eu (?:saiba|sei|lembro),? )+",
    re.IGNORECASE,
)
_TRAILER = re.compile(
    r", (?:according to|i think|i guess|i believe|i heard|as far as|if i remember|that['’]s all|right\b"
    r"|(?:i['’]m )?(?:pretty|almost|fairly|quite) (?:sure|certain)|(?:tenho )?quase certeza"
    r"|segundo |de acordo com|conforme [oa]s? |pelo que|que eu saiba|se não me engano|me falaram"
    r"|acho\b|eu acho|né\b|(?:\w+ ){1,5}(?:told me|said|ouviu|contou|disse|falou)\b).*",
    re.IGNORECASE,
)
ASKING = re.compile(
    r"\?\W*$|\b(?:asked|asking|wonder(?:ed|ing)?|pergunt(?:ou|aram))(?: me)?"
    rf" (?:if|whether|se|{QUESTION_WORD})\b",
    re.IGNORECASE,
)
# Matches a document's statement about itself, such as "This edition replaces the others".
ABOUT_ITSELF = re.compile(
    r"(?:this|est[ea]) (?:\w+ )?(?:supersedes|replaces|revokes|substitui|revoga)\b|ficam? revogad",
    re.IGNORECASE,
)
# Matches a clause after a comma that narrows what was said. Any other clause only adds to it.
NARROWING = re.compile(
    r", (?:unless|if|when|except|only|provided|for|in|on|at|per|salvo|exceto|se|caso|quando|desde que|somente"
    r"|apenas|só|para|em|n[oa]s?|por) (?!problem)"
)
_FREQUENCY = re.compile(
    r"\b(once|twice|uma vez|duas vezes) (?:an?|per|every|por|ao|a cada) (\w+)", re.IGNORECASE
)
_EVERY = re.compile(
    r"(?<!\bof )(?<!\bde )\b(?:every|tod[oa](?:s [oa]s)?) (week|month|year|semana|mês|ano)s?\b"
    r"(?!,? (?:on|n[oa]) )",
    re.IGNORECASE,
)
_HOURS_IN = {"day": 24, "dia": 24, "week": 168, "semana": 168}
_MONTHS_IN = {"month": 1, "mes": 1, "quarter": 3, "trimestre": 3, "semestre": 6, "year": 12, "ano": 12}
# FORMER precedes a figure that no longer holds. IN_FORCE_FROM precedes the date from which one holds.
FORMER = re.compile(
    r"(?:,? \(?(?:instead of|rather than|up from|down from|previously|formerly|and not|(?<=, )not|no longer"
    r"|em vez d[eo]s?|ao invés d[eo]s?|e não(?: mais)?|não mais|antes(?: eram?)?)) $",
    re.IGNORECASE,
)
IN_FORCE_FROM = re.compile(
    r"\b(?:from|since|as of|effective|starting(?: on| in)?|a partir de|desde)(?: the| o)? $", re.IGNORECASE
)


def speaker(sentence: str) -> str:
    """The label that opens a line of a chat or a transcript."""
    found = _SPEAKER.match(sentence)
    return found[0] if found else ""


def plainly(sentence: str, language: str) -> str:
    """What is asserted, without who says so or how sure they are."""
    lead_in = _LEAD_IN.match(sentence)
    doubts = lead_in and lead_in[0].endswith(("that ", "que ")) and is_negated(lead_in[0], language)
    if lead_in and not doubts:
        sentence = sentence[lead_in.end() :]
    if not any(map(str.isdigit, sentence)):  # beside an amount, "every month" is its rate
        sentence = _EVERY.sub(r"uma vez por \1" if language == "pt" else r"once a \1", sentence)
    return _FREQUENCY.sub(partial(_in_figures, language), _TRAILER.sub(".", sentence))


def _in_figures(language: str, frequency: re.Match[str]) -> str:
    """Rewrites a frequency in figures, such as "twice a year" as "every 6 months"."""
    times, period = 1 if frequency[1].lower() in ("once", "uma vez") else 2, frequency[2]
    months = _MONTHS_IN.get(fold(period), 0) / times
    if months and months.is_integer():
        return f"a cada {months:.0f} meses" if language == "pt" else f"every {months:.0f} months"
    hours = _HOURS_IN.get(fold(period), 0) // times
    if hours == _HOURS_IN["week"]:
        return "a cada 7 dias" if language == "pt" else "every 7 days"
    if 0 < hours <= _HOURS_IN["day"]:
        return f"a cada {hours} horas" if language == "pt" else f"every {hours} hours"
    return f"{times} vezes por {period}" if language == "pt" else f"{times} times a {period}"
